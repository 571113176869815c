"""Public data sets, read from the folder that the environment variable ITERATA_DATA names.

The package holds none of the data. A missing file raises a `MissingDataError` that says where its
publisher offers it and where to put it.
"""

from iterata.datasets.clinical import (
    load_arrhythmia,
    load_liver,
    load_lung_cancer,
    load_pima,
    load_spect,
    load_spectf,
    load_thalassemia,
)
from iterata.datasets.images import Images, load_pneumonia
from iterata.datasets.series import load_blowflies, load_gas_furnace, load_tribolium, load_whitefly
from iterata.datasets.sources import Dataset, MissingDataError

__all__ = [
    "Dataset",
    "Images",
    "MissingDataError",
    "load_arrhythmia",
    "load_blowflies",
    "load_gas_furnace",
    "load_liver",
    "load_lung_cancer",
    "load_pima",
    "load_pneumonia",
    "load_spect",
    "load_spectf",
    "load_thalassemia",
    "load_tribolium",
    "load_whitefly",
]
