"""Tables of patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from iterata.datasets.sources import Dataset, Source

_HEART = "K. J. Cios, L. A. Kurgan and L. S. Goodenday (Kurgan et al. 2001), CC BY 4.0"
_LEADS = ("DI", "DII", "DIII", "AVR", "AVL", "AVF", "V1", "V2", "V3", "V4", "V5", "V6")


def _uci(folder: str, title: str, credit: str, *, bundled: bool = False) -> Source:
    offered = f"as {title!r} by the UCI Machine Learning Repository, https://archive.ics.uci.edu"
    return Source(folder, credit, offered, bundled)


def _labelled(source: Source, table: pd.DataFrame, label: str) -> Dataset:
    return Dataset(table.drop(columns=label), table[label].astype(int), source.credit)


def load_spect() -> Dataset:
    """267 cardiac scans as 22 binary findings; 1 is abnormal. `test` marks the published split."""
    return _heart("SPECT", [f"F{region}" for region in range(1, 23)])


def load_spectf() -> Dataset:
    """The scans of `load_spect`, as counts in 22 regions at rest (R) and under stress (S)."""
    return _heart("SPECTF", [f"F{region}{state}" for region in range(1, 23) for state in "RS"])


def _heart(name: str, inputs: Sequence[str]) -> Dataset:
    source = _uci(name.lower(), f"{name} Heart", _HEART, bundled=True)
    train = source.table(f"{name}.train", 80, ["abnormal", *inputs])
    test = source.table(f"{name}.test", 187, ["abnormal", *inputs])
    both = _labelled(source, pd.concat([train, test], ignore_index=True), "abnormal")
    return Dataset(both.X, both.y, both.credit, np.arange(len(both.y)) >= len(train))


def load_liver() -> Dataset:
    """BUPA's five blood tests of 345 men; 1 is three drinks a day or more, as in Turney (1995).

    The file's last column, which many papers classify, only divides it into a training and a test
    set (McDermott and Forsyth 2016), and is left out.
    """
    source = _uci("bupa", "Liver Disorders", "BUPA Medical Research Ltd; R. S. Forsyth (1990)")
    tests = ["mcv", "alkphos", "sgpt", "sgot", "gammagt"]
    table = source.table("bupa.data", 345, [*tests, "drinks", "selector"])
    return _labelled(source, table[tests].assign(drinker=table["drinks"] >= 3), "drinker")


def load_pima() -> Dataset:
    """768 Pima women; 1 is diabetes. The zeros that stand for missing measurements become NaN."""
    source = Source(
        "pima",
        "US National Institute of Diabetes and Digestive and Kidney Diseases (Smith et al. 1988)",
        "as pima-indians-diabetes.csv at https://github.com/jbrownlee/Datasets, which is a copy",
    )
    measured = ["glucose", "blood_pressure", "skin_fold", "insulin", "bmi"]
    columns = ["pregnancies", *measured, "pedigree", "age", "diabetes"]
    table = source.table("pima-indians-diabetes.data", 768, columns)
    table[measured] = table[measured].replace(0, np.nan)
    return _labelled(source, table, "diabetes")


def load_lung_cancer() -> Dataset:
    """32 tumours of three types. The 56 inputs are unnamed codes from 0 to 3."""
    source = _uci("lung_cancer", "Lung Cancer", "Z. Q. Hong and J. Y. Yang (1991); S. Aeberhard")
    columns = ["type", *(f"x{j}" for j in range(1, 57))]
    return _labelled(source, source.table("lung-cancer.data", 32, columns), "type")


def load_arrhythmia() -> Dataset:
    """452 electrocardiograms. Class 1 is normal; of the 12 others, four have under six rows."""
    source = _uci("arrhythmia", "Arrhythmia", "H. A. Guvenir, B. Acar and H. Muderrisoglu (1998)")
    waves = ["Q", "R", "S", "R'", "S'"]
    shapes = [f"{wave}_width" for wave in waves] + ["deflections"]
    shapes += [f"{wave}_{form}" for wave in "RPT" for form in ("ragged", "diphasic")]
    sizes = [f"{wave}_amplitude" for wave in ("JJ", *waves, "P", "T")] + ["QRSA", "QRSTA"]
    columns = ["age", "female", "height", "weight", "QRS_duration"]
    columns += [f"{span}_interval" for span in ("PR", "QT", "T", "P")]
    columns += [f"{wave}_angle" for wave in ("QRS", "T", "P", "QRST", "J")] + ["heart_rate"]
    columns += [f"{lead}_{name}" for names in (shapes, sizes) for lead in _LEADS for name in names]
    return _labelled(source, source.table("arrhythmia.data", 452, [*columns, "class"]), "class")


def load_thalassemia() -> Dataset:
    """Blood counts of 147 carriers of alpha-thalassemia: "silent carrier" or "alpha trait".

    Gaps were filled before publication with a value for each class, which gives the label away.
    Those 268 cells, the only ones with more than three decimals, become NaN.
    """
    source = Source(
        "alpha_thalassemia",
        "N. Kolambage and colleagues, Human Genetics Unit, Faculty of Medicine, Colombo",
        "at https://www.kaggle.com/datasets/letslive/alpha-thalassemia-dataset",
    )
    counts = ["hb", "pcv", "rbc", "mcv", "mch", "mchc", "rdw", "wbc", "neut", "lymph", "plt"]
    counts += ["hba", "hba2", "hbf"]
    columns = ["sex", *counts, "phenotype"]
    table = source.table("twoalphas.csv", 147, columns, header=True, words=("sex", "phenotype"))
    X = table[counts].mask((table[counts] - table[counts].round(3)).abs() > 1e-9)
    X.insert(0, "female", table["sex"].map({"female": 1.0, "male": 0.0}))
    return Dataset(X, table["phenotype"], source.credit)
