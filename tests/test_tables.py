import datetime
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
from helpers import run_cli
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from socialbandit import aggregate, data, problems
from socialbandit.cli import app
from socialbandit.data import cells

CLEAN = "date,café,b\n2024-01-30,1.5,-2\n2024-01-31,1234.25,\n2024-02-01,0.125,4\n"
VALUES = [[1.5, -2], [1234.25, np.nan], [0.125, 4]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
LINES = CLEAN.splitlines()
SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",\n", ",NA\n").replace(",", "   "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\xa0234"),
    "thousands commas": CLEAN.replace("1234.25", '"$1,234.25"'),
    "percent, brackets": CLEAN.replace("0.125", "12.5%").replace("-2", "(2)"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Load, by week\n\n" + CLEAN,
    "padded title": "Report,,\n,,\n" + CLEAN,
    "full title": "Load, by week, in MW\n\n" + CLEAN,
    "comments": "# from: a, b, c\n" * 100 + CLEAN + "# end\n",
    "excel's hint": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "ruled": CLEAN.replace("b\n", "b\n----,-,-\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "NA": CLEAN.replace(",\n", ",NA\n"),
    "index": "\n".join(f"{i or ''},{line}" for i, line in enumerate(LINES)),
    "R's index": "\n".join(f"{i},{line}" if i else line for i, line in enumerate(LINES)),
    "trailing separators": LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",",
    "totals": CLEAN + "Total,1235.875,2\n",
    "newest first": "\n".join([LINES[0], *LINES[:0:-1]]),
}


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def assert_clean(found):
    assert found.names == ("café", "b")
    np.testing.assert_array_equal(found.values, VALUES)
    assert list(found.labels) == ["2024-01-30", "2024-01-31", "2024-02-01"]


@pytest.mark.parametrize("variant", SAME)
def test_variations_read_as_the_clean_file(file, variant):
    assert_clean(data.read_table(file(SAME[variant])).select())


def test_decimal_commas_are_not_taken_for_separators(file):
    found = data.read_table(file("a;b\n" + "63\xa0982,5;64\xa0963,25\n" * 9)).select()
    assert found.values.tolist() == [[63982.5, 64963.25]] * 9


def test_data_frames(file):
    assert_clean(data.read_table(pd.read_csv(file(CLEAN))).select())
    assert_clean(data.read_table(pd.read_csv(file(CLEAN), index_col=0, parse_dates=True)).select())


@pytest.fixture
def workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.XLSX"
    book.active.append(["Read me"])
    sheet = book.create_sheet("load")
    for row in [[], [None, "Report"], [], [None, "date", "café", "b"]]:
        sheet.append(row)
    for day, (a, b) in enumerate([(1.5, -2), (1234.25, None), (0.125, "4")]):
        sheet.append([None, datetime.datetime(2024, 1, 30) + datetime.timedelta(day), a, b])
    book.save(path)
    return path


@pytest.fixture
def two_tables(workbook):
    book = openpyxl.load_workbook(workbook)
    book.copy_worksheet(book["load"])["C6"] = "#DIV/0!"
    book.save(workbook)
    return workbook


def test_the_one_table_of_a_workbook_is_found(workbook):
    assert_clean(data.read_table(workbook).select())


def test_one_of_several_sheets_must_be_named(two_tables):
    assert_clean(data.read_table(two_tables, sheet="load").select())
    with pytest.raises(ValueError, match="several sheets"):
        data.read_table(two_tables)


def test_a_cell_with_an_error_is_named(two_tables):
    with pytest.raises(ValueError, match="row 6, column 'café': '#DIV/0!'"):
        data.read_table(two_tables, sheet="load Copy").select()


@pytest.mark.parametrize(
    "text, message",
    [
        ("a,b\n1,2\n\n3\n4,5\n", "row 4, column 'b': the row has 1 cell,"),
        ("a,b\n1,2\n3,4,5\n", "row 3, column 3: the row has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "row 2, column 3"),
        ("Title\n\na,b\n1,2\n3,oops\n", "row 5, column 'b': 'oops' is not a number"),
        ("a,b\nx,y\n1,2\n3,4\n", "row 2, column 'a': 'x'"),
        ("a,b\n1,2 kg\n3,4 kg\n", "row 2, column 'b': '2 kg'"),
        ("a,b\n1,2\n3,inf\n", "row 3, column 'b': 'inf' is not a finite"),
        ('a,b\n1,2\n3,"1,234"\n', "row 3, column 'b': '1,234' is ambiguous"),
        ("a;b\n1.5;2.5\n3;1,234\n", "row 3, column 'b': '1,234' is ambiguous"),
        ("a;b\n1,5;2,5\n3;1.234\n", "row 3, column 'b': '1.234' is ambiguous"),
        ("a;b\n1,5;2,5\n3;1.5\n", "row 3, column 'b': '1.5' is not a number in a table with"),
        ("a,a\n1,2\n", "more than one column is named 'a'"),
        pytest.param("1," * 20_000, "number of columns .* to 10,000", id="wide"),
        ("a,b\n", "no rows of data"),
        ("", "no rows of data"),
        ("a,b\nx,y\n", "no column of numbers"),
        (bytes(range(256)) * 4, "not text"),
    ],
)
def test_bad_tables_are_refused_with_the_place(file, text, message):
    with pytest.raises(ValueError, match=message):
        data.read_table(file(text)).select()


@pytest.mark.parametrize("decimal, value", [(",", 1.234), (".", 1234)])
def test_decimal_settles_an_ambiguous_number(file, decimal, value):
    assert data.read_table(file("a;b\n1,234;2\n"), decimal=decimal).select().values[0, 0] == value


@pytest.mark.parametrize(
    "name, values",
    [
        ("n", range(1, 9)),
        ("Unnamed: 0", [3, 1, 4, 1, 5, 9, 2, 6]),
        ("Week", [50, 51, 52, 1, 2, 3, 4, 5]),
        ("when", [20240128 + d for d in range(4)] + [20240201 + d for d in range(4)]),
        ("ts", range(1_700_000_000, 1_700_000_000 + 8 * 3600, 3600)),
        ("trade_date", [45000, 45001, 45004, 45005, 45006, 45007, 45008, 45011]),
        ("when", [f"{day}.01.2024" for day in range(10, 18)]),
    ],
)
def test_counters_and_dates_are_used_only_if_named(file, name, values):
    rising = [2, 3, 5, 7, 11, 13, 17, 19]
    table = data.read_table(
        file(pd.DataFrame({"last_week": rising, name: values}).to_csv(index=False))
    )
    assert table.select().names == ("last_week",)
    assert name in table.select().notes[0]
    if not isinstance(values[0], str):
        assert table.select([name]).values[:, 0].tolist() == list(values)


def test_a_flag_beside_numbers_is_not_a_number():
    table = data.read_table({"a": [0.5, 2], "holiday": [True, False], "call": ["Down", "up"]})
    assert table.select().names == ("a",)
    assert table.select(answers=True).values.tolist() == [[0.5, 1, 0], [2, 0, 1]]


def test_names_match_in_any_case_but_an_exact_one_wins(file):
    table = data.read_table(file("Real Load,a,A\n1,2,3\n"))
    found = table.select(["A"], outcome="real_load")
    assert (found.values.item(), found.outcomes.item(), found.outcome_name) == (3, 1, "Real Load")
    with pytest.raises(ValueError, match="unknown column 'z'"):
        table.select(["z"])


@pytest.mark.parametrize(
    "text, names, labels",
    [
        ("0,1\n2,-3\n", ("0", "1"), None),
        ("  0  1\n  2 -3", ("0", "1"), None),
        ("0,0;1,0\n2,0;-3,0\n", ("0", "1"), None),
        ("# l,r\n0,1\n2,-3\n", ("l", "r"), None),
        ("My game\n\n0,1\n2,-3\n", ("0", "1"), None),
        (",0,1\n0,0,1\n1,2,-3\n", ("0", "1"), ["0", "1"]),
        (",l,r\nup,0,1\ndown,2,-3\n", ("l", "r"), ["up", "down"]),
        ("l,r,\n0,1,top\n2,-3,end\n", ("l", "r"), ["top", "end"]),
        ("move,t,r\nup,0,1\ndown,2,-3\n", ("t", "r"), ["up", "down"]),
    ],
)
def test_matrices_with_and_without_names(file, text, names, labels):
    found = data.read_matrix(file(text))
    assert (found.values.tolist(), found.names) == ([[0, 1], [2, -3]], names)
    assert labels == (None if found.labels is None else list(found.labels))


def test_a_file_past_the_limit_is_refused_unread(file):
    with (path := file("")).open("wb") as sparse:
        sparse.truncate(cells.MOST_TEXT_BYTES + 10**6)
    with pytest.raises(ValueError, match="the limit is 500 MB"):
        data.read_table(path)


@settings(max_examples=40, deadline=None)
@given(
    st.lists(st.tuples(*[st.floats(-1e12, 1e12)] * 2), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", ",")]),
)
def test_numbers_come_back_exactly(tmp_path_factory, rows, marks):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    pd.DataFrame([(0.5, 0.5), *rows], columns=["a", "b"]).to_csv(
        path, sep=marks[0], decimal=marks[1]
    )
    assert data.read_table(path).select().values[1:].tolist() == [list(row) for row in rows]


EDGES = "ann bob\nbob cy\ncy cy\nann bob\n"


@pytest.mark.parametrize(
    "text",
    [
        EDGES,
        "# who watches whom\n% more\n" + EDGES.replace(" ", "\t").replace("\n", "\r\r\n"),
        EDGES.replace("\n", " {'weight': 2, 'x': 1}\n"),
        EDGES.replace("\n", "  # seen\n\n"),
        "Source,Target\n" + EDGES.replace(" ", ", "),
        "Our office network\n\n" + EDGES,
        "a;b;weight\n" + EDGES.replace(" ", ";").replace("\n", ";0,5\n"),
        "to,from\nbob,ann\ncy,bob\ncy,cy\n",
    ],
)
def test_edge_lists(file, text):
    directed, both = data.read_edges(file(text), directed=True), data.read_edges(file(text))
    assert directed.names == ["ann", "bob", "cy"]
    assert directed.matrix.toarray().tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1]]
    assert both.matrix.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 1]]


def test_numbered_people_keep_their_order(file):
    assert data.read_edges(file("u v\n10 2\n2 1\n")).names == ["1", "2", "10"]
    assert data.read_edges(file("1.0e+01 2.0\n2 1\n")).names == ["1", "2", "10"]


@pytest.mark.parametrize("text", ["a b\nc\nd e\n", "a,b\nc,\nd,e\n", "1 2\n3 NA\n"])
def test_half_an_edge_is_refused(file, text):
    with pytest.raises(ValueError, match="row 2"):
        data.read_edges(file(text))


def test_file_references_are_relative_to_the_folder(file, tmp_path):
    file(EDGES, "edges.txt")
    nested = {"base": {"network": "edges.txt", "directed": True}, "rewards": "r.csv"}
    resolved = data.resolve_files(nested, tmp_path)
    assert resolved["rewards"] == tmp_path / "r.csv"
    assert (list(resolved["base"]), resolved["base"]["network"].nnz) == (["network"], 3)


def test_counts_are_paired_with_signals_by_name(file):
    one = data.read_counts(file("round,count_a,b,Signal B,a_signal\n1,5,7,0,1\n2,6,3,1,1\n"))
    two = data.read_counts(file("a,b\n5,7\n6,3\n"), file("B,A\n0,1\n1,1\n", "signals.csv"))
    for found in (one, two):
        assert found.counts.tolist() == [[5, 7], [6, 3]]
        assert found.signals.tolist() == [[1, 0], [1, 1]]


def test_missing_and_impossible_signals_are_named(file):
    with pytest.raises(ValueError, match="'b' has no signals"):
        data.read_counts(file("a,b,signal_a\n5,7,1\n"))
    with pytest.raises(ValueError, match="row 2, column 'signal_a': a signal must be in"):
        data.read_counts(file("a,signal_a\n5,7\n"))


SALES = "date,a,b\n2024-01-01,1.5,2\n2024-01-02,2.5,3\n2024-01-03,4,1\n"


@pytest.mark.parametrize(
    "footer", ["Summe,8,6\n", "Q1 total,8,6\n", "Total,8,6\n,,\nSource: ERP,,\n"]
)
@pytest.mark.parametrize("opened", [str, pd.read_csv])
def test_totals_and_footnotes_are_left_out_and_reported(file, footer, opened):
    table = data.read_table(opened(file(SALES + footer))).select()
    assert table.values.tolist() == [[1.5, 2], [2.5, 3], [4, 1]]
    assert "is left out" in table.notes[0]


SUMMED = np.random.default_rng(0).normal(50, 1, (30, 3))
UNLABELLED_SUMS = [SALES + ",,\n,8,6\n", pd.DataFrame([*SUMMED, SUMMED.sum(axis=0)]).to_csv()]


@pytest.mark.parametrize("text", UNLABELLED_SUMS, ids=["no date", "many terms"])
def test_a_last_row_that_may_be_sums_is_refused(file, text):
    with pytest.raises(ValueError, match="may be the columns' sums. Label it Total, or set order"):
        data.read_table(file(text)).select()


def test_order_keeps_a_last_row_that_may_be_sums(file):
    found = data.read_table(file(UNLABELLED_SUMS[0]), order="oldest-first").select()
    assert found.values[-1].tolist() == [8, 6]


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1,0\n0,1\n1,1\n",
        "a,b\n1,2\n1,2\n1,2\n3,6\n",
        "a,b\n" + "1,-1\n-1,1\n" * 9 + "1,1\n1,1\n",
        "a\n" + "".join(f"{2**k}\n" for k in range(12)),
        "a,b\n1,2\n2,1\n1,1\n2,2\n1,2\n7,8\n",
        "a,method\n1,mean\n5,mean\n",
        "a,method\n1,median\n5,mean\n",
        "rating,a\naverage,1\ngood,2\naverage,5\n",
        "method,date,a\nmedian,2024-01-01,1\nmean,2024-01-02,5\n",
        SALES + "2024-01-04,8,6\n",
    ],
)
def test_rows_that_add_up_by_chance_are_kept(file, text):
    assert len(data.read_table(file(text)).select().rows) == text.count("\n") - 1


@pytest.mark.parametrize("mark", ";\t|")
def test_a_point_that_may_mark_thousands_is_refused(file, mark):
    text = "Ist;Nord;Sued\n1.020;987;1.100\n995;1.010;940\n".replace(";", mark)
    with pytest.raises(ValueError, match="'1.020' is ambiguous: the point .* Set decimal"):
        data.read_table(file(text)).select()


@pytest.mark.parametrize(
    "text, decimal, value",
    [
        ("a;b\n1.020;987\n", ",", 1020),
        ("a;b\n1.020;987\n", ".", 1.02),
        ("a;b\n1.020;0.987\n", None, 1.02),
        ("a;b\n1.020;1.987,5\n", None, 1020),
        ("a,b\n1.020,987\n", None, 1.02),
    ],
)
def test_a_point_is_read_once_something_settles_it(file, text, decimal, value):
    assert data.read_table(file(text), decimal=decimal).select().values[0, 0] == value


@pytest.mark.parametrize("text", ["tags,a,b\nx|y,1,2\nz|w,3,4\n", "who;a;b\nx, y;1;2\nz, w;3;4\n"])
def test_a_separator_inside_text_is_not_the_tables(file, text):
    assert data.read_table(file(text)).select().values.tolist() == [[1, 2], [3, 4]]


BODY = "".join(f"{i * 7.31 % 100:.2f},{i % 17}\n" for i in range(400))
OTHER_SCRIPTS = [
    ("Север,Юг", "cp1251"),
    ("東京,大阪", "shift-jis"),
    ("北京,上海", "gbk"),
    ("서울,부산", "cp949"),
    ("台北,高雄", "big5"),
    ("Αθήνα,Πάτρα", "cp1253"),
]


@pytest.mark.parametrize("header, encoding", OTHER_SCRIPTS)
def test_another_scripts_encoding_is_refused(file, header, encoding):
    with pytest.raises(ValueError, match="set encoding"):
        data.read_table(file(f"{header}\n{BODY}".encode(encoding)))


@pytest.mark.parametrize("header, encoding", OTHER_SCRIPTS)
def test_a_named_encoding_gives_the_names(file, header, encoding):
    table = data.read_table(file(f"{header}\n{BODY}".encode(encoding)), encoding=encoding)
    assert ",".join(table.select().names) == header


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("header", ["Süd,Größe", "año,€ price", "prévision,réalisé", "Øst,m²"])
def test_western_names_need_no_encoding(file, header, encoding):
    table = data.read_table(file(f"{header}\n{BODY * 50}".encode(encoding)))
    assert ",".join(table.select().names) == header


@pytest.mark.parametrize("cell", ["£1{}.5", "1{}.5 €", "1\xa0{}.5"])
def test_windows_symbols_among_numbers_need_no_encoding(file, cell):
    text = "a,b\n" + "".join(f"{cell.format(n)},2\n" for n in range(100, 400))
    assert data.read_table(file(text.encode("cp1252"))).select().values[0, 0] == 1100.5


@pytest.mark.parametrize("last", ["ANN", "東京"])
def test_a_long_ascii_start_is_taken_for_utf_8(file, last):
    text = "DAY,ADA,BEN,CLEO,DEV,ELI\n" + "MARKET,1,2,3,4,5\n" * 20_000 + f"{last},1,2,3,4,5\n"
    assert data.read_table(file(text)).select().labels[-1] == last


def test_any_script_is_read_from_utf_16(file):
    table = data.read_table(file(f"上海,서울 – Київ\n{BODY}".encode("utf-16")))
    assert table.select().names == ("上海", "서울 – Київ")


@pytest.mark.parametrize("size", [3, 4, 30])
@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("weight", [1, 2.5])
def test_an_adjacency_matrix_is_not_read_as_edges(file, size, labelled, weight):
    ring = pd.DataFrame(weight * np.roll(np.eye(size), 1, axis=1))
    text = ring.to_csv(header=labelled, index=labelled, float_format="%g")
    with pytest.raises(ValueError, match="adjacency matrix"):
        data.read_edges(file(text))


def test_a_few_edges_with_weights_are_not_a_matrix(file):
    assert data.read_edges(file("0 1 1\n1 2 1\n2 0 1\n")).names == ["0", "1", "2"]


def test_a_first_edge_that_may_be_a_header_is_refused(file):
    with pytest.raises(ValueError, match="row 1 may be a header.* set header"):
        data.read_edges(file("person friend\n" + EDGES))


@pytest.mark.parametrize("header, people", [(True, 3), (False, 5)])
def test_header_settles_the_first_edge(file, header, people):
    assert len(data.read_edges(file("person friend\n" + EDGES), header=header).names) == people


FORECASTS, OUTCOMES = [[1.0, 3.0], [1.0, 3.0], [2.0, 6.0]], [1.0, 1.0, 2.0]


@pytest.mark.parametrize("dims", [("time", "expert"), ("index", "columns")])
def test_aggregate_reads_a_data_array_like_any_array(dims):
    found = aggregate(xr.DataArray(FORECASTS, dims=dims), xr.DataArray(OUTCOMES, dims=dims[:1]))
    assert found.predictions.tolist() == aggregate(FORECASTS, OUTCOMES).predictions.tolist()


def test_replay_reads_a_data_array_like_any_array():
    table = xr.DataArray(FORECASTS, dims=("index", "columns"))
    assert problems.Replay(table, (0, 6)).played.tolist() == FORECASTS


def test_a_dataset_is_read_with_its_dates():
    dates = pd.date_range("2024-01-01", periods=3)[::-1]
    dataset = xr.Dataset({"a": ("time", [3, 2, 1]), "y": ("time", OUTCOMES)}, {"time": dates})
    assert aggregate(dataset, "y").predictions.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "command, flag, noun", [("aggregate", "--outcome", "outcome"), ("fit", "--size", "size")]
)
def test_a_text_column_cannot_be_the_outcome(file, command, flag, noun):
    result = run_cli(command, file("a,signal_a,city\n1,0,Rome\n2,1,Oslo\n"), flag, "city")
    assert f"'Rome' is not a number. The {noun} must be numbers" in result.output


@pytest.mark.parametrize("form", ["csv", "json"])
def test_output_for_programs_is_utf_8_on_any_terminal(file, form):
    path = file("東京,b,y\n1,2,1\n2,3,2\n".encode("shift-jis"))
    arguments = ["aggregate", path, "--outcome", "y", "--encoding", "shift-jis", "--format", form]
    printed = CliRunner(charset="utf-16").invoke(app, list(map(str, arguments))).stdout_bytes
    assert "東京" in (str(json.loads(printed.decode())) if form == "json" else printed.decode())


@pytest.mark.parametrize(
    "command", [["aggregate", "--outcome", "a"], ["compare", "--runs", 2, "--losses"]]
)
def test_commands_take_the_order(file, command):
    path = file("date,a,b\n2024-01-02,1,2\n2024-01-01,2,1\n2024-01-03,1,1\n")
    policy = ["--policy", "uniform"] * (command[0] == "compare")
    assert run_cli(*command, path, *policy, "--order", "oldest-first").exit_code == 0


def test_game_takes_the_decimal_mark(file):
    path = file("1.020;0\n0;1.020\n")
    assert run_cli("game", path, "--decimal", ",", "--horizon", 10).exit_code == 0
