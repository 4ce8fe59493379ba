from xml.sax.saxutils import escape

import pytest

from organizer.sources.limits import MAX_SIDECAR_BYTES, MAX_TAGS
from tests.sources.file_builders import (
    create_image,
    format_bag,
    format_keyword_xmp,
    format_xmp,
    scan_files,
    scan_single_photo,
)

ACDSEE = '<Categories><Category Assigned="0">Places<Category Assigned="1">Italy</Category></Category></Categories>'
MWG_KEYWORDS = """<kw:Keywords rdf:parseType="Resource"><kw:Hierarchy><rdf:Bag><rdf:li>
<rdf:Description kw:Keyword="Places"><kw:Children><rdf:Bag>
<rdf:li kw:Keyword="Italy"/><rdf:li kw:Keyword="Spain" kw:Applied="False"/>
</rdf:Bag></kw:Children></rdf:Description></rdf:li></rdf:Bag></kw:Hierarchy></kw:Keywords>"""


@pytest.fixture
def read_photo(tmp_path):
    return lambda sidecar: scan_single_photo(tmp_path, {"a.jpg": ..., "a.jpg.xmp": sidecar})


@pytest.mark.parametrize(
    "dialect",
    [
        format_bag("lr:hierarchicalSubject", "Places|Italy"),
        format_bag("lr:HierarchicalSubject", " Places | Italy |"),
        format_bag("digiKam:TagsList", "Places/Italy"),
        format_bag("ms:LastKeywordXMP", "Places/Italy"),
        format_bag("mediapro:CatalogSets", "Places|Italy"),
        f"<acdsee:categories>{escape(ACDSEE)}</acdsee:categories>",
        MWG_KEYWORDS,
    ],
)
def test_hierarchy_in_any_dialect_gives_same_path(read_photo, dialect):
    photo = read_photo(format_xmp(format_bag("dc:subject", "Paris, France"), dialect))
    assert (photo.keywords, photo.hierarchical) == (("Paris, France",), ("Places|Italy",))


def test_tags_list_with_slash_in_keyword_keeps_one_level(read_photo):
    photo = read_photo(
        format_xmp(format_bag("dc:subject", "AC/DC"), format_bag("digiKam:TagsList", "Music/AC/DC", "AC/DC"))
    )
    assert (photo.keywords, photo.hierarchical) == (("AC/DC",), ("Music|AC/DC", "AC/DC"))


def test_property_with_any_prefix_matches_by_namespace(read_photo):
    assert read_photo(format_keyword_xmp("sea").replace("dc:", "odd:").replace("xmlns:dc", "xmlns:odd")).keywords == (
        "sea",
    )
    assert read_photo(format_keyword_xmp("sea").replace("purl.org", "example.org")).keywords == ()


def test_subject_inside_structure_is_ignored(read_photo):
    ingredient = f"<xmp:Pantry><rdf:Description>{format_bag('dc:subject', 'other')}</rdf:Description></xmp:Pantry>"
    assert read_photo(format_xmp(ingredient, format_bag("dc:subject", "sea"))).keywords == ("sea",)


def test_sidecar_with_text_date_and_gps_fills_photo_fields(read_photo):
    languages = '<rdf:Alt><rdf:li xml:lang="de">Meer</rdf:li><rdf:li xml:lang="{}">Sea</rdf:li></rdf:Alt>'
    photo = read_photo(
        format_xmp(
            f"<dc:title>{languages.format('x-default')}</dc:title>",
            f"<dc:description>{languages.format('en')}</dc:description>",
            attributes='exif:DateTimeOriginal="2007:09:11 13:53:33.180" xmp:CreateDate="2020-01-01" '
            'exif:GPSLatitude="41,15.0S" exif:GPSLongitude="2,30,36E"',
        )
    )
    assert (photo.title, photo.description, photo.taken) == ("Sea", "Meer", "2007-09-11T13:53:33")
    assert photo.position == (-41.25, 2.51)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<xmp:Rating>4</xmp:Rating><xmp:Label>Red</xmp:Label>", (4, None, "red")),
        ("<xmp:Rating>-1</xmp:Rating>", (0, "reject", None)),
        (
            "<xmpDM:pick>1</xmpDM:pick><xmp:Label>Rot</xmp:Label><photoshop:LabelColor>red</photoshop:LabelColor>",
            (0, "pick", "red"),
        ),
        ("<digiKam:PickLabel>1</digiKam:PickLabel><digiKam:ColorLabel>4</digiKam:ColorLabel>", (0, "reject", "green")),
        ("<digiKam:PickLabel>0</digiKam:PickLabel><digiKam:ColorLabel>0</digiKam:ColorLabel>", (0, None, None)),
        (format_bag("darktable:colorlabels", "3"), (0, None, "blue")),
        ("<xmp:Rating>many</xmp:Rating>", (0, None, None)),
    ],
)
def test_rating_flag_and_color_in_any_dialect_are_read_photo(read_photo, body, expected):
    photo = read_photo(format_xmp(body))
    assert (photo.stars, photo.flag, photo.colour_label) == expected


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('xmp:Rating="-1" xmpDM:pick="1"', ("reject", None)),
        ('xmpDM:pick="-1"', ("reject", None)),
        ('xmpDM:good="False"', ("reject", None)),
        ('digiKam:PickLabel="1" xmpDM:good="True"', ("reject", None)),
        ('acdsee:rating="-1" xmp:Rating="3"', ("reject", None)),
        ('xmp:Label="Rejected"', ("reject", None)),
        ('xmp:Label="Trash"', (None, "trashed")),
        ('xmlns:pm="http://ns.camerabits.com/photomechanic/1.0/" pm:ColorClass="8"', (None, "trashed")),
        ('xmp:Label="Private"', (None, "hidden")),
        ('xmlns:other="urn:other/" other:IsArchived="True"', (None, "archived")),
        ('xmlns:other="urn:other/" other:Hidden="False" xmp:Label="Family"', (None, None)),
    ],
)
@pytest.mark.parametrize("is_embedded", [False, True])
def test_reject_and_hidden_marks_in_any_dialect_are_read(tmp_path, attributes, expected, is_embedded):
    packet = format_xmp(attributes=attributes).encode()
    photo = scan_single_photo(
        tmp_path, {"a.jpg": create_image(xmp=packet)} if is_embedded else {"a.jpg": ..., "a.xmp": packet}
    )
    assert (photo.flag, photo.hidden_reason) == expected


def test_exported_keywords_split_by_darktable_are_ignored(read_photo):
    photo = read_photo(
        format_xmp(
            format_bag("dc:subject", "Topics", "sea", "sky"),
            format_bag("lr:hierarchicalSubject", "Topics|sea"),
            format_bag("own:AddedKeywords", "Topics", "sea, beach"),
            format_bag("own:AddedPaths", "Topics|sea, beach"),
        )
    )
    assert (photo.keywords, photo.hierarchical) == (("sky",), ())


def test_zero_rating_in_sidecar_overrides_embedded_rating(tmp_path):
    rated = create_image(xmp=format_xmp("<xmp:Rating>5</xmp:Rating>").encode())
    assert scan_single_photo(tmp_path, {"a.jpg": rated, "a.xmp": format_xmp("<xmp:Rating>0</xmp:Rating>")}).stars == 0


def test_person_names_without_keywords_or_from_osxphotos_become_keywords(read_photo):
    people = format_bag("ext:PersonInImage", "Ada")
    assert read_photo(format_xmp(people)).keywords == ("Ada",)
    assert read_photo(
        "<!-- Created with osxphotos -->" + format_xmp(format_bag("dc:subject", "sea"), people)
    ).keywords == (
        "sea",
        "Ada",
    )


def test_keywords_added_by_export_are_ignored(read_photo):
    photo = read_photo(
        format_xmp(
            format_bag("dc:subject", "sea", "Rex"),
            format_bag("lr:hierarchicalSubject", "Places|Italy", "Pets|Rex"),
            format_bag("digiKam:TagsList", "Pets/Rex"),
            format_bag("own:AddedKeywords", "Rex"),
            format_bag("own:AddedPaths", "Pets|Rex"),
            format_bag("own:Placement", "Pets", "Rex"),
        )
    )
    assert (photo.keywords, photo.hierarchical, photo.placed_under) == (("sea",), ("Places|Italy",), ("Pets", "Rex"))
    assert photo.origins == (("XMP sidecar", ("sea", "Italy")),)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_sidecar_in_any_encoding_with_padding_is_read_photo(read_photo, encoding):
    text = f'\n<?xml version="1.0" encoding="UTF-8"?>\n{format_keyword_xmp("Köln", "œuvre")}trailing words\0'
    assert read_photo(text.replace("\n", "\r\n").encode(encoding)).keywords == ("Köln", "œuvre")


def test_keywords_in_nfc_and_nfd_are_merged(read_photo):
    assert read_photo(format_keyword_xmp("e\u0301te\u0301", "été")).keywords == ("été",)


INVALID_SIDECARS = {
    "is empty": lambda: "",
    "truncated or malformed on line 4": lambda: format_keyword_xmp("sea")[:-60],
    "no XML": lambda: "sea, sky",
    "not XMP": lambda: "<html></html>",
    "DTD": lambda: '<!DOCTYPE x [<!ENTITY a "sea">]>' + format_keyword_xmp("x").replace(">x<", ">&a;<"),
    "nested more than": lambda: format_xmp("<a>" * 300 + "</a>" * 300),
    "the limit is 5,000": lambda: format_keyword_xmp(*map(str, range(MAX_TAGS + 1))),
    "longer than the limit": lambda: format_keyword_xmp("x" * 2000),
    "larger than the limit": lambda: bytes(MAX_SIDECAR_BYTES + 1),
}


@pytest.mark.parametrize("reason", INVALID_SIDECARS)
def test_scan_with_invalid_sidecar_reports_problem_and_keeps_photo(tmp_path, reason):
    result = scan_files(tmp_path, {"a.jpg": ..., "a.xmp": INVALID_SIDECARS[reason](), "a.txt": "sky"})
    assert result.keywords == {"a.jpg": ("sky",)}
    assert reason in result.problems["a.xmp"]


def test_max_tags_repeated_in_every_dialect_are_accepted(read_photo):
    tags = [f"tag{number}" for number in range(MAX_TAGS)]
    photo = read_photo(
        format_xmp(*(format_bag(name, *tags) for name in ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList")))
    )
    assert photo.keywords == photo.hierarchical == tuple(tags)
