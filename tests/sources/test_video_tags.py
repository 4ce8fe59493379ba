import struct

import pytest

from organizer.model.dates import PhotoDate
from tests.sources.file_builders import (
    create_box,
    create_exif,
    create_image,
    scan_single_photo,
    write_movie,
    write_video,
)

UTC_TIME = "2019-07-15T04:30:00Z"
ASSET_HEADER = b"\0\0\0\0\x15\xc7"  # Version, flags and the language "eng".


def scan_movie(directory, *user_data, **metadata):
    write_movie(directory / "a.mp4", *user_data, creation_time=UTC_TIME, **metadata)
    return scan_single_photo(directory, {})


def create_xtra_entry(name, value_type, *values):
    body = b"".join(struct.pack(">IH", len(value) + 6, value_type) + value for value in values)
    return create_box(struct.pack(">I", len(name)), name, struct.pack(">I", len(values)), body)


def test_3gpp_assets_are_read(tmp_path):
    position = struct.pack(">Biii", 0, round(-2.25 * 65536), round(41.5 * 65536), 0)
    photo = scan_movie(
        tmp_path,
        create_box(b"titl", ASSET_HEADER, "\ufeffÉté\0".encode("utf-16-be")),
        create_box(b"dscp", ASSET_HEADER, b"On the pier\0"),
        create_box(b"kywd", ASSET_HEADER, b"\x02\x04sea\0\x05a, b\0"),
        create_box(b"urat", struct.pack(">II", 0, 30)),
        create_box(b"loci", ASSET_HEADER, b"Harbour\0", position, b"earth\0\0"),
    )
    assert (photo.title, photo.description, photo.keywords, photo.stars) == ("Été", "On the pier", ("sea", "a, b"), 3)
    assert (photo.position, photo.location.district, photo.duration_seconds) == ((41.5, -2.25), "Harbour", 0.16)


@pytest.mark.parametrize(("rating", "stars"), [(1, 1), (25, 2), (50, 3), (75, 4), (99, 5)])
def test_windows_tags_are_read_despite_malformed_box(tmp_path, rating, stars):
    xtra = create_box(
        b"Xtra",
        create_xtra_entry(b"WM/Category", 8, *(f"{tag}\0".encode("utf-16-le") for tag in ("beach", "Köln"))),
        create_xtra_entry(b"WM/SharedUserRating", 19, struct.pack("<Q", rating)),
    )
    photo = scan_movie(tmp_path, create_box(b"loci", ASSET_HEADER), create_box(b"kywd"), xtra)
    assert (photo.keywords, photo.stars) == (("beach", "Köln"), stars)


def test_android_keys_give_offset_and_camera(tmp_path):
    keys = {"com.samsung.android.utc_offset": "-0700", "com.android.manufacturer": "Acme", "com.android.model": "One"}
    photo = scan_movie(tmp_path, keywords="sea", **keys, **{"com.apple.quicktime.rating.user": "4"})
    assert photo.date == PhotoDate("2019-07-14T21:30:00", "Video metadata", -420)
    assert (photo.camera, photo.stars) == ("Acme One", 4)


@pytest.mark.parametrize(
    ("user_data", "expected"),
    [
        (b"", ("2019-07-15T04:30:00", "Video metadata", None, "unknown")),
        (create_box(b"date", b"2019-07-14T21:30:00-0700"), ("2019-07-14T21:30:00", "Video metadata", -420)),
        (create_box(b"FIRM", b"HD7"), ("2019-07-15T04:30:00", "Video metadata")),
        (
            create_box(
                b"CNTH", create_box(b"CNDA", create_image(exif=create_exif({}, {0x9003: "2019:07:14 21:30:00"})))
            ),
            ("2019-07-14T21:30:00", "EXIF"),
        ),
    ],
    ids=["header", "date box", "camera clock", "Canon"],
)
def test_movie_date_sources(tmp_path, user_data, expected):
    assert scan_movie(tmp_path, user_data).date == PhotoDate(*expected)


def test_avi_date_and_info_are_read(tmp_path):
    data = write_video(tmp_path / "a.avi", title="Waves")
    start = data.index(b"JUNK", data.index(b"INFO"))  # Padding, which the date replaces in part.
    date = b"SUN JUL 14 18:02:11 2019\n\0"
    (length,) = struct.unpack_from("<I", data, start + 4)
    chunks = b"IDIT" + struct.pack("<I", len(date)) + date + b"JUNK" + struct.pack("<I", length - len(date) - 8)
    photo = scan_single_photo(tmp_path, {"a.avi": data[:start] + chunks + data[start + len(chunks) :]})
    assert (photo.title, photo.taken, photo.duration_seconds) == ("Waves", "2019-07-14T18:02:11", 0.16)


@pytest.mark.parametrize("name", ["a.mkv", "a.wmv"])
def test_matroska_and_asf_headers_are_read(tmp_path, name):
    write_video(tmp_path / name, title="Été", creation_time=UTC_TIME)
    photo = scan_single_photo(tmp_path, {})
    assert (photo.title, photo.taken, photo.duration_seconds) == ("Été", UTC_TIME[:-1], 0.16)


def test_asf_attributes_are_read(tmp_path):
    write_video(tmp_path / "a.wmv", comment="On the pier", **{"WM/Category": "sea", "WM/SharedUserRating": "75"})
    photo = scan_single_photo(tmp_path, {})
    assert (photo.description, photo.keywords, photo.stars) == ("On the pier", ("sea",), 4)


def test_avchd_date_is_read_across_packets(tmp_path):
    stream = b"\xff" * 175 + b"MDPM\x02\x18\x02\x20\x19\x07\x19\x14\0\0\x03\x01".ljust(3 * 184, b"\xff")
    packets = b"".join(b"\0\0\0\0G\x10\x11\x10" + stream[start : start + 184] for start in range(0, 3 * 184, 184))
    assert scan_single_photo(tmp_path, {"00001.mts": packets}).taken == "2019-07-14T00:00:01"


@pytest.mark.parametrize("name", ["a.m2ts", "a.ts"])
def test_transport_stream_duration_is_read(tmp_path, name):
    write_video(tmp_path / name, "mpeg2video")
    (tmp_path / name).rename(tmp_path / "00001.mts")
    assert scan_single_photo(tmp_path, {}).duration_seconds == 0.16


def test_matroska_tags_are_read(tmp_path):
    tags = {"DATE_RECORDED": "2019-07-14 21:30:00", "location": "+41.5000-002.2500/", "RATING": "4"}
    write_video(tmp_path / "a.mkv", comment="On the pier", **tags, keywords="sea, Köln")
    photo = scan_single_photo(tmp_path, {})
    assert (photo.description, photo.keywords, photo.stars) == ("On the pier", ("sea", "Köln"), 4)
    assert (photo.taken, photo.position) == ("2019-07-14T21:30:00", (41.5, -2.25))
