"""Stars and flags as an overlay over the files' values."""

import pytest

from organizer import Library, OrganizerError
from tests.sample_library import get_photo_path

FIVE_STARS, UNRATED = get_photo_path("dog", 5), get_photo_path("dog", 0)


def get_rating(table, path):
    return int(table.stars[row := table.find_row(path)]), int(table.flags[row])


def test_rating_overrides_file_without_new_index_or_tree(library):
    tree, index = library.tree(), library.pipeline.loaded_index

    results = [library.rate(0, [FIVE_STARS]), library.rate(3, [UNRATED]), library.flag("reject", [UNRATED])]

    assert [get_rating(tree.table, path) for path in (FIVE_STARS, UNRATED)] == [(0, 0), (3, -1)]
    assert UNRATED in library.search("stars:3").paths
    assert FIVE_STARS not in library.search("stars:3").paths
    assert [(p.stars, p.flag) for p in library.photos() if p.path == UNRATED] == [(3, "reject")]
    results += [library.undo() for _ in range(3)]
    assert [get_rating(tree.table, path) for path in (FIVE_STARS, UNRATED)] == [(5, 0), (0, 0)]
    assert not any(result.affects_tree for result in results)
    assert library.pipeline.loaded_index is index
    assert not library.is_tree_outdated()
    library.redo()
    with Library(library.folder) as reopened:
        assert get_rating(reopened.tree().table, FIVE_STARS) == (0, 0)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda library: library.rate(7, [UNRATED]), "stars=7"),
        (lambda library: library.rate(2.5, [UNRATED]), "stars=2.5"),
        (lambda library: library.flag("maybe", [UNRATED]), "flag='maybe'"),
        (lambda library: library.rate(2, [UNRATED, "missing.jpg"]), "missing.jpg"),
        (lambda library: library.rate(2, []), "at least one"),
    ],
)
def test_bad_rating_changes_nothing(library, edit, message):
    with pytest.raises(OrganizerError, match=message):
        edit(library)
    assert library.get_undo_state().undo is None
