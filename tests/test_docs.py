"""The Python and the commands in the manual run, and its links and tables are right."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import iterata as it

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def snippets(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    """Without those that take minutes, a window or a cluster, which have their own tests."""
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    blocks = re.findall(r"```sh\n(.*?)```|^    (iterata [^\n]*)", text, re.DOTALL | re.MULTILINE)
    lines = re.findall(r"^iterata (.*?)(?: +#.*)?$", "\n".join(map("".join, blocks)), re.MULTILINE)
    return [line for line in lines if not re.search(r"^study|^explore|--scheduler", line)]


@pytest.mark.parametrize("page", list(filter(snippets, PAGES)), ids=lambda page: page.name)
def test_python(page, tmp_path, monkeypatch):
    pyplot.switch_backend("Agg")
    monkeypatch.chdir(tmp_path)
    scope = {}
    exec(compile("\n".join(snippets(page)), page.name, "exec"), scope)
    assert "it" in scope
    pyplot.close("all")


def write_a_reader_s_files():
    random = np.random.default_rng(0)
    counts = it.orbit(it.maps.ricker.with_params(r=2.8, K=500), x0=100, steps=119)["x"]
    pd.DataFrame({"adults": random.poisson(counts)}).to_csv("counts.csv", index=False)
    gas = random.normal(size=60)
    pd.DataFrame({"gas": gas, "CO2": 53 - np.roll(gas, 1)}).to_csv("furnace.csv", index=False)
    patients = pd.DataFrame({"dose": random.uniform(0, 10, 60), "risk": random.random(60)})
    patients["diagnosis"] = np.where(patients.dose > 5, "ill", "well")
    for name in "patients.csv", "new-patients.csv":
        patients.to_csv(name, index=False)
    patients.to_excel("new-patients.xlsx", index=False)


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_commands(page, run):
    write_a_reader_s_files()
    for line in commands(page):
        shown, files = run(line), re.findall(r"-o (\S+)", line)
        assert files or shown.out
        assert all(Path(name).stat().st_size for name in files)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_leads_to_every_page():
    linked = re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text(encoding="utf-8"))
    assert set(linked) == {page.name for page in PAGES[1:]}


def test_the_catalogue_s_page_is_the_catalogue():
    text = (ROOT / "docs/catalogue.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (.*) \| (.*) \| (\w+) \|$", text, re.MULTILINE)
    assert {row[0] for row in rows} == set(it.maps.catalogue())
    for name, equations, defaults, regime in rows:
        map = getattr(it.maps, name)
        assert map.equations.startswith("\n".join(re.findall(r"`(.*?)`", equations)))
        assert {k: float(v) for k, v in re.findall(r"(\w+) = ([^,]+)", defaults)} == map.params
        assert regime == it.maps.catalogue()[name].regime.name.lower()
