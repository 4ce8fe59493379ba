"""Labels that pass through sidecars between the feedback stores of several computers."""

from contextlib import contextmanager

import pytest
from lxml import etree

from organizer import Library
from organizer.export.plan import ExportOptions
from tests.export.export_fixture import build_xmp
from tests.sources.file_builders import format_bag

XMP = ExportOptions("xmp")


@pytest.fixture
def open_computer(export_fixture, tmp_path, monkeypatch):
    """Return a function that opens one photo directory with the application directory of a named computer."""
    for number in range(12):
        export_fixture.write_photo(f"{number}.jpg", *(("dog", "park") if number < 6 else ("sea", "boat")))

    @contextmanager
    def open_library(computer_name):
        monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / computer_name))
        with Library(export_fixture.root) as library:
            library.scan()
            yield library

    with open_library("first") as library:
        library.labels.create("Pets")
        library.label("Rex, Sr.", ["0.jpg", "1.jpg"])
        library.labels.nest("Rex, Sr.", "Pets")
        library.export(XMP)
    return open_library


def read_label_paths(export_fixture):
    """Return the sorted hierarchical label keywords of each photo that has any, by photo number."""
    items = {
        int(p.name.split(".")[0]): etree.parse(p).iterfind(".//{*}hierarchicalSubject/*/*")
        for p in export_fixture.root.glob("*.xmp")
    }
    paths = {number: sorted(item.text for item in tags if not item.text.islower()) for number, tags in items.items()}
    return {number: keywords for number, keywords in paths.items() if keywords}


def list_placements(library):
    tree = library.tree()
    return {tree.table.paths[row]: tree.find_row_path(row)[1].name for row in tree.placed.nonzero()[0]}


def test_placements_on_second_computer_are_restored_with_exact_names(open_computer):
    with open_computer("second") as library:
        assert list_placements(library) == {"0.jpg": "Rex, Sr.", "1.jpg": "Rex, Sr."}


def test_adopted_label_on_second_computer_is_restored_as_adopted(export_fixture, open_computer):
    with open_computer("first") as library:
        [topic] = [node for node in library.tree().folders if node.kind == "topic"]
        library.labels.adopt(topic, name="Sailing")
        library.export(XMP)
    assert export_fixture.scan_photos()["7.jpg"].adopted_under == ("Sailing",)
    with open_computer("second") as library:
        assert {node.name: node.count for node in library.tree().folders} == {"Pets": 6, "Sailing": 6}
        assert set(list_placements(library)) == {"0.jpg", "1.jpg"}


def test_export_from_store_without_labels_erases_none(export_fixture, open_computer):
    before = read_label_paths(export_fixture)
    assert before == {number: ["Pets|Rex - Sr."] for number in range(6)}
    export_fixture.run_export("xmp", {"dogs": [f"{number}.jpg" for number in range(12)]})
    assert read_label_paths(export_fixture) == before
    assert export_fixture.scan_photos()["0.jpg"].placed_under == ("Pets", "Rex, Sr.")


def test_exports_from_two_computers_converge(export_fixture, open_computer):
    with open_computer("second") as library:
        library.label("Sailing", ["6.jpg", "7.jpg"])
        library.export(XMP)
    expected = {number: ["Pets|Rex - Sr." if number < 6 else "Sailing"] for number in range(12)}
    for computer_name in ("first", "second"):
        with open_computer(computer_name) as library:
            assert "nothing changed" in library.export(XMP).summary
        assert read_label_paths(export_fixture) == expected


@pytest.mark.parametrize("computer_name", ["first", "second"])
def test_deleted_label_stays_deleted_after_scan_and_export(export_fixture, open_computer, computer_name):
    with open_computer(computer_name) as library:
        library.labels.delete("Rex, Sr.")
        library.scan()
        assert list_placements(library) == {}
        library.export(XMP)
    assert read_label_paths(export_fixture) == {}
    with open_computer("third") as library:
        assert list_placements(library) == {}


def test_rename_rejection_and_move_on_second_computer_replace_recorded_labels(export_fixture, open_computer):
    with open_computer("second") as library:
        library.labels.rename("Pets", "Animals")
        library.labels.reject("Rex, Sr.", ["2.jpg"])
        library.label("Fido", ["1.jpg"])
        library.export(XMP)
    paths = read_label_paths(export_fixture)
    assert (paths[0], paths[1]) == (["Animals|Rex - Sr."], ["Fido"])
    assert "Animals|Rex - Sr." not in paths.get(2, ())


def test_deleting_same_name_under_other_parent_keeps_recorded_label(export_fixture, open_computer):
    with open_computer("second") as library:
        library.labels.create("Sailing")
        library.labels.delete("Sailing")
    with open_computer("first") as library:
        library.labels.create("Trips")
        library.labels.create("Sailing", "Trips")
        library.label("Sailing", ["6.jpg", "7.jpg"])
        library.export(XMP)
    with open_computer("second") as library:
        library.export(XMP)
    assert read_label_paths(export_fixture)[11] == ["Trips|Sailing (Trips)"]  # A restore qualifies a reserved name.


def test_hidden_tags_are_not_written(export_fixture):
    hierarchy = format_bag("lr:hierarchicalSubject", "Health|Clinic")
    export_fixture.write_photo("a.jpg", xmp=build_xmp("sea", "clinic", elements=hierarchy))
    export_fixture.write_photo("b.jpg", "sea", "clinic")
    with Library(export_fixture.root) as library:
        library.tags.hide(["a.jpg", "b.jpg"], "clinic")
        library.label("Dog", ["a.jpg", "b.jpg"])
        library.export(ExportOptions("xmp", topics=True, accepted_tags=True))
    generated, updated = ((export_fixture.root / name).read_text().lower() for name in ("a.jpg.xmp", "b.jpg.xmp"))
    assert ">sea<" in generated
    assert "clinic" not in generated
    assert updated.count("clinic") == 1  # The item that the user's sidecar already had.
