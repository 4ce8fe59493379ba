"""The metadata that a generated sidecar repeats."""

import pytest
from lxml import etree

from tests.sources.file_builders import (
    create_exif,
    create_image,
    format_bag,
    format_keyword_xmp,
    format_xmp,
    insert_iptc,
    write_files,
)

LAYOUT = {"*Dog": ["*a.jpg"]}
TITLES = '<rdf:Alt><rdf:li xml:lang="x-default">Sea</rdf:li><rdf:li xml:lang="de">Meer</rdf:li></rdf:Alt>'
PACKET = format_xmp(
    f"<dc:title>{TITLES}</dc:title><dc:description>a &lt; b</dc:description><dc:rights>CC0</dc:rights>",
    format_bag("dc:creator", "Ada", "Bo"),
    format_bag("dc:publisher", "Press"),
    format_bag("darktable:colorlabels", "0", "2"),
    attributes='xmp:Rating="4" xmp:Label="Red" acdsee:notes="Reprint"',
).encode()


def read_texts(export_fixture, name):
    root = etree.parse(export_fixture.root / "a.jpg.xmp")
    return [text for element in root.iter(f"{{*}}{name}") for text in map(str.strip, element.itertext()) if text]


def edit_sidecar(export_fixture, old, new):
    path = export_fixture.root / "a.jpg.xmp"
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"a.jpg": create_image(xmp=PACKET)},
            {"Rating": ["4"], "Label": ["Red"], "colorlabels": ["0", "2"], "title": ["Sea", "Meer"]}
            | {"description": ["a < b"], "creator": ["Ada", "Bo"], "rights": ["CC0"], "publisher": ["Press"]}
            | {"notes": ["Reprint"]},
        ),
        (
            {"a.jpg": create_image(exif=create_exif({0x4746: 3, 0x10E: "Low tide", 0x13B: "Ada", 0x8298: "CC0"}))},
            {"Rating": ["3"], "description": ["Low tide"], "creator": ["Ada"], "rights": ["CC0"]},
        ),
        (
            {"a.jpg": insert_iptc(create_image(), [(5, b"Sea"), (120, b"Low tide"), (80, b"Ada"), (116, b"CC0")])},
            {"title": ["Sea"], "description": ["Low tide"], "creator": ["Ada"], "rights": ["CC0"]},
        ),
        (
            {"a.jpg": create_image(xmp=PACKET), "a.png": ..., "a.xmp": format_xmp(attributes='xmp:Rating="-1"')},
            {"Rating": ["-1"], "Label": ["Red"]},
        ),
    ],
    ids=["XMP", "EXIF", "IPTC", "shared sidecar"],
)
def test_new_sidecar_repeats_overridden_fields(export_fixture, files, expected):
    write_files(export_fixture.root, files)
    before = export_fixture.scan_photos()["a.jpg"]
    export_fixture.run_export("xmp", LAYOUT)
    assert {name: read_texts(export_fixture, name) for name in expected} == expected
    assert export_fixture.scan_photos()["a.jpg"]._replace(placed_under=(), sidecars=before.sidecars) == before
    assert not export_fixture.plan_export("xmp", LAYOUT).steps
    export_fixture.run_export("xmp", LAYOUT, remove=True)
    assert {path.name for path in export_fixture.root.iterdir()} == set(files)


def test_repeated_field_after_photo_edit_is_ignored_and_refreshed(export_fixture):
    export_fixture.write_photo("a.jpg", xmp=PACKET)
    export_fixture.run_export("xmp", LAYOUT)
    export_fixture.write_photo("a.jpg", xmp=PACKET.replace(b'Rating="4"', b'Rating="2"'))
    assert export_fixture.scan_photos()["a.jpg"].stars == 2
    export_fixture.run_export("xmp", LAYOUT)
    assert read_texts(export_fixture, "Rating") == ["2"]


def test_repeated_field_after_sidecar_edit_keeps_user_value(export_fixture):
    export_fixture.write_photo("a.jpg", xmp=PACKET)
    export_fixture.run_export("xmp", LAYOUT)
    edit_sidecar(export_fixture, b">4<", b">1<")
    edit_sidecar(export_fixture, b'<xmp:Label xmlns:xmp="http://ns.adobe.com/xap/1.0/">Red</xmp:Label>', b"")
    for remove in (False, True):
        export_fixture.run_export("xmp", {"*Cat": ["*a.jpg"]}, remove=remove)
        assert [read_texts(export_fixture, name) for name in ("Rating", "Label", "rights")] == [["1"], [], ["CC0"]]


def test_existing_sidecar_gets_no_repeated_fields(export_fixture):
    write_files(export_fixture.root, {"a.jpg": create_image(xmp=PACKET), "a.jpg.xmp": format_keyword_xmp("sea")})
    export_fixture.run_export("xmp", LAYOUT)
    assert (read_texts(export_fixture, "subject"), read_texts(export_fixture, "Rating")) == (["sea", "Dog"], [])
