"""Public data sets, read from the folder that the environment variable ITERATA_DATA names.

Only SPECT and SPECTF come with the package. A missing file raises a `MissingDataError` that says
where its publisher offers it and where to put it. `read_pictures` reads a collection of one's own.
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
from iterata.datasets.pictures import Pictures, read_pictures
from iterata.datasets.pixels import read_picture
from iterata.datasets.series import (
    load_blowflies,
    load_furnace_series,
    load_gas_furnace,
    load_tribolium,
    load_whitefly,
)
from iterata.datasets.sources import Dataset, MissingDataError

__all__ = [
    "Dataset",
    "Images",
    "MissingDataError",
    "Pictures",
    "load_arrhythmia",
    "load_blowflies",
    "load_furnace_series",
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
    "read_picture",
    "read_pictures",
]
