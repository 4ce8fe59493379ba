import csv
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from organizer.errors import OrganizerError
from organizer.export.csv_escaping import escape_cell, join_levels, split_levels, unescape_cell
from organizer.export.csv_exporter import read_label_table
from organizer.jobs import Job

LAYOUT = {("*Family", "*Köln > Bonn"): ["*a.jpg", "b.jpg"], "*=1+1": ["*-c.jpg"], "*007": ["*d.jpg"], "sea": ["e.jpg"]}
PLACEMENTS = [("a.jpg", ("Family", "Köln > Bonn")), ("-c.jpg", ("=1+1",)), ("d.jpg", ("007",))]
SPECIAL_TEXT = st.text("=+-@';\\> a1e.", min_size=1, max_size=8)


@pytest.fixture
def table(export_fixture):
    for name in ("a.jpg", "b.jpg", "-c.jpg", "d.jpg"):
        export_fixture.write_photo(name)
    export_fixture.write_photo("e.jpg", "=SUM(A1)", "sea")
    export_fixture.output_directory = export_fixture.output_directory / "tree.csv"
    export_fixture.run_export("csv", LAYOUT)
    return export_fixture.output_directory


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_export_writes_one_escaped_row_per_photo(table):
    assert table.read_bytes().startswith(b"\xef\xbb\xbf")
    assert [row[:5] for row in read_rows(table)] == [
        ["path", "folder", "label", "placed", "tags"],
        ["a.jpg", r"Family > Köln \> Bonn", r"Family > Köln \> Bonn", "yes", ""],
        ["b.jpg", r"Family > Köln \> Bonn", r"Family > Köln \> Bonn", "no", ""],
        ["'-c.jpg", "'=1+1", "'=1+1", "yes", ""],
        ["d.jpg", "'007", "'007", "yes", ""],
        ["e.jpg", "sea", "", "no", "'=SUM(A1), sea"],
    ]


def test_read_label_table_export_returns_only_placements(table):
    assert read_label_table(table).placements == PLACEMENTS


@pytest.mark.parametrize(("separator", "encoding", "apostrophe"), [(";", "cp1252", "'"), ("\t", "utf-16", "")])
def test_read_label_table_resaved_by_spreadsheet_keeps_placements(table, separator, encoding, apostrophe):
    rows = [[re.sub("^'", apostrophe, cell) for cell in row] for row in read_rows(table)]
    with table.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    assert read_label_table(table).placements == PLACEMENTS


def test_read_label_table_plain_table_is_not_unescaped(tmp_path):
    (tmp_path / "t.csv").write_text("Path,Label\na.jpg,AC/DC\nb.jpg,'=x > y\nc.jpg,\n")
    assert read_label_table(tmp_path / "t.csv").placements == [("a.jpg", ("AC/DC",)), ("b.jpg", ("'=x > y",))]


def test_read_label_table_invalid_boolean_raises(tmp_path):
    (tmp_path / "t.csv").write_text("path,label,placed\na.jpg,Dog,perhaps\n")
    with pytest.raises(OrganizerError, match="perhaps"):
        read_label_table(tmp_path / "t.csv")


@settings(derandomize=True, max_examples=300)
@given(st.lists(SPECIAL_TEXT.map(str.strip).filter(bool), min_size=1, max_size=3))
def test_escape_cell_any_names_round_trip_without_formula(names):
    cell = escape_cell(join_levels(names))
    assert not re.search(r"(^|;)\s*[=+@-]", cell)
    assert split_levels(unescape_cell(cell)) == tuple(names)


def test_csv_export_non_utf8_file_name_round_trips(export_fixture):
    try:
        export_fixture.write_photo("caf\udce9.jpg")
    except (OSError, UnicodeError):
        pytest.skip("the file system accepts only UTF-8 names")
    export_fixture.run_export("csv", {"*Café": ["*caf\udce9.jpg"]})
    assert read_label_table(export_fixture.output_directory).placements == [("caf\udce9.jpg", ("Café",))]


def test_csv_export_existing_table_is_backed_up_only_if_edited(export_fixture, table):
    assert not export_fixture.plan_export("csv", LAYOUT).steps
    export_fixture.run_export("csv", {"sea": ["a.jpg"]})
    assert list(table.parent.iterdir()) == [table]
    table.write_bytes(edited := table.read_bytes() + b"b.jpg,,Mine,yes,\r\n")
    export_fixture.run_export("csv", LAYOUT)
    assert table.with_name("tree (earlier 1).csv").read_bytes() == edited
    assert read_label_table(table).placements == PLACEMENTS


def test_csv_export_unrelated_file_is_not_replaced(export_fixture):
    export_fixture.write_photo("a.jpg")
    plan = export_fixture.plan_export("csv", {"sea": ["a.jpg"]})
    export_fixture.output_directory.write_text("year,income\n")
    with pytest.raises(OrganizerError, match="not an exported table"):
        plan.run(Job())
    assert export_fixture.output_directory.read_text() == "year,income\n"


def test_read_label_table_without_labels_raises(tmp_path):
    (tmp_path / "labels.csv").write_text("path,label\na.jpg,\n")
    with pytest.raises(OrganizerError, match="gives no photo a label"):
        read_label_table(tmp_path / "labels.csv")
