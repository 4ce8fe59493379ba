"""Updates of a fitted index: which rows they read, when they give way to a refit, and what they leave unchanged."""

import os
import shutil

import numpy as np
import pytest

from organizer import Library
from organizer.indexing import builder
from organizer.jobs import Job
from organizer.library.executors import BACKGROUND_EXECUTOR, INLINE_EXECUTOR, Stage
from organizer.library.pipeline import StageEvent
from organizer.search import text_indexing
from organizer.storage.stores import Stores
from tests.sample_library import SUBJECTS, get_photo_path, get_photo_paths, write_photo

DOG, BEACH, CITY = (get_photo_path(subject, 5) for subject in ("dog", "beach", "city"))


class WorkLog:
    """Counts the photos that indexing reads, the fits, and the documents that search adds."""

    def __init__(self, monkeypatch):
        self._counts = dict.fromkeys(("rows", "fits", "texts"), 0)
        self._count_calls(monkeypatch, builder, "fit_topics", "fits")
        self._count_calls(monkeypatch, text_indexing, "_extract_texts", "texts")
        self._count_calls(monkeypatch, builder, "read_rows", "rows", lambda _photos, count, *_: count)

    def take_counts(self):
        counts, self._counts = self._counts, dict.fromkeys(self._counts, 0)
        return {name: count for name, count in counts.items() if count}

    def _count_calls(self, monkeypatch, module, function_name, counter, get_count=lambda *_: 1):
        function = getattr(module, function_name)

        def call_function(*arguments):
            self._counts[counter] += get_count(*arguments)
            return function(*arguments)

        monkeypatch.setattr(module, function_name, call_function)


@pytest.fixture
def fitted_library(mutable_sample_library, monkeypatch):
    """Yield an indexed library that is treated as large enough for updates."""
    monkeypatch.setattr(builder, "MIN_UPDATED_PHOTO_COUNT", 1)
    with Library(mutable_sample_library) as library:
        library.search("dog")
        yield library


@pytest.fixture
def work_log(fitted_library, monkeypatch):
    return WorkLog(monkeypatch)


def get_node_paths(library, vigilance=1):
    """Map each photo's path to the names of its node and that node's ancestors."""
    node_paths, queue = {}, [((node.name,), node) for node in library.tree(vigilance).folders]
    for names, node in queue:
        node_paths |= {node.table.paths[row]: names for row in node.rows}
        queue += [((*names, child.name), child) for child in node.folders]
    return node_paths


def add_photos(library, keywords, count):
    paths = [f"new/{keywords[0]}{number}.jpg" for number in range(count)]
    for path in paths:
        write_photo(library.folder / path, keywords)
    library.scan()
    return paths


def assert_same_rows(data, expected):
    for name, column in vars(expected.table).items():
        np.testing.assert_array_equal(getattr(data.table, name), column, err_msg=name)
    assert list(map(data.get_place, range(len(data.table)))) == list(map(expected.get_place, range(len(data.table))))
    assert data.keywords.list_usages() == expected.keywords.list_usages()
    assert data.tags.names == expected.tags.names
    assert (data.tags.matrix != expected.tags.matrix).nnz == 0


def test_changed_files_recompute_only_their_rows_and_refit_equals_cold_build(fitted_library, work_log):
    library, root = fitted_library, fitted_library.folder
    library.label("Seaside", get_photo_paths("beach", range(3)))
    before, dog_paths = get_node_paths(library), set(library.search("tag:dog").paths)
    assert DOG in dog_paths
    write_photo(root / "2019/a/IMG_2.jpg", SUBJECTS["beach"][0], title="Old harbor", taken="2021-05-01T10:00:00")
    write_photo(root / DOG, SUBJECTS["flower"][0])
    (root / CITY).unlink()

    with Library(root) as reopened:  # It shares only the caches on disk.
        after = get_node_paths(reopened)
        assert reopened.search("harbor").paths == ["2019/a/IMG_2.jpg"]
        assert sorted(reopened.search("tag:dog").paths) == sorted(dog_paths - {DOG})
        assert work_log.take_counts() == {"rows": 2, "texts": 2}
        assert after["2019/a/IMG_2.jpg"] == ("Seaside",)
        assert after[DOG][0] == before[get_photo_path("flower", 5)][0]
        assert {path for path in before if before[path] != after.get(path)} == {DOG, CITY}

        updated_data = reopened.pipeline.loaded_index.data
        assert reopened.refresh(refit=True)
        assert work_log.take_counts() == {"rows": len(after), "fits": 1}
        assert_same_rows(updated_data, reopened.pipeline.loaded_index.data)
        refitted = get_node_paths(reopened)
    shutil.rmtree(Stores(root).cache_directory)
    with Library(root) as rebuilt:
        assert get_node_paths(rebuilt) == refitted


def test_photo_edits_recompute_only_their_rows_and_undo_restores_tree(fitted_library, work_log):
    library, before = fitted_library, get_node_paths(fitted_library)
    edits = [
        lambda: library.tags.add([DOG], "Rex"),
        lambda: library.tags.hide([DOG], "dog"),
        lambda: library.edits.set_date("1999-03-04", [DOG]),
        lambda: library.edits.set_town("Lisbon", [DOG]),
        lambda: library.edits.add_person("Anna Lee", [DOG]),
        lambda: library.tags.add([DOG], "tulip"),
    ]
    trees = []
    for edit in edits:
        trees.append(get_node_paths(library))
        edit()
        library.search("dog")
        assert work_log.take_counts() == {"rows": 1, "texts": 1}
    assert library.search("rex 1999 place:lisbon person:anna").paths == [DOG]
    assert get_node_paths(library) | {DOG: before[DOG]} == before
    for expected in reversed(trees):
        library.undo()
        assert get_node_paths(library) == expected
    assert library.search("rex").paths == []
    assert "fits" not in work_log.take_counts()


def test_touched_file_and_tag_edit_of_other_library_rebuild_nothing(fitted_library, work_log, tmp_path):
    with Library(write_photo(tmp_path / "other" / "other.jpg").parent) as other_library:
        other_library.tags.add(["other.jpg"], "dog")
    work_log.take_counts()
    os.utime(fitted_library.folder / DOG, (1e9, 1e9))
    assert fitted_library.scan().read == 1
    assert not fitted_library.refresh()
    assert work_log.take_counts() == {}


def test_ignored_tag_renames_topics_without_reading_photos(fitted_library, work_log):
    before = get_node_paths(fitted_library)
    fitted_library.tags.ignore("rose")
    after = get_node_paths(fitted_library)
    assert work_log.take_counts() == {}
    assert ["rose" in str(list(paths.values())).lower() for paths in (before, after)] == [True, False]
    assert all(after[path] == before[path] for path in get_photo_paths("dog"))
    fitted_library.undo()
    assert get_node_paths(fitted_library) == before


def test_ignored_frequent_tags_refit_without_reading_photos(fitted_library, work_log):
    fitted_library.tags.ignore("dog", "beach")
    node_paths = get_node_paths(fitted_library)
    assert work_log.take_counts() == {"fits": 1}
    shutil.rmtree(Stores(fitted_library.folder).cache_directory)
    with Library(fitted_library.folder) as rebuilt:
        assert get_node_paths(rebuilt) == node_paths


@pytest.mark.parametrize(
    ("keywords", "count", "fit_count"), [(("dog", "pet"), 4, 0), (("dog", "pet"), 6, 1), (("airplane",), 4, 1)]
)
def test_many_photos_or_new_subject_cause_refit(fitted_library, work_log, keywords, count, fit_count):
    paths = add_photos(fitted_library, keywords, count)
    assert "Unsorted" not in get_node_paths(fitted_library)[paths[0]]
    assert work_log.take_counts().get("fits", 0) == fit_count


def test_background_library_publishes_update_before_refit(fitted_library, work_log, monkeypatch):
    executor = BACKGROUND_EXECUTOR._replace(run=INLINE_EXECUTOR.run, prepare_kernels=INLINE_EXECUTOR.prepare_kernels)
    monkeypatch.setattr("organizer.library.library.BACKGROUND_EXECUTOR", executor)
    with Library(fitted_library.folder, background=True) as library:
        paths, events = add_photos(library, ("airplane",), 4), []
        library.pipeline.listener = lambda *event: events.append(event)
        library.pipeline.run_stage(Stage.INDEX, Job())
        assert events == [(StageEvent.UPDATED, Stage.INDEX), (StageEvent.REQUESTED, Stage.INDEX)]
        assert get_node_paths(library)[paths[0]] == ("Unsorted",)
        assert work_log.take_counts() == {"rows": 4}
        library.pipeline.run_stage(Stage.INDEX, Job())
        assert events[2:] == [(StageEvent.UPDATED, Stage.INDEX)]
        assert get_node_paths(library)[paths[0]] != ("Unsorted",)


def test_added_time_is_unset_for_first_scan_and_survives_move(fitted_library):
    (fitted_library.folder / BEACH).rename(fitted_library.folder / "moved.jpg")
    paths = add_photos(fitted_library, ("dog",), 1)
    table = fitted_library.tree().table
    assert [table.paths[row] for row in np.flatnonzero(~np.isnat(table.added))] == paths


@pytest.mark.parametrize("pixels", ["off", "classic"])
def test_untagged_library_is_updated_and_refitted_when_replaced(tmp_path, monkeypatch, pixels):
    monkeypatch.setattr(builder, "MIN_UPDATED_PHOTO_COUNT", 1)
    for number in range(24):
        write_photo(tmp_path / f"{number}.jpg", color=("red", "blue")[number % 2])
    with Library(tmp_path, pixels=pixels) as library:
        before, work_log = get_node_paths(library), WorkLog(monkeypatch)
        write_photo(tmp_path / "new.jpg", color="red")
        library.scan()
        after = get_node_paths(library)
        assert after.pop("new.jpg")[0] == before["0.jpg"][0]
        assert (after, work_log.take_counts()) == (before, {"rows": 1})
        for path in tmp_path.glob("*.jpg"):
            path.unlink()
        write_photo(tmp_path / "last.jpg")
        library.scan()
        assert list(get_node_paths(library)) == ["last.jpg"]
