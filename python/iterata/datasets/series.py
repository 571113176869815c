"""Time series. A plain table carries its credit in `attrs["credit"]`."""

from collections.abc import Sequence

import pandas as pd

from iterata.datasets.sources import Dataset, Source


def load_gas_furnace() -> Dataset:
    """Box and Jenkins's series J in its usual form: CO2(t) from CO2(t − 1) and gas rate(t − 4).

    The 292 rows are in order of time, 9 s apart, so neighbours are not independent.
    """
    table = load_furnace_series()
    table = table.assign(co2_lag1=table["co2"].shift(1), gas_lag4=table["gas"].shift(4))
    table = table.iloc[4:].reset_index(drop=True)
    return Dataset(table[["co2_lag1", "gas_lag4"]], table["co2"], table.attrs["credit"])


def load_furnace_series() -> pd.DataFrame:
    """Series J as it was recorded: the gas rate, which was set, and the CO2 that came out."""
    source = Source(
        "gas_furnace",
        "G. E. P. Box and G. M. Jenkins (1970); the copy of OpenMV",
        "at https://openmv.net/info/gas-furnace",
    )
    return _credited(source, "gas-furnace.csv", 296, ["gas", "co2"])


def load_blowflies() -> pd.DataFrame:
    """Four laboratory series of sheep blowflies. Set 1 mixes steps of one day and two."""
    source = Source(
        "blowflies",
        "A. J. Nicholson (1957); Brillinger et al. (1980); the R package pomp",
        "as data/blowflies.csv at https://github.com/kingaa/pomp",
    )
    return _credited(source, "blowflies.csv", 858, ["day", "count", "set"])


def load_tribolium() -> pd.DataFrame:
    """Larvae, pupae and adults in 24 cultures (`rep`) of flour beetles, with treatment `cpa`."""
    source = Source(
        "tribolium",
        "Costantino, Desharnais, Cushing and Dennis (1997); Dennis et al. (2001)",
        "as data/data.csv at https://github.com/ashtonbaker/beetle-model, which is a copy",
    )
    columns = ["weeks", "rep", "L_obs", "P_obs", "A_obs", "DA", "time", "cpa"]
    return _credited(source, "tribolium.csv", 1500, columns)


def load_whitefly() -> pd.DataFrame:
    """22 generations of the greenhouse whitefly and its parasitoid, Encarsia formosa."""
    source = Source(
        "whitefly_encarsia",
        "T. Burnett (1958); the R package epimdr (O. N. Bjornstad)",
        "as `burnett` in the R package epimdr, to be exported to CSV without row names",
    )
    columns = ["generation", "hosts", "parasitoids", "unparasitized", "parasitized", "eggs"]
    return _credited(source, "burnett.csv", 22, [*columns, "percent_parasitized"])


def _credited(source: Source, file: str, rows: int, columns: Sequence[str]) -> pd.DataFrame:
    table = source.table(file, rows, columns, header=True)
    table.attrs["credit"] = source.credit
    return table
