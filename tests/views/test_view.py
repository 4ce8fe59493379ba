import numpy as np
import pytest

from organizer import Library
from organizer.model.photos import PhotoSet
from organizer.model.tree import Folder
from organizer.search.parser import list_completions
from organizer.views.view import Collection, PhotoGroup, ViewSpec
from organizer.views.view_builder import build_view
from tests.sample_library import get_photo_paths


def test_build_view_new_tree_keeps_photo_order(library):
    before = build_view(library.tree(0), ViewSpec())
    library.label("Pets", get_photo_paths("dog", [7, 9]))
    after = build_view(library.tree(1), ViewSpec(), before)
    assert after.photos.paths == before.photos.paths != build_view(after.unfiltered_tree, ViewSpec()).photos.paths


def test_build_view_collection_drops_deleted_photos(mutable_sample_library):
    library = Library(mutable_sample_library)
    tree = library.tree()
    photos = PhotoSet(tree.table, np.arange(5, dtype=np.int32))
    spec = ViewSpec(Collection("Copies", photos, [PhotoGroup("first", 2), PhotoGroup("second", 3)]))
    before = build_view(tree, spec)
    for path in photos.paths[:3]:
        (mutable_sample_library / path).unlink()
    library.scan()
    after = build_view(library.tree(), spec, before)
    assert (after.photos.paths, after.groups) == (photos.paths[3:], [("second", 2)])
    assert after.new_positions.tolist() == [-1, -1, -1, 0, 1]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("dog -ne", ['dog -"New York"', "dog -nest"]),
        ('tag:"new y', ['tag:"New York"']),
        ("label:ou", ['label:"Our dog"']),
        ("label:", ['label:"Our dog"']),
        ("camera:ne", []),
        ("ne ", []),
        ("", []),
    ],
)
def test_list_completions_partial_query_completes_last_word(query, expected):
    def complete_tag(prefix):
        return [tag for tag in ("New York", "nest") if tag.lower().startswith(prefix)]

    assert list_completions(query, complete_tag, {"label": lambda: ["Our dog"]}) == expected


def test_build_view_section_node_of_earlier_table_keeps_its_order(mutable_sample_library):
    library = Library(mutable_sample_library)
    table = library.tree().table
    album = Folder("album-1", "To print", "album", {}, np.int32([30, 2, 11]), (), table)
    (mutable_sample_library / table.paths[2]).unlink()
    library.scan()
    tree = library.tree()
    assert build_view(tree, ViewSpec(album), None, {"albums": (album,)}).photos.paths == album.photos[::2]
    assert len(build_view(tree, ViewSpec(album), None, {"albums": ()}).photos) == len(tree.table)
