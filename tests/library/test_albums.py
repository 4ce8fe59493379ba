import json
import random
import shutil

import pytest

from organizer import Library, OrganizerError
from organizer.export.plan import ExportOptions
from organizer.feedback import album_edits
from organizer.model.feedback import Feedback
from organizer.sources.tables import read_table
from tests.sample_library import get_photo_paths, write_photo

A, B, C, D = get_photo_paths("dog", range(4))


def get_albums(library):
    return {album.name: album.photos for album in library.albums.list_all()}


def write_takeout_photo(root, name, albums, day=1):
    for directory in ("Photos from 2019", *albums):
        write_photo(root / directory / name, taken=f"2019-07-{day:02}T12:00:00")
    for album in albums:
        (root / album / "metadata.json").write_text(json.dumps({"title": album}))
    return f"Photos from 2019/{name}"


def test_album_edits_keep_order_and_each_is_one_undo_step(library, sample_library):
    albums, tree = library.albums, library.tree().as_json()
    steps = [
        (lambda: albums.add("Print", [C, A]), {"Print": [C, A]}),
        (lambda: albums.add("PRINT ", [D, A, B]), {"Print": [C, A, D, B]}),
        (lambda: albums.create("<b>'\"%", [A]), {"<b>'\"%": [A], "Print": [C, A, D, B]}),
        (lambda: albums.delete("<b>'\"%"), {"Print": [C, A, D, B]}),
        (lambda: albums.move("Print", [B, D], before=A), {"Print": [C, B, D, A]}),
        (lambda: albums.move("Print", [C]), {"Print": [B, D, A, C]}),
        (lambda: albums.rename("print", "Wall"), {"Wall": [B, D, A, C]}),
        (lambda: albums.remove("Wall", [A, B, C, D]), {"Wall": []}),
    ]
    for edit, expected in steps:
        edit()
        assert get_albums(library) == expected
    assert not library.is_tree_outdated()
    assert library.tree().as_json() == tree
    for _, expected in reversed(steps):
        assert get_albums(library) == expected
        library.undo()
    assert get_albums(library) == {}
    library.redo()
    assert get_albums(Library(sample_library)) == steps[0][1]


def test_invalid_input_raises_and_changes_nothing(library):
    albums, searches = library.albums, library.searches
    searches.save("Dogs", "dog")
    searches.save("Sea", "beach")
    albums.create("Other")
    albums.add("Print", [A])
    undo_state = library.get_undo_state()
    for function, arguments, message in [
        (albums.remove, ("Nope", [A]), "no album “Nope”"),
        (albums.delete, ("Prin",), "no album “Prin”"),
        (albums.add, (" ", [A]), "cannot be empty"),
        (albums.add, ("New", [A, "missing.jpg"]), "missing.jpg is not a photo"),
        (albums.create, ("print",), "already an album “Print”"),
        (albums.rename, ("Print", "OTHER"), "already an album “Other”"),
        (albums.remove, ("Print", [A, B]), f"{B} is not in the album"),
        (albums.move, ("Print", [A], B), f"{B} is not in the album"),
        (library.search, ("album:Nope",), "no album “Nope”"),
        (searches.save, ("dogs", "cat"), "already a saved search “Dogs”"),
        (searches.rename, ("Sea", "dogs"), "already a saved search “Dogs”"),
        (searches.save, ("New", "stars:9"), "from 0 to 5"),
        (searches.set_query, ("Dogs", " "), "no search term"),
        (searches.save, ("New", "album:"), "no search term"),
        (searches.delete, ("Nope",), "no saved search “Nope”"),
    ]:
        with pytest.raises(OrganizerError, match=message):
            function(*arguments)
    assert albums.add("Print", [A]).summary == "0 photos added to “Print”; 1 already in it"
    assert (get_albums(library), library.get_undo_state()) == ({"Other": [], "Print": [A]}, undo_state)


def test_album_query_keeps_album_order_and_saved_search_stays_live(library):
    library.albums.add("C", [C, A, B])
    library.albums.add("C++", [D])
    library.searches.save("Odd", "(album:(c OR c++) OR album:c++) -puppy")
    assert library.search("album:c").paths == [C, A, B]
    assert library.search('album:"C++"').paths == [D]
    assert sorted(library.searches.get_photos("odd").paths) == [B, D]
    library.albums.remove("C", [B])
    library.albums.rename("C++", 'A "new" name')
    library.searches.rename("Odd", "Rest")
    assert library.searches.get_photos("Rest").paths == library.search('album:"a ne').paths == [D]
    library.searches.delete("Rest")
    assert library.searches.list_all() == []


def test_export_query_omits_copies_of_excluded_album_and_needs_a_term(tmp_path):
    for name in "abc":
        write_photo(tmp_path / f"photos/{name}.jpg", pixel_seed=name.replace("b", "a"))
    library, options = Library(tmp_path / "photos"), ExportOptions("csv", tmp_path / "photos.csv")
    library.albums.add("Private", ["b.jpg"])
    for query in ("", "album:", "()"):
        with pytest.raises(OrganizerError, match="no search term"):
            library.export(options, query=query)
    library.export(options, query="-album:Private")
    assert [row["path"] for row in read_table(options.destination, ["path"])] == ["c.jpg"]


def test_move_photos_in_any_sequence_matches_list():
    rng, expected = random.Random(0), list(range(6))
    feedback, album = album_edits.add_photos(Feedback(), "Album", "root", expected)
    for step in range(400):
        # The first moves all go into one gap, until the positions are renumbered.
        before, *moved = (expected[1], expected[-1]) if step < 200 else rng.sample(expected, 3)
        before = None if step > 200 and step % 3 else before
        expected = [item for item in expected if item not in moved]
        index = len(expected) if before is None else expected.index(before)
        expected[index:index] = moved
        feedback = album_edits.move_photos(feedback, album, moved, before)
        positions = feedback.album_positions[album.id]
        assert sorted(range(6), key=positions.__getitem__) == expected


def test_album_survives_moves_and_resaves_and_leaves_label_undecided(tmp_path):
    for name in "abc":
        write_photo(tmp_path / f"old/{name}.jpg", pixel_seed=name)
    with Library(tmp_path / "old") as library:
        library.albums.add("Print", ["c.jpg", "a.jpg", "b.jpg"])
        library.albums.create("Empty")
        fingerprints = {photo.fingerprint for photo in library.photos()}
        assert library._stores.feedback.filter_undecided(fingerprints) == fingerprints
        write_photo(tmp_path / "old/a.jpg", pixel_seed="a", quality=50)
        library.scan()
    root = (tmp_path / "old").rename(tmp_path / "new")
    (root / "c.jpg").rename(root / "d.jpg")
    shutil.copy(root / "b.jpg", root / "e.jpg")
    assert get_albums(Library(root)) == {"Empty": [], "Print": ["d.jpg", "a.jpg", "b.jpg"]}


def test_libraries_show_and_delete_only_their_own_albums(tmp_path):
    for name in ("home/a.jpg", "work/b.jpg"):
        write_photo(tmp_path / name)
    home, work = Library(tmp_path / "home"), Library(tmp_path / "work")
    home.albums.create("Empty")
    home.albums.add("Print", ["a.jpg"])
    assert get_albums(work) == {}
    work.albums.add("print", ["b.jpg"])
    with pytest.raises(OrganizerError, match="Another library"):
        work.albums.rename("Print", "Empty")
    home.albums.delete("Print")
    assert (get_albums(home), get_albums(work)) == ({"Empty": []}, {"Print": ["b.jpg"]})


def test_imported_album_edits_outlast_rescan_and_feedback_file(tmp_path, monkeypatch):
    root, file = tmp_path / "Takeout", tmp_path / "feedback.json"
    a, b, c = (write_takeout_photo(root, f"{n}.jpg", ["Rome", "Lake", "Old"], 9 - i) for i, n in enumerate("abc"))
    library = Library(root)
    assert get_albums(library) == {name: [c, b, a] for name in ("Lake", "Old", "Rome")}
    node_ids = [album.id for album in library.albums.list_all()]
    library.albums.remove("Rome", [b])
    library.albums.move("Rome", [c])
    library.albums.rename("Lake", "Como")
    assert [album.id for album in library.albums.list_all()] == node_ids
    library.albums.delete("Old")
    library.searches.save("Recent", "2019")
    d = write_takeout_photo(root, "d.jpg", ["Rome", "Lake", "Old"])
    library.scan()
    expected = {"Como": [c, b, a, d], "Rome": [a, c, d]}
    assert get_albums(library) == expected
    library.save_feedback(file)
    library.export(ExportOptions("csv", tmp_path / "photos.csv"))
    rows = read_table(tmp_path / "photos.csv", ["albums"])
    assert {row["path"]: row["albums"] for row in rows} == dict.fromkeys((a, c, d), "Como; Rome") | {b: "Como"}
    e = write_takeout_photo(tmp_path / "Other", "e.jpg", ["Lake", "Old"])
    assert get_albums(Library(tmp_path / "Other")) == {"Lake": [e], "Old": [e]}

    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "other-computer"))
    library = Library(root)
    library.albums.move("Rome", [d])
    library.load_feedback(file)
    assert (get_albums(library), library.searches.find("Recent").query) == (expected, "2019")
    library.albums.add("Rome", [b])
    assert get_albums(library)["Rome"] == [a, c, d, b]
    library.albums.remove("Como", [d])
    assert get_albums(library)["Como"] == [c, b, a]
    library.albums.delete("Como")
    assert list(get_albums(library)) == ["Rome"]
    library.save_feedback(file)
    assert "is kept as" in library.take_notices()[0]
