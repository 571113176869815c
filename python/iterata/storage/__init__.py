"""Results on disk. Each kind of file imports its libraries only when it is used."""

# Importing these lets `load` know their types.
from iterata import indicators  # noqa: F401
from iterata.fitting import Fit  # noqa: F401
from iterata.storage.dataset import to_dataset
from iterata.storage.files import check_output, load, save

__all__ = ["check_output", "load", "save", "to_dataset"]
