"""A table as people save it reads as the clean one does, or the error names the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_array_equal
from openpyxl import Workbook
from pandas.testing import assert_frame_equal

from iterata.tables import numeric, read_table

CLEAN = "day,mass,site\n1,1234.5,north\n2,,south\n3,-0.25,\n"
TABLE = pd.DataFrame(
    {"day": [1, 2, 3], "mass": [1234.5, nan, -0.25], "site": ["north", "south", nan]}
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = Workbook()
        for name, rows in sheets.items():
            page = book.create_sheet(name)
            for row in rows:
                page.append(row)
        book.save(tmp_path / "table.XLSX")
        return tmp_path / "table.XLSX"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " ; "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("north", "north,"),
        CLEAN.replace("-", "−"),
        CLEAN.replace("north", "north\xa0"),
        CLEAN.replace("1234.5", '"1,234.5"'),
        CLEAN.replace("1234.5", "1\u202f234.5"),
        CLEAN.replace("1234.5", "1.2345E+03"),
        CLEAN.replace(",,", ",?,"),
        CLEAN.replace(",,", ",-,"),
        CLEAN.replace(",\n", ",#N/A\n"),
        CLEAN.replace("north\n", "north\n# moved, twice\n"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "# " + CLEAN,
        "Masses\n" + CLEAN,
        "Masses, 2020\n" + CLEAN,
        "Masses,,\n,,\n" + CLEAN,
        "Masses, by day, by site\n\n" + CLEAN,
        "# weighed; dry\n#in g\n" + CLEAN,
        "Masses, dry\nday;mass;site\n1;1.234,5;north\n2;n/a;south\n3;-0,25;NA\n",
        ",Masses,,\n,day,mass,site\n,1,1234.5,north\n,2,,south\n,3,-0.25,\n",
        '"day", "mass" ," site "\n"1","1234.5","north"\n"2","","south"\n"3","-0.25",""\n',
        " day    mass  site\n   1  1234.5  north\n   2      NA  south\n   3   -0.25  ?\n",
        "day mass site\n1 1234,5 north\n2 NA south\n3 -0,25 ?\n",
    ],
)
def test_layouts_read_alike(read, text):
    assert_frame_equal(read(text), TABLE)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1\n2\n3\n", {}, {"1": [1, 2, 3]}),
        ("x\n0,5\n1,25\n", {}, {"x": [0.5, 1.25]}),
        ("0,5\n1\n1,25\n", {}, {"1": [0.5, 1, 1.25]}),
        ("0,5\n1,05\n", {}, {"1": [0.5, 1.05]}),
        ("1,5\n2,7\n", {"decimal": ","}, {"1": [1.5, 2.7]}),
        ("1,5\n2,7\n", {"decimal": "."}, {"1": [1, 2], "2": [5, 7]}),
        ("t,x\n1,5\n2,7\n", {}, {"t": [1, 2], "x": [5, 7]}),
        ("t x\n1 500\n2 700\n", {}, {"t": [1, 2], "x": [500, 700]}),
        ("adult count\n1 500\n700\n", {}, {"adult count": [1500, 700]}),
        ("x\n1,234\n987\n", {"decimal": "."}, {"x": [1234, 987]}),
        ("x\n1.234\n2.345\n", {}, {"x": [1.234, 2.345]}),
        ("x;y\n1,234;0,5\n", {}, {"x": [1.234], "y": [0.5]}),
        ("x;y\n1.234;0,5\n", {}, {"x": [1234], "y": [0.5]}),
        ("Adult counts\nx\n\n1\nNA\n3\n\n\n", {}, {"x": [1, nan, 3]}),
        ('x\n1\n""\n3\n', {}, {"x": [1, nan, 3]}),
        ("x\r\r\n1\r\r\n2\r\r\n3\r\r\n", {}, {"x": [1, 2, 3]}),
        ('Counts\n""\nx\n1\n2\n', {}, {"x": [1, 2]}),
        ("x, y\n1, 2\n", {}, {"x": [1], "y": [2]}),
        ("x\na\nb\n1\n2\n3\n", {"header": True}, {"x": ["a", "b", "1", "2", "3"]}),
        ("a,\nb,3\nc,4\n", {}, {"1": ["a", "b", "c"], "2": [nan, 3, 4]}),
        (
            "Site;A;\nYear;2020;\n;;\nid;2a;2b\np;1;2\nq;3;4\nr;5;6\n",
            {},
            {"id": ["p", "q", "r"], "2a": [1, 3, 5], "2b": [2, 4, 6]},
        ),
        ("e\u0301,x\ne\u0301\xa0a,1\né a,2\n", {}, {"é": ["é a", "é a"], "x": [1, 2]}),
        ("NA\n1\n2\n", {}, {"1": [nan, 1, 2]}),
        ("x\n<5\n6\n7\n", {}, {"x": ["<5", "6", "7"]}),
        ("a,1\nb,2\n", {}, {"1": ["a", "b"], "2": [1, 2]}),
        ("5,,\n1,2,3\n4,5,6\n", {}, {"1": [5, 1, 4], "2": [nan, 2, 5], "3": [nan, 3, 6]}),
        ("10,20,30\n1,2,3\n", {"header": True}, {"10": [1], "20": [2], "30": [3]}),
        ("a,b\nc,d\n", {"header": False}, {"1": ["a", "c"], "2": ["b", "d"]}),
        (",x\n0,0.5\n1,0.7\n", {}, {"1": [0, 1], "x": [0.5, 0.7]}),
        ("x,y\n1,\n2,\n", {}, {"x": [1, 2], "y": [nan, nan]}),
        ("Na,test\n140,+\n135,-\n", {}, {"Na": [140, 135], "test": ["+", "-"]}),
        ("id,tags\n1,a;b\n2,None\n", {}, {"id": [1, 2], "tags": ["a;b", "None"]}),
        ("id,x\n#1,5\n#2,6\n", {}, {"id": ["#1", "#2"], "x": [5, 6]}),
        ('x,note\n1,"a, ""b""\nc"\n', {}, {"x": [1], "note": ['a, "b"\nc']}),
        ("kind\nsilent carrier\nalpha trait\n", {}, {"kind": ["silent carrier", "alpha trait"]}),
    ],
)
def test_values(read, text, options, expected):
    assert_frame_equal(read(text, **options), pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x;y\n1;5\n2;1,234\n", r"line 3 has '1,234' in column 'y'.* set decimal"),
        ("x;y\n1;1.234\n", r"line 2 has '1.234'.* set decimal"),
        ("x\n987\n1.234\n", r"line 3 has '1.234'.* set decimal"),
        ("x;y\n1;0,5\n2;0.5\n", r"line 2 has '0,5'.* line 3 has '0.5'.* one decimal mark"),
        ("1,5\n2,7\n", r"line 1 has '1,5', which could be one number or two; set decimal"),
        ("mass, g\n1,5\n2,7\n", "line 2 has '1,5', which could be one number or two"),
        ("x\n1\n\n3\n4\n", "line 3 is blank.* write NA"),
        ("x,y\n1,2\n3\n4,5\n", "line 3 has 1 cell .* line 1 has 2"),
        ("x,y\n1,2\n3,4,5\n", "line 3 has 3 cells .* line 1 has 2"),
        ("x,y\n1,2,3\n4,5,6\n", "line 2 has 3 cells .* line 1 has 2"),
        ("1,2\n3,4,5\n6,7,8\n", "line 2 has 3 cells .* line 1 has 2"),
        ("x,y\ns,kg\n1,2\n3,4\n", "line 1 .* and line 2 .* both look like a header"),
        ("x\noops\n1\n2\n3\n", "line 1 .* and line 2 .* both look like a header"),
        ("adult count\nabout 5\n1\n2\n", "both look like a header"),
        ("x,y\n\ns,kg\n\n1,2\n\n3,4\n", "line 1 .* and line 3 .* both look like a header"),
        ("x,y,z\n-,-,\n1,2,a\n", "line 2 has only dashes"),
        ("x\n1\n\n3\n\n5\n", "line 3 is blank"),
        ("t,10,20\n1,2,3\n4,5,6\n", "line 1 .* set header"),
        ("x,y\n1,2\n3,4\nTotal,6\n", "line 4 starts with 'Total'"),
        ('x,y\n1,"a\n2,b\n', "line 2 .* quotation mark"),
        ('x,y\n1,"a\n2,"b"\n', "line 2 .* quotation mark"),
        ("x, x\n1, 2\n", "line 1 names 2 columns 'x'"),
        ("x,y\n", "no rows of data"),
        ("", "empty"),
        ("\n,,\n# nothing\n", "empty"),
        (b"\0\1\2", "binary"),
        ("é\n1\n".encode("cp1252"), "save the table as UTF-8"),
        ("x\n1\n".encode("utf-16"), "save the table as UTF-8"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(ValueError, match=rf"table\.csv: .*{message}"):
        read(content)


def test_bad_arguments(read, tmp_path):
    with pytest.raises(ValueError, match=r"cannot read .*absent"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="decimal must be"):
        read(CLEAN, decimal=";")
    with pytest.raises(ValueError, match=r"line 2 has '1234\.5'"):
        read(CLEAN, decimal=",")
    with pytest.raises(TypeError, match="header must be"):
        read(CLEAN, header=0)
    with pytest.raises(ValueError, match="has sheets"):
        read(CLEAN, sheet="a")
    with pytest.raises(ValueError, match="not an Excel workbook"):
        read(CLEAN, name="table.xlsx")


def test_workbook(workbook):
    rows = [["day", "mass", "site"], [1, 1234.5, "north"], [2, "NA", "south"], [3, "-0,25"]]
    path = workbook(notes=[["Read me"]], data=[["Masses"], [], *([None, *row] for row in rows)])
    assert_frame_equal(read_table(path), TABLE)


def test_stored_numbers_have_no_notation(workbook):
    path = workbook(data=[["x"], [1.234], [987]])
    assert list(read_table(path).x) == list(read_table(path, decimal=",").x) == [1.234, 987]


def test_sheets(workbook):
    path = workbook(a=[["x"], [1]], b=[["x"], [2]])
    assert list(read_table(path, sheet="b").x) == list(read_table(path, sheet=3).x) == [2]
    with pytest.raises(ValueError, match=r"several sheets.* 'a', 'b'"):
        read_table(path)
    with pytest.raises(ValueError, match="no sheet 'c'"):
        read_table(path, sheet="c")


def test_workbook_hides_no_gap(workbook):
    with pytest.raises(ValueError, match="line 3 is blank"):
        read_table(workbook(data=[["x"], [1], [], [3], [4]]))
    with pytest.raises(ValueError, match="cell A3 has no stored result"):
        read_table(workbook(data=[["x"], [1], ["=A2+1"]]))


def test_numeric(read):
    table = read('Title\n\nt;x;note\n1;0,5;"a\nb"\n2;?;c\n3;1O;d\n4;oops;e\n')
    assert numeric(table, "t").dtype == np.float64
    assert_array_equal(numeric(table, "t"), [1, 2, 3, 4])
    assert_array_equal(numeric(table[table.t < 3], "x"), [0.5, nan])
    for rows in (table, table[1:].reset_index()):
        with pytest.raises(ValueError, match=r"column 'x' .* line 7 of .*table\.csv has '1O'"):
            numeric(rows, "x")
    with pytest.raises(ValueError, match="index 3 has 'oops'"):
        numeric(table[3:], "x")
    with pytest.raises(ValueError, match="no column 'y'; its columns are t, x, note"):
        numeric(table, "y")


def test_long_tables_keep_every_bit(read):
    values = np.random.default_rng(0).normal(size=20_000)
    text = "t;x\n" + "".join(f"{t};{x}\n" for t, x in enumerate(values)).replace(".", ",")
    assert_array_equal(numeric(read(text), "x"), values)
