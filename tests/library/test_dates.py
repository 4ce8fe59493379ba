"""Dates through the catalog: conversion from UTC, and periods in events, search, filters and details."""

import pytest

from organizer.gui.panels.details_model import build_details_model
from organizer.jobs import Job
from organizer.library import Library
from organizer.model.photos import PhotoSet
from organizer.views.filters import count_by_period
from tests.sources.file_builders import create_exif, create_image, format_xmp, write_files, write_video

CHICAGO = {1: "N", 2: (41.0, 53.0, 0.0), 3: "W", 4: (87.0, 37.0, 0.0)}


def create_jpeg(time, offset=None, gps=None):
    return create_image(seed=time, exif=create_exif({}, {0x9003: time} | ({0x9011: offset} if offset else {}), gps))


def scan_dates(library):
    library.scan(Job())
    return {photo.path: (photo.taken, photo.date.zone_source) for photo in library.photos() if photo.is_video}


def test_utc_dates_are_converted_by_available_evidence(tmp_path):
    videos = {
        "position.mp4": {"creation_time": "2023-01-01T02:48:00Z", "location": "+41.88-087.62/"},
        "summer.mp4": {"creation_time": "2023-07-01T02:48:00Z", "location": "+41.88-087.62/"},
        "VID_20201231_204800.mp4": {"creation_time": "2021-01-01T02:48:30Z"},
        "near_offset.mp4": {"creation_time": "2019-01-01T02:48:00Z"},
        "near_position.mp4": {"creation_time": "2018-01-01T02:48:00Z"},
        "near_video.mp4": {"creation_time": "2023-01-01T03:00:00Z"},
        "MOV_0002.mp4": {"creation_time": "2017-01-01T02:48:00Z"},
        "alone.mp4": {"creation_time": "2016-01-01T02:48:00Z"},
    }
    for name, metadata in videos.items():
        write_video(tmp_path / name, seed=name, **metadata)
    neighbors = {
        "offset.jpg": create_jpeg("2018:12:31 19:00:00", "-03:30"),
        "gps.jpg": create_jpeg("2017:12:31 19:00:00", gps=CHICAGO),
        "IMG_0001.jpg": create_jpeg("2016:12:31 20:40:00"),
        "IMG_0003.jpg": create_jpeg("2016:12:31 21:10:00"),
    }
    with Library(tmp_path) as library:
        without_neighbors = scan_dates(library)
        write_files(tmp_path, neighbors)
        assert scan_dates(library) == {
            "position.mp4": ("2022-12-31T20:48:00", "position"),
            "summer.mp4": ("2023-06-30T21:48:00", "position"),
            "VID_20201231_204800.mp4": ("2020-12-31T20:48:30", "file name"),
            "near_offset.mp4": ("2018-12-31T23:18:00", "neighbors"),
            "near_position.mp4": ("2017-12-31T20:48:00", "neighbors"),
            "near_video.mp4": ("2022-12-31T21:00:00", "neighbors"),
            "MOV_0002.mp4": ("2016-12-31T20:48:00", "neighbors"),
            "alone.mp4": ("2016-01-01T02:48:00", "unknown"),
        }
        for name in neighbors:
            (tmp_path / name).unlink()
        assert scan_dates(library) == without_neighbors


def test_periods_form_no_event_and_match_only_whole(tmp_path):
    files = {"1975/a.jpg": ..., "month.jpg": ..., "month.xmp": format_xmp(attributes='photoshop:DateCreated="1974-01"')}
    for index in range(6):
        files |= {f"{index}.jpg": ..., f"{index}.xmp": format_xmp(attributes='photoshop:DateCreated="1974"')}
        files[f"IMG-20210314-WA000{index}.jpg"] = files[f"IMG-20220101-WA000{index}.jpg"] = ...
    write_files(tmp_path, files)
    with Library(tmp_path) as library:
        library.scan(Job())
        tree = library.tree()
        assert [node.name for node in tree.walk() if node.is_date_node] == ["14 March 2021", "1 January 2022"]
        hit_counts = {
            query: len(library.search(f"date:{query}")) for query in ("1974", "1974-01", "1974-01-01", "1975")
        }
        assert hit_counts == {"1974": 7, "1974-01": 1, "1974-01-01": 0, "1975": 1}
        assert count_by_period(tree.table).items() >= {"1974": 7, "1974-01": 1, "1975": 1}.items()


@pytest.mark.parametrize(
    ("exif", "expected_lines"),
    [
        ({0x9003: "1974:00:00 00:00:00"}, ["1974 · EXIF", "32 × 24"]),
        (
            {0x829A: 0.004, 0x829D: 1.78, 0x8827: 200, 0x920A: 4.25, 0xA434: "Wide"},
            ["32 × 24", "Wide", "f/1.8 · 1/250 s · ISO 200 · 4.2 mm"],
        ),
    ],
)
def test_details_show_date_and_exposure(tmp_path, exif, expected_lines):
    write_files(tmp_path, {"a.jpg": create_image(exif=create_exif({}, exif))})
    with Library(tmp_path) as library:
        library.scan(Job())
        tree = library.tree()
        photos = PhotoSet(tree.table, tree.folders[0].rows)
        assert build_details_model(library, tree, photos, False).metadata.splitlines() == expected_lines
