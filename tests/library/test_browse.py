"""The trees by date, place and directory, the list of people, and the recently added photos."""

import json
import shutil

import numpy as np
import pytest

from organizer import Library
from organizer.errors import OrganizerError
from organizer.export.plan import ExportOptions
from organizer.views.recent import list_recent_photos
from tests.sources.file_builders import write_files
from tests.travel_library import create_photo, write_travel_library

EXPECTED_COUNTS = {
    "date": {
        "1987": 1,
        "1987/May 1987": 1,
        "2019/July 2019/14 July, Rome": 5,
        "2019/December 2019/31 December, Kyoto trip": 5,
        "2020/January 2020/1 January, Kyoto trip": 5,
        "2021/March 2021/2 March, Suva": 5,
        "2021/March 2021/20 March, Apia": 5,
        "No date": 3,
    },
    "place": {
        "Fiji/Central/Suva": 5,
        "Italy/Lazio/Rome": 5,
        "Japan/Kyoto": 11,
        "Samoa/Tuamasaga/Apia": 5,
        "Unknown country/Nowhereton": 1,
        "No place": 3,
    },
    "directory": {"DCIM": 5, "DCIM/9": 5, "DCIM/10": 5, "Kyoto trip": 10, "Top level": 5},
}


@pytest.fixture
def library(tmp_path):
    with Library(write_travel_library(tmp_path / "photos")) as library:
        yield library


def count_direct_photos(tree):
    return {"/".join(node.name for node in path): len(path[-1].rows) for path in tree.trails() if len(path[-1].rows)}


def test_tree_by_grouping_has_each_photo_once_under_true_names(library):
    library.label("Food", ["DCIM/10/0.jpg"])
    for by, expected in EXPECTED_COUNTS.items():
        tree = library.tree(by=by)
        assert list(count_direct_photos(tree).items()) == list(expected.items())
        assert sorted(path for node in tree.walk() for path in node.photos) == list(tree.table.paths)
        assert len({node.id for node in tree.walk()}) == len(list(tree.walk()))
        assert {node["kind"] for node in json.loads(json.dumps(tree.as_json()))["folders"]} == {"topic", "unsorted"}
    assert count_direct_photos(library.tree(by="place", among=library.search("pizza"))) == {"Italy/Lazio/Rome": 5}
    with pytest.raises(OrganizerError, match="by='year' is not one of topic, date, place, directory"):
        library.tree(by="year")


def test_tree_by_grouping_empty_library_has_no_nodes(tmp_path):
    with Library(tmp_path) as library:
        assert [library.tree(by=by).folders for by in EXPECTED_COUNTS] == [()] * 3
        assert library.browse.list_people() == ()


def test_export_grouped_tree_uses_its_names_and_refuses_xmp(library, tmp_path):
    dates = library.tree(by="date")
    library.export(ExportOptions("folders", tmp_path / "out"), dates)
    assert len(list((tmp_path / "out/2019/July 2019/14 July, Rome").glob("*.jpg"))) == 5
    gallery = ExportOptions("html", tmp_path / "gallery")
    date_names = library.preview_export(gallery, dates).publication.folder_names
    assert "2019 › July 2019" in date_names
    assert not [name for name in date_names if "Rome" in name or "Kyoto" in name]
    assert "Japan" in library.preview_export(gallery, library.tree(by="place")).publication.folder_names
    with pytest.raises(OrganizerError, match="tree by date"):
        library.export(ExportOptions("xmp"), dates)


def test_list_people_merges_spellings_and_edits_and_selects_largest_face(library):
    library.edits.add_person("Ben", ["bare.jpg"])
    ana, ben = library.browse.list_people()
    assert (ana.name, ana.photos) == ("Ana", ["DCIM/0.jpg", "Kyoto trip/0.jpg", "Kyoto trip/1.jpg"])
    assert ana.face.path == "Kyoto trip/1.jpg"
    assert ana.face.rectangle == pytest.approx((0.6, 0.35, 0.3, 0.3))
    assert (ben.name, ben.photos, ben.face) == ("Ben", ["bare.jpg"], None)


def test_list_recently_added_has_only_new_photos_of_last_scans(library):
    assert library.browse.list_recently_added().paths == []
    (library.folder / "DCIM/9").rename(library.folder / "Fiji")
    shutil.copy(library.folder / "DCIM/0.jpg", library.folder / "copy.jpg")
    for name in ("a.jpg", "b.jpg", "c.jpg", "bare.jpg"):
        (library.folder / name).write_bytes(create_photo(f"new {name}"))
    library.scan()
    photos = library.browse.list_recently_added()
    assert photos.paths == ["a.jpg", "b.jpg", "c.jpg"]
    photos.table.added[photos.rows] = np.array(["2020-01-10", "2019-12-01", "2020-01-20"], "datetime64[s]")
    assert list_recent_photos(photos.table).paths == ["c.jpg", "a.jpg"]


def test_tree_by_directory_has_added_directories_at_top(library, tmp_path):
    write_files(tmp_path, {"Archive/a.jpg": ..., "Archive/1999/b.jpg": ..., "card/DCIM/c.jpg": ...})
    library.directories.add(tmp_path / "Archive")
    library.directories.add(card := tmp_path / "card/DCIM")
    library.scan()
    added_counts = {"Archive": 1, "Archive/1999": 1, card.resolve().as_posix(): 1}
    assert count_direct_photos(library.tree(by="directory")) == EXPECTED_COUNTS["directory"] | added_counts
