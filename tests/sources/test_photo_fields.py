"""People, locations, exposure, the fields that a sidecar overrides, and the isolation of malformed fields."""

import struct

import pytest
from PIL import Image, ImageOps

from organizer.imaging.decode import decode_image
from organizer.model.photos import Exposure, Person, StatedLocation
from tests.sources.file_builders import (
    create_exif,
    create_image,
    format_bag,
    format_keyword_xmp,
    format_xmp,
    insert_iptc,
    scan_single_photo,
)

RECTANGLE = (0.1, 0.2, 0.4, 0.2)
MWG_REGIONS = """<rs:Regions rdf:parseType="Resource"><rs:RegionList><rdf:Bag>
<rdf:li><rdf:Description rs:Name="Ada" rs:Type="Face">
<rs:Area area:x="0.3" area:y="0.3" area:w="0.4" area:h="0.2"/></rdf:Description></rdf:li>
<rdf:li rs:Name="Centre" rs:Type="Focus"/><rdf:li rs:Type="Face"/><rdf:li rs:Name="_UNKNOWN_" rs:Type="Face"/>
</rdf:Bag></rs:RegionList></rs:Regions>"""
MICROSOFT_REGIONS = """<MP:RegionInfo rdf:parseType="Resource"><MP:Regions><rdf:Bag>
<rdf:li MP:PersonDisplayName="Ada" MP:Rectangle="0.1, 0.2, 0.4, 0.2"/></rdf:Bag></MP:Regions></MP:RegionInfo>"""
IPTC_REGIONS = f"""<ext:ImageRegion><rdf:Bag><rdf:li rdf:parseType="Resource">{format_bag("ext:PersonInImage", "Ada")}
<ext:RegionBoundary ext:rbX="0.1" ext:rbY="0.2" ext:rbW="0.4" ext:rbH="0.2"/></rdf:li></rdf:Bag></ext:ImageRegion>"""


@pytest.mark.parametrize("is_embedded", [True, False])
@pytest.mark.parametrize("regions", [MWG_REGIONS, MICROSOFT_REGIONS, IPTC_REGIONS], ids=["MWG", "Microsoft", "IPTC"])
def test_people_are_read_with_rectangles(tmp_path, regions, is_embedded):
    packet = format_xmp(format_bag("dc:subject", "sea"), format_bag("ext:PersonInImage", "Bo", "Ada"), regions)
    files = {"a.jpg": create_image(xmp=packet.encode())} if is_embedded else {"a.jpg": ..., "a.xmp": packet}
    photo = scan_single_photo(tmp_path, files)
    assert (photo.people, photo.keywords) == ((Person("Ada", RECTANGLE), Person("Bo")), ("sea", "Ada", "Bo"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_rectangle_refers_to_upright_image(tmp_path, orientation):
    image = Image.new("L", (20, 10))
    image.paste(255, (2, 2, 10, 4))
    image.getexif()[0x112] = orientation
    upright = ImageOps.exif_transpose(image)
    jpeg = create_image(exif=create_exif({0x112: orientation}), xmp=format_xmp(MWG_REGIONS).encode())
    left, top, width, height = scan_single_photo(tmp_path, {"a.jpg": jpeg}).people[0].rectangle
    box = [side * edge for side, edge in zip(upright.size * 2, (left, top, left + width, top + height), strict=True)]
    assert box == pytest.approx(upright.getbbox())


@pytest.mark.parametrize("kind", ["IIM", "Core", "Extension"])
def test_location_fields_are_read(tmp_path, kind):
    core = 'photoshop:Country="Italia" photoshop:State="Lazio" photoshop:City="Roma" core:Location="Monti"'
    item = '<rdf:li ext:CountryName="Italia" ext:ProvinceState="Lazio" ext:City="Roma" ext:Sublocation="Monti"/>'
    jpeg = {
        "IIM": insert_iptc(create_image(), [(101, b"Italia"), (95, b"Lazio"), (90, b"Roma"), (92, b"Monti")]),
        "Core": create_image(xmp=format_xmp(attributes=core).encode()),
        "Extension": create_image(
            xmp=format_xmp(f"<ext:LocationShown><rdf:Bag>{item}</rdf:Bag></ext:LocationShown>").encode()
        ),
    }[kind]
    photo = scan_single_photo(tmp_path, {"a.jpg": jpeg})
    assert (photo.location, photo.keywords) == (StatedLocation("Italia", "Lazio", "Roma", "Monti"), ())


@pytest.mark.parametrize(
    ("exif", "attributes"),
    [
        ({0x829A: 1 / 256, 0x829D: 4.0, 0x8827: 200, 0x920A: 50.0, 0xA434: "50mm F1.8"}, ""),
        ({0x9201: 8.0, 0x9202: 4.0, 0x8827: 200}, 'exif:FocalLength="500/10" aux:Lens="50mm F1.8" exif:FNumber="0/0"'),
    ],
)
def test_exposure_and_lens_are_read(tmp_path, exif, attributes):
    jpeg = create_image(exif=create_exif({}, exif), xmp=format_xmp(attributes=attributes).encode())
    photo = scan_single_photo(tmp_path, {"a.jpg": jpeg})
    assert (photo.exposure, photo.lens) == (pytest.approx(Exposure(1 / 256, 4, 200, 50)), "50mm F1.8")


@pytest.mark.parametrize("caption", ["夏の海、".encode("shift_jis"), "Gérard à la plage: Å".encode("mac_roman")])
def test_undecodable_caption_loses_only_itself(tmp_path, caption):
    exif = create_exif({0x10E: "x" * len(caption), 0x4746: 4}).replace(b"x" * len(caption), caption)
    packet = format_xmp(attributes='dc:source="?" photoshop:City="Roma"').encode().replace(b"?", caption)
    jpeg = insert_iptc(create_image(exif=exif, xmp=packet), [(120, caption), (25, caption), (25, b"sea")])
    photo = scan_single_photo(tmp_path, {"a.jpg": jpeg})
    assert (photo.stars, photo.keywords, photo.description, photo.location.town) == (4, ("sea",), None, "Roma")


def test_truncated_exif_value_loses_only_itself(tmp_path):
    exif = create_exif({0x4746: 4}, {0x829D: 4.0})
    assert exif.endswith(struct.pack(">d", 4))
    assert scan_single_photo(tmp_path, {"a.jpg": create_image(exif=exif[:-3])}).stars == 4


def test_malformed_acdsee_categories_lose_only_themselves(tmp_path):
    packet = format_xmp(format_bag("dc:subject", "sea"), "<acdsee:categories>&lt;Categories>&amp;</acdsee:categories>")
    assert scan_single_photo(tmp_path, {"a.jpg": ..., "a.xmp": packet}).keywords == ("sea",)


@pytest.mark.parametrize("trailer", [b"\x81\xff", b"</rdf:RDF></x:xmpmeta><?xpacket end='w'?>"])
def test_bytes_after_xmp_trailer_are_ignored(tmp_path, trailer):
    packet = f"{format_keyword_xmp('Köln')}<?xpacket end='w'?>".encode() + trailer
    assert scan_single_photo(tmp_path, {"a.jpg": create_image(xmp=packet)}).keywords == ("Köln",)


@pytest.mark.parametrize("kind", ["AVIF", "HEIF"])
def test_generic_major_brand_is_decoded(tmp_path, kind):
    data = create_image(kind)
    path = tmp_path / "a.avif"
    assert scan_single_photo(tmp_path, {path.name: data[:8] + b"mif1" + data[12:]}).size == (32, 24)
    assert decode_image(path).full_size == (32, 24)


@pytest.mark.parametrize(
    ("sidecar", "keywords", "paths"),
    [
        (format_keyword_xmp("cat"), ("cat",), ("Pets|cat",)),
        (format_xmp(format_bag("lr:hierarchicalSubject", "Animals|cat")), (), ("Animals|cat",)),
        (format_keyword_xmp(), (), ()),
        (format_xmp(attributes='xmp:Rating="3"'), ("cat", "sofa"), ("Pets|cat", "Home|sofa")),
    ],
    ids=["flat", "hierarchical", "empty", "absent"],
)
def test_sidecar_keyword_list_replaces_embedded_keywords(tmp_path, sidecar, keywords, paths):
    hierarchy = format_bag("lr:hierarchicalSubject", "Pets|cat", "Home|sofa")
    jpeg = create_image(xmp=format_xmp(format_bag("dc:subject", "cat", "sofa"), hierarchy).encode())
    photo = scan_single_photo(tmp_path, {"a.jpg": jpeg, "a.jpg.xmp": sidecar})
    assert (photo.keywords, photo.hierarchical) == (keywords, paths)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ((), {"cat", "sofa", "flat", "windows", "Smith, John"}),
        (("darktable|format|jpg",), {"cat", "sofa", "flat", "windows", "Smith, John"}),
        (("darktable|format|jpg", "Pets|cat", "Smith", "John"), {"cat", "flat", "windows", "Smith, John"}),
    ],
    ids=["empty", "internal tags", "deleted keyword"],
)
def test_darktable_sidecar_removes_only_keywords_that_user_deleted(tmp_path, paths, expected):
    subject = format_bag("dc:subject", "cat", "sofa", "flat", "Smith, John")
    packet = format_xmp(subject, format_bag("lr:hierarchicalSubject", "Pets|cat", "sofa", "Smith, John"))
    jpeg = create_image(xmp=packet.encode(), exif=create_exif({0x9C9E: "sofa;windows\0".encode("utf-16-le")}))
    levels = [level for path in paths for level in path.split("|")]
    lists = format_bag("dc:subject", *levels), format_bag("lr:hierarchicalSubject", *paths)
    files = {"a.jpg": jpeg, "a.jpg.xmp": format_xmp(*lists, attributes='darktable:xmp_version="5"')}
    assert set(scan_single_photo(tmp_path, files).keywords) == expected.union(levels)


def test_sidecar_people_replace_embedded_people(tmp_path):
    jpeg = create_image(xmp=format_xmp(MWG_REGIONS, format_bag("ext:PersonInImage", "Bo")).encode())
    files = {"a.jpg": jpeg, "a.xmp": format_xmp(format_bag("ext:PersonInImage", "Ada"))}
    assert scan_single_photo(tmp_path, files).people == (Person("Ada", RECTANGLE),)


def test_raw_sidecar_does_not_override_jpeg(tmp_path):
    sidecar = format_xmp(format_bag("dc:subject", "raw"), attributes='tiff:Orientation="6"')
    files = {"a.jpg": create_image(xmp=format_keyword_xmp("jpeg").encode()), "a.nef": ..., "a.xmp": sidecar}
    photo = scan_single_photo(tmp_path, files)
    assert (photo.keywords, photo.orientation) == (("raw", "jpeg"), 1)


@pytest.mark.parametrize(("embedded", "stated"), [(1, 6), (6, 1), (6, 6), (8, 3), (5, 6), (2, 7)])
def test_sidecar_orientation_replaces_embedded_orientation(tmp_path, embedded, stated):
    files = {
        "a.png": create_image("PNG", exif=create_exif({0x112: embedded})),
        "a.xmp": format_xmp(attributes=f'tiff:Orientation="{stated}"'),
        "expected": create_image("PNG", exif=create_exif({0x112: stated})),
    }
    photo = scan_single_photo(tmp_path, files)
    actual, expected = decode_image(tmp_path / "a.png", None, photo.orientation), decode_image(tmp_path / "expected")
    assert (actual, photo.size) == (expected, expected.full_size)
