"""Ratings, dates, towns and people in XMP sidecars."""

import json
import shutil
import subprocess

import pytest

from organizer import Library
from organizer.export.plan import ExportOptions
from tests.sample_library import write_photo

SIDECAR = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
   xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
   xmlns:core="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/" xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
   xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"
   xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#"
   xmp:Rating='-1' crs:Exposure2012="+0.35" exif:GPSLatitude="48,51.5N" exif:GPSLongitude="2,17.6E"
   core:Location="Bar &amp; Grill">
   <exif:DateTimeOriginal>2019-07-14T12:00:00.25+02:00</exif:DateTimeOriginal>
   <photoshop:City>Paris</photoshop:City>
   <dc:subject>
    <rdf:Bag>
     <rdf:li>tower</rdf:li>
     <rdf:li>Anna</rdf:li>
    </rdf:Bag>
   </dc:subject>
   <mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>
    <rdf:li><rdf:Description mwg-rs:Type="Face"><mwg-rs:Area stArea:x="0.2" stArea:y="0.2" stArea:w="0.1"
     stArea:h="0.1"/></rdf:Description></rdf:li>
    <rdf:li><rdf:Description mwg-rs:Name="Anna" mwg-rs:Type="Face"><mwg-rs:Area stArea:x="0.5" stArea:y="0.5"
     stArea:w="0.2" stArea:h="0.2"/></rdf:Description></rdf:li>
    <rdf:li><rdf:Description mwg-rs:Name="Ben" mwg-rs:Type="Face"><mwg-rs:Area stArea:x="0.8" stArea:y="0.5"
     stArea:w="0.2" stArea:h="0.2"/></rdf:Description></rdf:li>
   </rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""
PATHS = ["bare.jpg", "rich.jpg"]
XMP = ExportOptions("xmp")
NAME = 'Zoë <"Z"> & Co'

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")


@pytest.fixture
def library(tmp_path):
    for path in PATHS:
        write_photo(tmp_path / "photos" / path, taken="2019-07-14T12:00:00")
    (tmp_path / "photos" / "rich.jpg.xmp").write_bytes(SIDECAR)
    with Library(tmp_path / "photos") as library:
        yield library


def export_edits(library):
    library.rate(3, PATHS)
    library.flag("pick", ["rich.jpg"])
    library.flag("reject", ["bare.jpg"])
    library.edits.shift_dates("-1h", PATHS)
    library.edits.set_town("Santiago, Chile", PATHS)
    library.edits.add_person(NAME, PATHS)
    library.edits.remove_person("Anna", PATHS)
    expected_photos = read_meaning(library)
    assert not library.export(XMP).problems
    return expected_photos


def undo_all(library):
    while library.undo():
        pass


def read_meaning(library):
    library.scan()
    return [photo._replace(sidecars=(), exported_edits=(), origins=()) for photo in library.photos()]


def run_exiftool(*arguments):
    return subprocess.run(["exiftool", *arguments], capture_output=True, check=True).stdout


def test_export_scan_undo_and_export_restore_sidecars(library, tmp_path, monkeypatch):
    original_photos = read_meaning(library)
    edited_photos = export_edits(library)

    assert read_meaning(library) == edited_photos
    assert library.preview_export(XMP).total == 0
    monkeypatch.setenv("ORGANIZER_HOME", str(tmp_path / "other computer"))
    with Library(library.folder) as other:
        assert read_meaning(other) == edited_photos
        assert other.preview_export(XMP).total == 0
    undo_all(library)
    assert [photo.people[::-1] for photo in read_meaning(library)] == [photo.people for photo in original_photos]
    assert [p._replace(people=(), keywords=set(p.keywords)) for p in read_meaning(library)] == [
        p._replace(people=(), keywords=set(p.keywords)) for p in original_photos
    ]
    assert not library.export(XMP).problems
    assert {path.name: path.read_bytes() for path in library.folder.glob("*.xmp*")} == {
        "rich.jpg.xmp": SIDECAR,
        "rich.jpg.xmp.bak": SIDECAR,
    }


def test_values_in_notation_of_darktable_are_still_restored(library):
    export_edits(library)
    sidecar = library.folder / "rich.jpg.xmp"
    content = sidecar.read_bytes().replace(
        b"Original>2019-07-14T11:00:00.25+02:00", b"Original>2019:07:14 11:00:00.250"
    )
    assert b"2019:07" in content
    sidecar.write_bytes(content.replace(b'Latitude="33,27.420000S"', b'Latitude="33,27.42S"'))
    undo_all(library)
    assert not library.export(XMP).problems
    assert sidecar.read_bytes() == SIDECAR


def test_damaged_record_is_ignored(library):
    export_edits(library)
    undo_all(library)
    sidecar = library.folder / "rich.jpg.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b'"changes": {"xmp', b'"changes": {"bad'))
    assert read_meaning(library)[1].stars == 3
    assert not library.export(XMP).problems


@needs_exiftool
def test_exiftool_reads_edits_and_its_own_changes_are_kept(library):
    export_edits(library)
    sidecars = [library.folder / f"{path}.xmp" for path in PATHS]

    bare, rich = json.loads(run_exiftool("-json", "-n", *sidecars))

    assert [(s["Rating"], s["Pick"], s["Good"], s["PickLabel"]) for s in (bare, rich)] == [
        (-1, -1, False, 1),
        (3, 1, True, 3),
    ]
    assert bare["DateTimeOriginal"] == bare["DateCreated"] == "2019:07:14 11:00:00"
    assert rich["DateTimeOriginal"] == "2019:07:14 11:00:00.25+02:00"
    for fields in (bare, rich):
        assert (fields["GPSLatitude"], fields["GPSLongitude"]) == pytest.approx((-33.46, -70.65), abs=0.01)
        assert (fields["City"], fields["Country"]) == ("Santiago", "Chile")
        assert f"People|{NAME}" in fields["HierarchicalSubject"]
    assert (bare["PersonInImage"], rich["PersonInImage"]) == (NAME, ["Ben", NAME])
    assert (rich["RegionName"], rich["Subject"]) == (["", "Ben"], ["tower", "People", NAME])
    assert rich["Exposure2012"] == "+0.35"

    run_exiftool("-overwrite_original", "-Rating=5", sidecars[1])
    undo_all(library)
    assert not library.export(XMP).problems

    photo = read_meaning(library)[1]
    assert (photo.stars, photo.taken, photo.location.district) == (5, "2019-07-14T12:00:00", "Bar & Grill")
    assert [(name, rectangle[0]) for name, rectangle in photo.people] == [("Anna", 0.4), ("Ben", 0.7)]
