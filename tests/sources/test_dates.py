import pytest
from PIL import PngImagePlugin

from organizer.model.dates import PhotoDate
from organizer.sources.date_parsers import parse_english_date
from organizer.sources.path_dates import parse_directory_date, parse_file_name_date
from tests.sources.file_builders import create_exif, create_image, format_xmp, insert_iptc, scan_single_photo

ORIGINAL, DIGITIZED = {0x9003: "2019:07:14 18:02:11"}, {0x9004: "2020:02:02 10:00:00"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2019", "2019"),
        ("2019:00:00 00:00:00", "2019"),
        ("2019-07", "2019-07"),
        ("2019-07-14", "2019-07-14"),
        ("2019:07:14 61:02:11", "2019-07-14"),
        ("2019-07-14T18:02-07:00", "2019-07-14T18:02-07:00"),
        ("2019-07-14T18:02:11.250+0530", "2019-07-14T18:02:11.250+05:30"),
        ("2019-07-14T18:02:11Z", "2019-07-14T18:02:11Z"),
        ("2019-07-14T18:02:11+99:00", "2019-07-14T18:02:11"),
        ("2016:05:04 24:15:00", "2016-05-04T00:15:00"),
        ("2016-05-04T24:00:00", "2016-05-05T00:00:00"),
        ("2001/ 1/27  1:42PM", "2001-01-27T13:42"),
        ("April 2002", "2002-04"),
        ("SUN JUL  7 18:02:11 2019\n", "2019-07-07T18:02:11"),
        ("Sun, 14 Jul 2019 18:02:11 +0200", "2019-07-14T18:02:11+02:00"),
        ("Saturday June 4,2022 12:11 AM GMT", "2022-06-04T00:11Z"),
        ("0000:00:00 00:00:00", None),
        ("2019-02-30", None),
        ("9999-12-31T24:00", None),
    ],
)
def test_parse_date_keeps_precision_and_zone(text, expected):
    assert parse_english_date(text) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("IMG-20210314-WA0003", "2021-03-14"),
        ("WhatsApp Image 2021-03-14 at 8.15.30 PM (1)", "2021-03-14T20:15:30"),
        ("signal-2021-03-14-201530", "2021-03-14T20:15:30"),
        ("signal-2021-03-14-20-15-30-123", "2021-03-14T20:15:30"),
        ("photo_2021-03-14_20-15-30", "2021-03-14T20:15:30"),
        ("photo_7@14-03-2021_20-15-30", "2021-03-14T20:15:30"),
        ("Screenshot 2021-03-14 at 8.15.30\u202fPM", "2021-03-14T20:15:30"),
        ("Captura de pantalla 2021-03-14 a las 20.15.30", "2021-03-14T20:15:30"),
        ("Captura de pantalla 2021-03-14 a la(s) 8.15.30 p. m.", "2021-03-14T20:15:30"),
        ("截屏2021-03-14 下午8.15.30", "2021-03-14T20:15:30"),
        ("스크린샷 2021-03-14 오전 12.15.30", "2021-03-14T00:15:30"),
        ("20210314_201530123_iOS", "2021-03-14T20:15:30.123Z"),
        ("Screenshot_20210314-201530_Browser", "2021-03-14T20:15:30"),
        ("vlcsnap-2021-03-14-20h15m30s123", "2021-03-14T20:15:30"),
        ("IMG20210314201530", "2021-03-14T20:15:30"),
        ("PXL_20210314_201530123.MP", "2021-03-14T20:15:30.123Z"),
        ("FB_IMG_1615752930000", "2021-03-14T20:15:30Z"),
        ("WP_20210314_001", "2021-03-14"),
        ("20210314_1234", "2021-03-14"),
        *((name, None) for name in ("IMG_2019", "2019031412", "ab20210314cd", "20211399", "20990101", "1920x1080")),
    ],
)
def test_parse_file_name_date(name, expected):
    assert parse_file_name_date(f"2001-01-01/{name}.jpg") == expected


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("Photos from 2019/", "2019"),
        ("2019/07/", "2019-07"),
        ("2019/07 July/14/", "2019-07-14"),
        ("2019/July/", "2019-07"),
        ("2019/07/14/edits/", "2019-07-14"),
        ("2019/07-14 Rome/", "2019-07-14"),
        ("Backup 2021/2019-07-14 Rome/", "2019-07-14"),
        ("2019-07 Rome/Best of 2019/", "2019-07"),
        ("20190714/", "2019-07-14"),
        ("Rom 14.7.2019/", "2019-07-14"),
        ("Rome, July 14, 2019/", "2019-07-14"),
        ("2019/01 Skiing/", "2019"),
        ("Rome 2019/1/", "2019"),
        *((prefix, None) for prefix in ("", "2015-2019/", "1920x1080/", "Cyberpunk 2077/", "DCIM/100CANON/")),
    ],
)
def test_parse_directory_date(prefix, expected):
    assert parse_directory_date(prefix) == expected


@pytest.mark.parametrize(
    ("exif", "sidecar", "expected"),
    [
        (ORIGINAL | DIGITIZED, 'xmp:CreateDate="2024-06-29T00:17:20"', ("2019-07-14T18:02:11", "EXIF")),
        (ORIGINAL, 'exif:DateTimeOriginal="2019-07-14T21:02:11"', ("2019-07-14T21:02:11", "XMP sidecar")),
        (ORIGINAL, 'photoshop:DateCreated="1974"', ("1974", "XMP sidecar")),
        (ORIGINAL, 'photoshop:DateCreated="2019"', ("2019-07-14T18:02:11", "EXIF")),
        (ORIGINAL, 'exif:DateTimeOriginal="2019-07-14T16:02:11Z"', ("2019-07-14T18:02:11", "EXIF", 120)),
        (ORIGINAL | {0x9291: "25", 0x9011: "-03:30"}, "", ("2019-07-14T18:02:11.25", "EXIF", -210)),
        (
            ORIGINAL | {0x9291: "25", 0x9011: "+02:00"},
            'exif:DateTimeOriginal="2019-07-14T18:02:11"',
            ("2019-07-14T18:02:11.25", "XMP sidecar", 120),
        ),
        (ORIGINAL | {0x9291: "  ", 0x9011: "   :  "}, "", ("2019-07-14T18:02:11", "EXIF")),
        (DIGITIZED, 'xmp:CreateDate="2024-06-29T00:17:20"', ("2020-02-02T10:00:00", "EXIF (digitized)")),
        ({}, 'xmp:CreateDate="2024-06-29"', ("2024-06-29", "XMP sidecar (digitized)")),
        ({}, "", ("2021-03-14", "File name")),
    ],
)
def test_date_conflicting_sources_follow_precedence(tmp_path, exif, sidecar, expected):
    path = "2022/IMG-20210314-WA0003.jpg"
    files = {path: create_image(exif=create_exif({}, exif)), f"{path}.xmp": format_xmp(attributes=sidecar)}
    assert scan_single_photo(tmp_path, files).date == PhotoDate(*expected)


def test_iptc_creation_date_precedes_exif_digitized_date(tmp_path):
    jpeg = insert_iptc(create_image(exif=create_exif({}, DIGITIZED)), [(55, b"19740800")])
    photo = scan_single_photo(tmp_path, {"a.jpg": jpeg})
    assert (photo.date, photo.taken) == (PhotoDate("1974-08", "Embedded IPTC"), "1974-08-01T00:00:00")


def test_png_creation_time_precedes_file_name(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Creation Time", "Sun, 14 Jul 2019 18:02:11 +0200")
    photo = scan_single_photo(tmp_path, {"20210314.png": create_image("PNG", pnginfo=chunks)})
    assert photo.date == PhotoDate("2019-07-14T18:02:11", "PNG text", 120)


@pytest.mark.parametrize(("directory", "taken"), [("2019", None), ("2019-07-14", "2019-07-14T00:00:00")])
def test_directory_date_is_no_event_time_and_no_identity(tmp_path, directory, taken):
    photo = scan_single_photo(tmp_path, {f"{directory}/a.jpg": ...})
    assert (photo.date, photo.taken) == (PhotoDate(directory, "Directory name"), taken)
    assert (photo.event_time, photo.recorded_time) == (None, None)


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        (PhotoDate("2019", ""), "2019"),
        (PhotoDate("2019-01", ""), "January 2019"),
        (PhotoDate("2019-07-04", ""), "4 July 2019"),
        (PhotoDate("2019-07-04T18:02:11.25", "", -210), "4 July 2019, 18:02 (UTC−3:30)"),
        (PhotoDate("2019-07-04T18:02", "", None, "unknown"), "4 July 2019, 18:02 UTC"),
    ],
)
def test_format_date_shows_only_known_fields(date, expected):
    assert date.format_text() == expected
