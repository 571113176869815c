from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Function = Callable[[_Floats, _Floats], _Floats]
_Gradient = Callable[[_Floats], tuple[float, _Floats]]
_Axes = Sequence[tuple[str, _Floats]]

class TooLargeError(ValueError, MemoryError): ...

class Map:
    @staticmethod
    def declare(equations: str, parameters: Sequence[str], /) -> Map: ...
    @staticmethod
    def from_callback(
        step: _Function,
        jacobian: _Function | None,
        borders: _Function | None,
        border_names: Sequence[str],
        variables: Sequence[str],
        parameters: Sequence[str],
        /,
    ) -> Map: ...
    def with_params(self, values: Sequence[tuple[str, float]], /) -> Map: ...
    def with_start(self, start: Sequence[float], /) -> Map: ...
    def with_start_of(self, values: Sequence[tuple[str, float]], /) -> Map: ...
    def with_name(self, name: str, /) -> Map: ...
    def step(self, state: _Floats, /) -> _Floats: ...
    def jacobian(self, state: _Floats, /) -> _Floats: ...
    def region(self, state: _Floats, /) -> _Floats: ...
    @property
    def name(self) -> str: ...
    @property
    def equations(self) -> str: ...
    @property
    def variables(self) -> list[str]: ...
    @property
    def parameters(self) -> list[str]: ...
    @property
    def dimension(self) -> int: ...
    @property
    def inputs(self) -> list[float]: ...
    @property
    def angles(self) -> list[str]: ...
    @property
    def borders(self) -> list[str]: ...

class CatalogueEntry:
    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def regime(self) -> int: ...
    def map(self) -> Map: ...

class Sweep:
    def __init__(self, over: _Axes, at: _Axes, carry: bool, row_length: int, /) -> None: ...

class Execution:
    def __init__(
        self,
        threads: int,
        backend: int,
        compile: Callable[[str], tuple[int, object]],
        start_seconds: float,
        progress: Callable[[float], object] | None,
        /,
    ) -> None: ...

class _Enum:
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...
    def __int__(self) -> int: ...
    def __index__(self) -> int: ...

class Method(_Enum):
    hbmo: ClassVar[Method]
    ehbmo: ClassVar[Method]
    black_hole: ClassVar[Method]
    textbook_hbmo: ClassVar[Method]
    textbook_ehbmo: ClassVar[Method]
    textbook_black_hole: ClassVar[Method]
    __members__: ClassVar[dict[str, Method]]

class LocalSearch(_Enum):
    cma: ClassVar[LocalSearch]
    lbfgs: ClassVar[LocalSearch]
    coordinate: ClassVar[LocalSearch]
    random_walk: ClassVar[LocalSearch]
    random_flip: ClassVar[LocalSearch]
    __members__: ClassVar[dict[str, LocalSearch]]

class Bounds:
    def __init__(self, lower: _Floats, upper: _Floats, names: Sequence[str], /) -> None: ...

class ColonyOptions:
    queens: int
    drones: int
    spermatheca: int
    broods: int
    workers: list[LocalSearch] | None
    weights: list[float]

class MinimizeOptions:
    method: Method
    max_evals: int
    seed: int
    start: _Floats
    target: float
    stars: int
    @property
    def colony(self) -> ColonyOptions: ...

class Objective:
    @staticmethod
    def pointwise(
        value: Callable[[_Floats], object],
        convert: Callable[[object], float],
        gradient: _Gradient | None,
        concurrent: bool,
        /,
    ) -> Objective: ...
    @staticmethod
    def vectorized(
        values: Callable[[_Floats], _Floats], gradient: _Gradient | None, concurrent: bool, /
    ) -> Objective: ...
    @staticmethod
    def parse(
        text: str,
        variables: Sequence[str],
        parameters: Sequence[tuple[str, float]],
        execution: Execution,
        /,
    ) -> Objective: ...
    @staticmethod
    def of(map: Map, expression: str, execution: Execution, /) -> Objective: ...
    @staticmethod
    def unknowns(text: str, /) -> list[str]: ...

class Optimizer:
    def __init__(self, bounds: Bounds, options: MinimizeOptions, /) -> None: ...
    def ask(self) -> _Floats: ...
    def tell(self, values: _Floats, /) -> None: ...
    def outcome(self) -> dict[str, Any]: ...
    @property
    def done(self) -> bool: ...

def minimize(
    objective: Objective,
    bounds: Bounds,
    options: MinimizeOptions,
    execution: Execution,
    callback: Callable[[dict[str, Any]], bool] | None,
    /,
) -> dict[str, Any]: ...
def train_network(
    inputs: _Floats,
    targets: _Floats,
    weights: _Floats,
    classes: int | None,
    hidden: Sequence[int],
    activation: int,
    method: Method,
    alpha: float | None,
    max_evals: int,
    scouting: float,
    seed: int,
    execution: Execution,
    /,
) -> dict[str, Any]: ...
def check_network(network: tuple[Any, ...], /) -> None: ...
def run_network(network: tuple[Any, ...], rows: _Floats, execution: Execution, /) -> _Floats: ...
def network_loss(
    network: tuple[Any, ...],
    inputs: _Floats,
    targets: _Floats,
    weights: _Floats,
    alpha: float,
    execution: Execution,
    /,
) -> tuple[float, list[tuple[_Floats, _Floats, _Floats]]]: ...

_Tensor = tuple[int, Sequence[int], Sequence[int]]

def hpm32(
    shape: Sequence[int],
    strides: Sequence[int],
    inputs: Sequence[_Tensor],
    outputs: Sequence[int],
    threads: int,
    /,
) -> None: ...
def hpm_gradients32(
    shape: Sequence[int],
    strides: Sequence[int],
    inputs: Sequence[_Tensor],
    outputs: Sequence[int],
    threads: int,
    /,
) -> list[float]: ...

hpm64 = hpm32
hpm_gradients64 = hpm_gradients32

def list_graph(
    map: Map, /
) -> tuple[list[tuple[str, tuple[int, ...], float, bool, bool]], list[int], list[int]]: ...
def csv_lines(columns: list[NDArray[Any] | list[str]], plain: bool, /) -> str: ...
def catalogue() -> list[CatalogueEntry]: ...
def logistic_lattice(sites: int, /) -> CatalogueEntry: ...
def instruction_set() -> str: ...
def require_memory(bytes: float, what: str, advice: str, /) -> None: ...
def fit(
    map: Map,
    replicates: Sequence[_Floats],
    free: Sequence[tuple[str, float, float]],
    drivers: Sequence[str],
    loss: int,
    noise: int,
    keep_outliers: bool,
    segment: int,
    bootstrap: int,
    max_evals: int,
    seed: int,
    execution: Execution,
    /,
) -> dict[str, Any]: ...
def forecast(
    map: Map, ensemble: dict[str, Any], steps: int, members: int, seed: int, execution: Execution, /
) -> _Floats: ...
def orbit(
    map: Map, sweep: Sweep, execution: Execution, transient: int, steps: int, /
) -> dict[str, Any]: ...
def lyapunov(
    map: Map, sweep: Sweep, execution: Execution, transient: int, steps: int, count: int, /
) -> dict[str, Any]: ...
def bifurcation(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    variable: str,
    bins: int,
    limits: tuple[float, float] | None,
    /,
) -> dict[str, Any]: ...
def value_ranges(
    map: Map, sweep: Sweep, execution: Execution, transient: int, steps: int, variable: str, /
) -> dict[str, Any]: ...
def bin_limits(least: float, greatest: float, /) -> tuple[float, float]: ...
def classify(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    max_period: int,
    count: int,
    /,
) -> dict[str, Any]: ...
def cycles(
    map: Map,
    execution: Execution,
    period: int,
    bounds: Sequence[tuple[str, tuple[float, float]]],
    starts: int,
    limit: int,
    /,
) -> dict[str, Any]: ...
def basins(
    map: Map, sweep: Sweep, execution: Execution, transient: int, steps: int, max_attractors: int, /
) -> dict[str, Any]: ...
def follow(
    map: Map,
    execution: Execution,
    parameter: str,
    range: tuple[float, float],
    cycle: _Floats,
    cycle_value: float,
    max_period: int,
    /,
) -> dict[str, Any]: ...
def follow_curve(
    map: Map,
    execution: Execution,
    kind: int,
    parameter: str,
    value: float,
    points: _Floats,
    pieces: _Floats,
    border: int,
    step: int,
    span: float,
    second: str,
    range: tuple[float, float],
    /,
) -> list[dict[str, Any]]: ...
def stabilize(
    map: Map,
    execution: Execution,
    points: _Floats,
    control: Sequence[str],
    method: int,
    poles: Sequence[complex],
    state_cost: _Floats,
    push_cost: _Floats,
    gain: _Floats,
    cap: float,
    /,
) -> dict[str, Any]: ...
def is_controllable(map: Map, points: _Floats, control: Sequence[str], /) -> bool: ...

class SugenoSystem:
    def __init__(
        self,
        inputs: int,
        sets: Sequence[tuple[int, int, Sequence[float]]],
        rules: Sequence[tuple[Sequence[tuple[int, bool]], bool, float, Sequence[Sequence[float]]]],
        fallbacks: Sequence[float],
        and_method: int,
        or_method: int,
        average: bool,
        /,
    ) -> None: ...
    def infer(self, rows: _Floats, execution: Execution, /) -> _Floats: ...

def membership(set: tuple[int, int, Sequence[float]], values: _Floats, /) -> _Floats: ...
def fit_sugeno(
    inputs: _Floats,
    targets: _Floats,
    weights: _Floats,
    family: int,
    order: int,
    tuning: int,
    partition: int,
    sets: int,
    rules: int,
    max_evals: int,
    method: Method,
    seed: int,
    execution: Execution,
    /,
) -> dict[str, Any]: ...
def draw_cobwebs(
    orbits: _Floats, graphs: _Floats, frames: _Floats, size: int, execution: Execution, /
) -> NDArray[np.uint8]: ...
def draw_portraits(
    orbits: _Floats, frames: _Floats, size: int, execution: Execution, /
) -> NDArray[np.uint8]: ...
def neighbour_errors(
    series: _Floats, delays: Sequence[int], dimensions: Sequence[int], horizons: Sequence[int], /
) -> _Floats: ...
def log_spaced(steps: int, count: int, /) -> list[int]: ...
def lyapunov_history(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    count: int,
    times: Sequence[int],
    /,
) -> dict[str, Any]: ...
def finite_time_exponents(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    window: int,
    count: int,
    /,
) -> dict[str, Any]: ...
def covariant_vectors(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    count: int,
    settle: int,
    keep: bool,
    /,
) -> dict[str, Any]: ...
def sali(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    threshold: float,
    times: Sequence[int],
    /,
) -> dict[str, Any]: ...
def gali(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    threshold: float,
    times: Sequence[int],
    count: int,
    /,
) -> dict[str, Any]: ...
def birkhoff_average(
    map: Map, sweep: Sweep, execution: Execution, transient: int, steps: int, expression: str, /
) -> dict[str, Any]: ...
def rotation_number(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    variables: Sequence[str],
    period: float,
    centre: tuple[float, float] | None,
    /,
) -> dict[str, Any]: ...
def escape_times(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    bounds: Sequence[tuple[str, tuple[float, float]]],
    holes: Sequence[Sequence[tuple[str, tuple[float, float]]]],
    /,
) -> dict[str, Any]: ...
def mean_squared_displacement(
    map: Map,
    sweep: Sweep,
    execution: Execution,
    transient: int,
    steps: int,
    ensemble: Sequence[tuple[str, _Floats]],
    times: Sequence[int],
    /,
) -> dict[str, Any]: ...
def manifolds(
    map: Map,
    execution: Execution,
    saddles: Sequence[_Floats],
    bounds: Sequence[tuple[str, tuple[float, float]]],
    stable: bool,
    unstable: bool,
    length: float,
    resolution: float,
    /,
) -> dict[str, Any]: ...
