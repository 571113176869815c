"""What a model was taught, so that it is not scored on something else."""

from __future__ import annotations

from dataclasses import dataclass

from iterata.samples.collection import Samples


@dataclass(frozen=True)
class Task:
    kind: str
    shape: tuple[int, ...]
    """Of one example."""
    columns: tuple[str, ...]
    align: int | None

    @classmethod
    def of(cls, samples: Samples) -> Task:
        settings = samples.settings
        return cls(
            settings["kind"], samples.inputs.shape[1:], samples.columns, settings.get("align")
        )

    def require(self, other: Task) -> None:
        # Pictures and windows of another map are a fair test, whatever it calls its variables.
        named = len(self.shape) == 1 or set(self.columns) == set(other.columns)
        for form, taught, given in [
            ("{}", self.kind, other.kind),
            ("the columns {}", ", ".join(self.columns) * named, ", ".join(other.columns) * named),
            ("examples of shape {}", self.shape, other.shape),
            ("windows with align={}", self.align, other.align),
        ]:
            if taught != given:
                raise ValueError(
                    f"the model was fitted on {form.format(taught)}, "
                    f"so it cannot be scored on {form.format(given)}"
                )
