"""Edits of people, dates and towns."""

import shutil
from datetime import timedelta

import pytest

from organizer import Library, OrganizerError
from organizer.export.plan import ExportOptions
from organizer.geo.town_search import complete_town, find_town, format_town
from tests.sample_library import write_photo

PEOPLE_SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
 exif:GPSLatitude="35,0.5211N" exif:GPSLongitude="135,46.0833E">
<e:PersonInImage><rdf:Bag><rdf:li>Anna Berg</rdf:li></rdf:Bag></e:PersonInImage>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
PATHS = ["a.jpg", "b.jpg", "undated.jpg"]


@pytest.fixture
def library(tmp_path):
    root = tmp_path / "photos"
    write_photo(root / "a.jpg", taken="2019-12-31T23:30:00")
    write_photo(root / "b.jpg", ["dog"], taken="2019-07-14T12:00:00", stars=2)
    write_photo(root / "undated.jpg")
    (root / "a.jpg.xmp").write_text(PEOPLE_SIDECAR)
    with Library(root) as library:
        yield library


def get_photos(library):
    return {photo.path: photo for photo in library.photos()}


def edit_every_field(library, path):
    library.rate(4, [path])
    library.flag("pick", [path])
    library.edits.shift_dates("+2h", [path])
    library.edits.set_town("Lisbon", [path])
    library.edits.add_person("Zoë Quill", [path])


def summarize_photo(photo):
    return photo.stars, photo.flag, photo.taken, photo.location and photo.location.town, [p.name for p in photo.people]


EDITED_SUMMARY = (4, "pick", "2019-07-14T14:00:00", "Lisbon", ["Zoë Quill"])


def test_corrections_reach_search_table_and_details_until_undone(library):
    original_photos = get_photos(library)
    assert library.search("person:anna").paths == ["a.jpg"]

    shift_result = library.edits.shift_dates(timedelta(hours=1), PATHS)
    library.edits.set_date("1998", ["undated.jpg"])
    library.edits.set_town("Lisbon", ["a.jpg", "b.jpg"])
    library.edits.add_person("Zoë Quill", ["b.jpg"])
    library.edits.remove_person("anna berg", PATHS)

    assert shift_result.summary == "2 photos shifted by +1h; 1 without a day left unchanged"
    expected_matches = {
        "date:2020": ["a.jpg"],
        "date:1998": ["undated.jpg"],
        "place:Portugal": ["a.jpg", "b.jpg"],
        "place:Kyoto": [],
        "person:zoe": ["b.jpg"],
        "person:anna": [],
        "anna": [],
    }
    assert {query: library.search(query).paths for query in expected_matches} == expected_matches
    tree = library.tree()
    assert str(tree.table.taken[0]) == "2020-01-01T00:30:00"
    assert [[person.name for person in people] for people in tree.table.people] == [[], ["Zoë Quill"], []]
    details = library.details(tree, "a.jpg")
    assert (details.location.names, tuple(details.edits)) == (["Lisbon", "Portugal"], ("date", "town", "people"))
    assert library.edits.complete_person("qui") == ["Zoë Quill"]
    while library.undo():
        pass
    assert get_photos(library) == original_photos
    assert library.search("person:anna place:Kyoto date:2019").paths == ["a.jpg"]


def test_shifts_accumulate_and_revert_restores_file_values(library):
    original_photos = get_photos(library)
    library.edits.shift_dates("-1d", ["b.jpg"])
    library.edits.shift_dates("+1h 30m", ["b.jpg"])
    library.edits.add_person("Zoë", ["b.jpg"])
    assert get_photos(library)["b.jpg"].taken == "2019-07-13T13:30:00"

    assert library.edits.revert("date", PATHS).summary == "Date of 1 photo reverted"
    library.edits.remove_person("Zoë", ["b.jpg"])

    assert get_photos(library) == original_photos
    with pytest.raises(OrganizerError, match="not changed the people"):
        library.edits.revert("people", PATHS)


def test_set_town_keeps_position_that_is_already_in_it(library):
    position = get_photos(library)["a.jpg"].position
    library.edits.set_town("Kyoto", ["a.jpg", "b.jpg"])
    assert [photo.position for photo in library.photos()] == [position, find_town("Kyoto").position, None]


def test_bad_corrections_change_nothing(library):
    edits = library.edits
    for edit, argument, message in [
        (edits.set_date, "2019-02-30", "is not a date"),
        (edits.set_date, "20190714", "is not a date"),
        (edits.set_date, "0019-07-14", "year 19 "),
        (edits.shift_dates, "soon", "is not a shift"),
        (edits.shift_dates, "+99999d", "is not between"),
        (edits.shift_dates, "-999999d", "leaves the calendar"),
        (edits.set_town, "Springfield", "could be .*“Springfield, Illinois, United States”"),
        (edits.set_town, "Lisbbon", "did you mean “Lisbon, Portugal”"),
        (edits.set_town, "Kyoto, France", "did you mean “Kyoto, Japan”"),
        (edits.set_town, " ", "not a known town"),
        (edits.add_person, " ", "cannot be empty"),
        (edits.remove_person, "Nobody", "not named in any"),
        (edits.revert, "title", "field='title'"),
    ]:
        with pytest.raises(OrganizerError, match=message):
            edit(argument, PATHS)
    with pytest.raises(OrganizerError, match=r"missing\.jpg"):
        edits.shift_dates("+1h", ["a.jpg", "missing.jpg"])
    assert library.get_undo_state().undo is None


def test_every_completed_town_name_resolves_to_itself():
    names = [name for prefix in ("Springf", "Washington", "münch", "paris, t") for name in complete_town(prefix, 20)]
    assert {"Paris, Texas, United States", "Munich, Bavaria, Germany"} <= set(names)
    assert [format_town(find_town(name)) for name in names] == names
    assert find_town("paris").location.country == "France"


def test_edits_survive_move_resave_and_feedback_file(library, tmp_path, monkeypatch):
    root = library.folder
    edit_every_field(library, "b.jpg")
    fingerprint = get_photos(library)["b.jpg"].fingerprint
    write_photo(root / "b.jpg", ["dog"], taken="2019-07-14T12:00:00", stars=2, quality=60)
    library.scan()
    shutil.move(root / "b.jpg", root / "moved.jpg")
    library.scan()

    assert get_photos(library)["moved.jpg"].fingerprint != fingerprint
    assert summarize_photo(get_photos(library)["moved.jpg"]) == EDITED_SUMMARY
    library.save_feedback(file := tmp_path / "feedback.json")
    library.undo()
    assert not get_photos(library)["moved.jpg"].people

    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "other computer"))
    with Library(root) as other:
        content = file.read_text("utf-8")
        for valid, invalid in [('"stars": 4', '"stars": 7'), ('"pick"', "null"), ("2019-07-14", "2019-17-14")]:
            (damaged_file := tmp_path / "damaged.json").write_text(content.replace(valid, invalid), "utf-8")
            with pytest.raises(OrganizerError, match="nothing was loaded"):
                other.load_feedback(damaged_file)
        other.load_feedback(file)
        assert summarize_photo(get_photos(other)["moved.jpg"]) == EDITED_SUMMARY


def test_rating_does_not_stop_label_restoration(library, tmp_path, monkeypatch):
    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "other computer"))
    with Library(library.folder) as other:
        other.label("Pets", ["b.jpg"])
        library.rate(5, ["b.jpg"])
        other.export(ExportOptions("xmp"))
    library.scan()
    assert library.details(library.tree(), "b.jpg").placed


def test_csv_has_edits_and_gallery_withholds_names_and_places(library, tmp_path):
    edit_every_field(library, "b.jpg")
    library.edits.set_town("Sydney, Australia", ["undated.jpg"])
    library.edits.remove_person("Anna Berg", ["a.jpg"])

    library.export(ExportOptions("csv", tmp_path / "photos.csv"))
    library.export(ExportOptions("html", tmp_path / "gallery"))

    table = (tmp_path / "photos.csv").read_text("utf-8-sig")
    latitude, longitude = find_town("Lisbon").position
    assert table.startswith("path,folder,label,placed,tags,adopted,stars,flag,date,latitude,longitude,town,region,")
    assert f'"4","pick","2019-07-14 14:00:00","{latitude}","{longitude}","Lisbon","Lisbon","Portugal","Zoë' in table
    gallery = b"".join(path.read_bytes() for path in (tmp_path / "gallery").rglob("*") if path.is_file())
    assert b'"dog"' in gallery
    secrets = ("Quill", "Anna", "Lisbon", "Portugal", "Sydney", str(latitude))
    assert [secret for secret in secrets if secret.encode() in gallery] == []


def test_shift_dates_uses_the_identical_copy_that_has_a_date(tmp_path):
    write_photo(tmp_path / "a.jpg", pixel_seed="a", taken="2019-07-01T12:00:00")
    write_photo(tmp_path / "b.jpg", pixel_seed="a")
    library = Library(tmp_path)
    assert library.edits.shift_dates("+1d", ["a.jpg", "b.jpg"]).summary == "1 photo shifted by +1d"
    assert [photo.taken for photo in library.photos()] == ["2019-07-02T12:00:00"] * 2
