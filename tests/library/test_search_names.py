"""Search for places, people and file names, and for text with diacritics."""

import pytest
from PIL import ExifTags, Image

from organizer import Library
from tests.image_builders import make_drawing
from tests.sample_library import write_photo

ROME, MUNICH, MIAMI_BEACH = (41.89, 12.492), (48.137, 11.575), (25.79, -80.13)
TITLES_BY_QUERY = {
    "lodz": "Łódź",
    "TROMSO": "Tromsø",
    "diyarbakir": "Diyarbakır",
    "istanbul": "İSTANBUL",
    "ΑΘΗΝΑ": "Αθήνα",
    "елка": "Ёлка",
    "da nang": "Đà Nẵng",
    "thingvellir": "Þingvellir",
    "hawaii": "Hawaiʻi",
    "שלום": "שָׁלוֹם",
    "احمد": "أَحْمَد",
    "Orléans": "Orleans",
    "काम": "काम",
    "कम": "कम",
    "パン": "パン",
    "バン": "バン",
}
NAMES_SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" photoshop:City="München"
 xmlns:core="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/" core:Location="Hofgarten"
 xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">
<ext:PersonInImage><rdf:Bag><rdf:li>Søren Holm</rdf:li></rdf:Bag></ext:PersonInImage>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def save_with_position(image, path, position):
    latitude, longitude = position
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo).update(
        {1: "N", 2: (latitude, 0.0, 0.0), 3: "E" if longitude > 0 else "W", 4: (abs(longitude), 0.0, 0.0)}
    )
    image.save(path, exif=exif)


@pytest.fixture
def travel_directory(tmp_path):
    photos = [("moon", ROME), ("rainbow", ROME), ("moon", MUNICH), ("traffic light", MIAMI_BEACH)]
    for index, (drawing, position) in enumerate(photos):
        save_with_position(make_drawing(drawing).crop((index, 0, 224, 224)), tmp_path / f"IMG_700{index}.jpg", position)
    return tmp_path


def search_counters(library, query):
    return sorted(int(path[-5]) for path in library.search(query).paths)


def test_search_position_matches_every_level_in_english_and_local_language(travel_directory):
    write_photo(travel_directory / "IMG_7009.jpg", title="A postcard from Munich")
    expected = {
        **{query: [2] for query in ("Germany", "deutschland", "Bayern", "munchen", "place:Munich", "place:Bav")},
        "Munich": [2, 9],
        "Italy Lazio Roma": [0, 1],
        "IMG -place:Italy": [2, 3, 9],
        "beach": [],
        "place:beach": [3],
        "Miami Beach": [3],
    }
    with Library(travel_directory) as library:
        assert {query: search_counters(library, query) for query in expected} == expected
        assert library.details(library.tree(), "IMG_7002.jpg").location.names == ["Munich", "Bavaria", "Germany"]


@pytest.mark.usefixtures("embedding_model")
def test_search_with_model_matches_names_only_in_metadata(travel_directory):
    expected = {
        "moon": [0, 2],
        "moon Rome": [0],
        "the moon in Germany": [2],
        "Rome": [0, 1],
        "IMG_7002": [2],
        "IMG_7005": [],
    }
    with Library(travel_directory, pixels="model") as library:
        assert {query: search_counters(library, query) for query in expected} == expected


def test_search_ignores_case_and_diacritics_in_every_field(tmp_path):
    for index, title in enumerate(TITLES_BY_QUERY.values()):
        write_photo(tmp_path / f"{index}.jpg", title=title)
    write_photo(tmp_path / "Øresund" / "a.jpg", ["Bål"])
    expected = {query: [f"{index}.jpg"] for index, query in enumerate(TITLES_BY_QUERY)}
    expected |= {query: ["Øresund/a.jpg"] for query in ("oresund", "tag:bal", "label:malzenstwo")}
    with Library(tmp_path) as library:
        library.label("Małżeństwo", ["Øresund/a.jpg"])
        assert {query: library.search(query).paths for query in expected} == expected


def test_search_location_fields_and_people_match_their_own_query_fields(tmp_path):
    write_photo(tmp_path / "IMG_7000.jpg", title="A letter from Søren about Germany")
    write_photo(tmp_path / "IMG_7001.jpg")
    (tmp_path / "IMG_7001.jpg.xmp").write_text(NAMES_SIDECAR, encoding="utf-8")
    expected = {
        **{query: [1] for query in ("Munich", "Bavaria", "place:Germany", "place:hofgarten", "person:soren")},
        'person:"Søren Holm"': [1],
        "soren": [0, 1],
        "soren -person:Holm": [0],
        "person:Germany": [],
    }
    with Library(tmp_path) as library:
        assert {query: search_counters(library, query) for query in expected} == expected
        places = [place and place.names for _, place in library.locate_photos()]
    assert places == [None, ["Hofgarten", "München", "Bavaria", "Germany"]]
