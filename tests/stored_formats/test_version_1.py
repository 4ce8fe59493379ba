"""Everything that release 23dce11 stored must open without loss."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from organizer import Library
from organizer.export.plan import ExportOptions
from organizer.storage.stores import Stores, list_recent_directories

CITY_LABEL = "Zürich, 東京"
EXPECTED_PLACEMENTS = {
    "dog_0.jpg": ("Pets", "Dog"),
    "dog_1.jpg": ("Pets", "Dog"),
    "dog_2.jpg": ("Pets", "Dog"),
    "city_0.jpg": (CITY_LABEL,),
}


@pytest.fixture
def library(root_directory, stored_decisions):
    with Library(root_directory) as library:
        library.scan()
        yield library


@pytest.fixture
def unlabeled_library(root_directory):
    """Open the library on a computer with no decisions, and without the sidecars that record placements."""
    for sidecar in root_directory.glob("*.xmp"):
        sidecar.unlink()
    with Library(root_directory) as library:
        yield library


def read_feedback(library: Library):
    """Return the feedback in the layout of `expected.json`."""
    feedback = Stores(library.folder).feedback.read()
    rules = feedback.tag_rules
    rows = {
        "labels": [(label.id, label.name, label.parent) for label in feedback.labels.values()],
        "placements": feedback.placements.items(),
        "adopted": feedback.adopted.items(),
        "rejections": feedback.rejections,
        "ignored": rules.ignored,
        "kept": rules.kept,
        "merged": rules.merged.items(),
        "added": rules.added.items(),
        "hidden": rules.hidden.items(),
        "adjustments": [(item.id, item.sample, item.size, item.steps, item.parts) for item in feedback.adjustments],
    }
    return json.loads(json.dumps({name: sorted(values) for name, values in rows.items()}))


def replace_ids_with_names(feedback):
    """Return `feedback` without generated IDs, which differ between computers."""
    names = {label_id: name for label_id, name, _ in feedback["labels"]}
    return feedback | {
        "labels": {name: names.get(parent) for _, name, parent in feedback["labels"]},
        "adjustments": [fields[1:] for fields in feedback["adjustments"]],
        **{
            table: [(fingerprint, names[label_id]) for fingerprint, label_id in feedback[table]]
            for table in ("placements", "adopted", "rejections")
        },
    }


def get_placements(library: Library):
    tree = library.tree()
    details = {path: library.details(tree, path) for path in tree.table.paths}
    return {
        path: tuple(node.name for node in item.trail if node.kind == "label")
        for path, item in details.items()
        if item.placed
    }


def read_files(directory, pattern):
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in directory.rglob(pattern)}


def test_stored_database_every_table_has_rows(stored_directory):
    with closing(sqlite3.connect(stored_directory / "decisions.sqlite")) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        row_counts = [connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables]
    assert len(row_counts) == 12
    assert all(row_counts)


def test_fingerprints_stored_photos_are_unchanged(library, expected):
    assert {photo.path: photo.fingerprint for photo in library.photos()} == expected["fingerprints"]


def test_fingerprint_sampled_large_file_is_unchanged(stored_directory, tmp_path):
    jpeg = (stored_directory / "photos" / "dog_0.jpg").read_bytes()
    scan_data = random.Random(0).randbytes(600_000).replace(b"\xff", b"\x00")
    (tmp_path / "large").mkdir()
    (tmp_path / "large" / "a.jpg").write_bytes(jpeg[:-2] + scan_data + jpeg[-2:])
    with Library(tmp_path / "large") as library:
        assert [photo.fingerprint for photo in library.photos()] == [-7325037158997013048]


def test_database_opened_keeps_feedback(library, expected):
    assert read_feedback(library) == expected["history"][expected["current_step"]]["feedback"]
    assert get_placements(library) == EXPECTED_PLACEMENTS
    assert {"Empty", "surf, wave", "shell, tide"} <= {node.name for node in library.tree().walk()}
    assert library.take_notices() == []


def test_database_opened_keeps_settings(library, root_directory):
    settings = library.settings
    assert (settings.vigilance, settings.pixels) == (0.25, "off")
    assert (settings.model_folder, settings.excluded) == ("/tmp/model", ("private",))
    assert list_recent_directories() == [root_directory]


def test_history_undo_and_redo_reach_every_stored_state(library, expected):
    history = expected["history"]
    for index in range(expected["current_step"], 0, -1):
        assert history[index]["description"] in library.undo().summary
        assert read_feedback(library) == history[index - 1]["feedback"]
    assert library.undo() is None
    for step in history[1:]:
        assert step["description"] in library.redo().summary
        assert read_feedback(library) == step["feedback"]
    assert library.redo() is None


def test_feedback_file_loaded_restores_all_feedback(unlabeled_library, stored_directory, expected):
    unlabeled_library.load_feedback(stored_directory / "feedback.json")
    expected_feedback = expected["history"][expected["current_step"]]["feedback"]
    assert replace_ids_with_names(read_feedback(unlabeled_library)) == replace_ids_with_names(expected_feedback)


def test_csv_loaded_restores_placements(unlabeled_library, stored_directory):
    unlabeled_library.labels.place_from(stored_directory / "export.csv")
    assert get_placements(unlabeled_library) == EXPECTED_PLACEMENTS


def test_csv_exported_again_is_accepted_as_destination(library, stored_directory):
    outcome = library.export(ExportOptions("csv", stored_directory / "export.csv"))
    assert not outcome.problems
    assert '"dog_0.jpg","Pets > Dog"' in (stored_directory / "export.csv").read_text("utf-8-sig")


def test_directory_manifest_unchanged_tree_recognizes_every_file(library, stored_directory):
    output_directory = stored_directory / "directory_export"
    before = read_files(output_directory, "dog_*")
    assert not library.export(ExportOptions("folders", output_directory), branch="Pets").problems
    assert read_files(output_directory, "dog_*") == before


def test_directory_manifest_renamed_label_moves_stored_files(library, stored_directory):
    output_directory = stored_directory / "directory_export"
    before = read_files(output_directory, "dog_*")
    library.labels.rename("Dog", "Hound")
    assert not library.export(ExportOptions("folders", output_directory), branch="Pets").problems
    assert read_files(output_directory, "dog_*") == {path.replace("Dog", "Hound"): before[path] for path in before}


def test_gallery_manifest_other_branch_removes_stored_images(library, stored_directory):
    output_directory = stored_directory / "gallery_export"
    before = read_files(output_directory, "*.jpg")
    assert not library.export(ExportOptions("html", output_directory), branch=CITY_LABEL).problems
    after = read_files(output_directory, "*.jpg")
    assert (len(before), len(after)) == (8, 10)
    assert not before.keys() & after.keys()


def test_sidecars_without_database_restore_placements(root_directory):
    with Library(root_directory) as library:
        assert get_placements(library) == EXPECTED_PLACEMENTS


def test_sidecars_scanned_exclude_exported_keywords(library, expected):
    assert {photo.path: list(photo.keywords) for photo in library.photos()} == expected["keywords"]


def test_sidecars_keywords_removed_equal_their_backups(library, root_directory):
    untouched = read_files(root_directory, "dog_4.jpg.xmp")
    backups = {name.removesuffix(".bak"): data for name, data in read_files(root_directory, "*.bak").items()}
    assert not library.export(ExportOptions("xmp", remove=True)).problems
    assert read_files(root_directory, "*.xmp") == backups | untouched
