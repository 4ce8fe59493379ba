import os
import subprocess
import sys
from collections import Counter
from io import BytesIO

import numpy as np
import psutil
import pytest
from PIL import ExifTags, Image, ImageFilter

from organizer import Library
from organizer.errors import OrganizerError
from organizer.imaging.thumbnail_cache import ImageSource, ThumbnailCache
from organizer.indexing.feature_extraction import SAMPLE_COUNTS, order_sample_first
from organizer.indexing.thumbnail_retention import evict_unused_thumbnails
from organizer.jobs import Job
from organizer.model.directories import OfflinePaths
from organizer.model.photos import ImageReference
from organizer.storage.database import apply_migrations, open_connection
from organizer.storage.stores import Stores
from tests.image_builders import make_noise_image, write_dng, write_video

# Loaded by every new process. It logs each decode, and imitates a decoder that crashes or hangs on a file.
DECODE_LOGGER = """
import os, sys, time

def log_decode(event, arguments):
    if event == "open" and sys._getframe(1).f_back and sys._getframe(2).f_code.co_name == "_open_source":
        name = os.path.basename(arguments[0])
        if sys._getframe(1).f_code.co_name == "open":
            with open(os.environ["DECODE_LOG"], "a") as log:
                print(name, file=log)
            if name == "crash.jpg":
                os._exit(1)
            if name == os.environ.get("HANGING_FILE"):
                print("hanging", flush=True)
                time.sleep(60)

sys.addaudithook(log_decode)
"""


@pytest.fixture
def count_decodes(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(DECODE_LOGGER)
    (log_path := tmp_path / "decodes.log").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("DECODE_LOG", str(log_path))
    return lambda: Counter(log_path.read_text().split())


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


def list_images(library):
    return {photo.path: ImageReference(photo.fingerprint, photo.orientation, photo.path) for photo in library.photos()}


def test_each_photo_is_decoded_once_for_screen_and_all_features(directory, count_decodes):
    for seed, name in enumerate(("unscanned.jpg", "shown.jpg", "a.png", "a2.heic", "sharp.jpg")):
        make_noise_image(seed, (160, 120)).save(directory / name)
    make_noise_image(4, (160, 120)).filter(ImageFilter.GaussianBlur(2)).save(directory / "blurred.jpg")
    write_dng(directory / "raw.dng", make_noise_image(5, (160, 120)))
    write_video(directory / "clip.mp4", [make_noise_image(6, (160, 120))] * 2)
    with Library(directory, pixels="off") as library:
        pictures, table = library.pictures, library.tree().table
        assert not count_decodes()

        images = list_images(library)
        for image in (images["unscanned.jpg"]._replace(fingerprint=0), images["shown.jpg"]):
            pictures.thumbnails.request_thumbnail(pictures.get_source(image, OfflinePaths())).result()
        assert [library.index().analyzed, library.index().analyzed] == [8, 0]
        assert Library(directory, pixels="classic").pipeline.extract_features(Job()) == 8
        for image in images.values():
            pictures.thumbnails.request_thumbnail(pictures.get_source(image, OfflinePaths())).result()
        hashes, sharpness = pictures.load_measures(table)

    assert count_decodes() == dict.fromkeys(images, 1)
    assert hashes.any(axis=1).all()
    assert 0 < sharpness[table.find_row("blurred.jpg")] < 0.8 * sharpness[table.find_row("sharp.jpg")]


def test_crashing_file_fails_alone_and_is_not_retried(directory, count_decodes):
    for seed, name in enumerate(("a.jpg", "crash.jpg", "z.jpg")):
        make_noise_image(seed, (160, 120)).save(directory / name)
    with Library(directory, pixels="off") as library:
        assert library.pictures.load_measures(library.tree().table).hashes.any(axis=1).tolist() == [True, False, True]
        assert library.index().analyzed == 0
    assert count_decodes()["a.jpg"] == count_decodes()["z.jpg"] == 1


def test_index_command_killed_leaves_no_process_and_resumes(directory, count_decodes):
    for seed in range(3):
        make_noise_image(seed, (160, 120)).save(directory / f"{seed:02}.jpg")
    command = [sys.executable, "-m", "organizer", "index", directory, "--pixels", "off"]
    with psutil.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"HANGING_FILE": "02.jpg"}) as process:
        assert process.stdout.readline().strip() == b"hanging"
        process.kill()
        process.communicate(timeout=20)  # Every descendant holds the pipe.
    assert Library(directory, pixels="off").index().analyzed == 3
    assert count_decodes() == {"00.jpg": 1, "01.jpg": 1, "02.jpg": 2}


def test_thumbnail_follows_exif_rotation_and_survives_offline(directory):
    path, exif = directory / "a.jpg", Image.Exif()
    make_noise_image(0, (160, 120)).save(path)
    with Library(directory, pixels="off") as library:
        service, image = library.pictures.thumbnails, list_images(library)["a.jpg"]
        source = library.pictures.get_source(image, OfflinePaths())
        assert Image.open(BytesIO(service.request_thumbnail(source).result())).size == (160, 120)

        exif[ExifTags.Base.Orientation] = 6
        make_noise_image(0, (160, 120)).save(path, exif=exif)
        assert Image.open(BytesIO(jpeg := service.request_thumbnail(source).result())).size == (120, 160)

        make_noise_image(1, (64, 64)).save(path)  # Another volume has a file of this name.
        offline = library.pictures.get_source(image, OfflinePaths(("",)))
        assert service.request_thumbnail(offline).result() == jpeg
        assert service.request_preview(offline, None).result().full_size == (120, 160)
        with pytest.raises(OrganizerError, match="not connected"):
            service.request_thumbnail(offline._replace(fingerprint=1)).result()


def test_eviction_keeps_cataloged_and_recent_thumbnails(directory, tmp_path):
    make_noise_image(0, (160, 120)).save(directory / "a.jpg")
    cache, fingerprint = ThumbnailCache(), list_images(Library(directory))["a.jpg"].fingerprint
    sources = [ImageSource(directory, 1, key, is_offline=True) for key in (fingerprint, 1, 2)]
    for source in sources:
        for entry_path in cache.directory.glob("*/*"):
            os.utime(entry_path, (0, 0))
        cache.write_entry(source, bytes(8), b"jpeg")
    stores = Stores(tmp_path / "another library")
    with open_connection(stores.cache_directory / "photos-1.1.sqlite") as connection:  # As release 0.1.0 left it.
        apply_migrations(connection, [["CREATE TABLE items (path BLOB, fingerprint INTEGER)"]])
    evict_unused_thumbnails(stores)
    assert [cache.read_entry(source) for source in sources] == [b"jpeg", None, b"jpeg"]


@pytest.mark.parametrize("item_count", [0, 200, 1000, 100_003])
def test_samples_are_evenly_spaced_and_remainder_is_in_path_order(item_count):
    order = order_sample_first(item_count)
    assert sorted(order) == list(range(item_count))
    assert (np.diff(order) < 0).sum() <= len(SAMPLE_COUNTS)
    for count in (count for count in SAMPLE_COUNTS if count < item_count):
        assert np.diff([*sorted(order[:count]), item_count]).max() <= item_count // count + 1
