import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance

from organizer.features.duplicates import find_duplicate_groups
from organizer.features.perceptual_hash import compute_perceptual_hash
from tests.image_builders import make_noise_image, make_text_page


def add_signature(image):
    ImageDraw.Draw(image).text((480, 440), "© Someone", "white", font_size=24)
    return image


EDITS = {
    "recompressed": lambda image: image,
    "small": lambda image: image.resize((160, 120)),
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.25),
    "grayscale": lambda image: image.convert("L"),
    "cropped": lambda image: image.crop((10, 8, 630, 472)),
    "rotated": lambda image: image.rotate(1),
    "signed": add_signature,
}


def find_groups(hashes, fingerprints=None):
    fingerprints = np.arange(len(hashes)) if fingerprints is None else np.array(fingerprints, np.int64)
    return [rows.tolist() for rows in find_duplicate_groups(fingerprints, hashes)]


def compute_hashes(images, directory):
    for index, image in enumerate(images):
        image.save(directory / f"{index}.jpg", quality=40 + index)
    return np.array([compute_perceptual_hash(directory / f"{index}.jpg") for index in range(len(images))])


@pytest.mark.parametrize("edit", EDITS)
def test_find_groups_edited_copy_is_grouped(tmp_path, edit):
    images = [make_noise_image(0), make_noise_image(1), EDITS[edit](make_noise_image(0)), make_noise_image(2)]
    assert find_groups(compute_hashes(images, tmp_path)) == [[0, 2]]


def test_find_groups_featureless_images_are_not_grouped(tmp_path):
    gradient = Image.linear_gradient("L")
    images = [Image.new("RGB", (300, 200), color) for color in ("black", "white", "red", "navy")]
    hashes = compute_hashes([*images, gradient, gradient.point(lambda value: value // 2)], tmp_path)
    assert hashes.any(axis=1).all()
    assert find_groups(hashes) == []


def test_find_groups_pages_with_same_layout_are_not_grouped(tmp_path):
    images = [*map(make_text_page, range(8)), make_text_page(0).reduce(2)]
    assert find_groups(compute_hashes(images, tmp_path)) == [[0, 8]]


def test_perceptual_hash_unreadable_file_returns_none(tmp_path):
    (tmp_path / "a.jpg").write_text("text")
    assert compute_perceptual_hash(tmp_path / "a.jpg") is None


@pytest.mark.parametrize("hashes", [None, np.zeros((6, 32), np.uint8)])
def test_find_groups_without_hashes_groups_by_fingerprint(hashes):
    assert find_groups(hashes, [9, -4, 9, 7, -4, 9]) == [[0, 2, 5], [1, 4]]


def test_find_groups_equal_fingerprints_merge_with_near_copies():
    hashes = np.random.default_rng(0).integers(256, size=(2, 32), dtype=np.uint8)[[0, 0, 0, 1, 1]]
    assert find_groups(hashes, [1, 1, 2, 3, 3]) == [[0, 1, 2], [3, 4]]


@pytest.mark.parametrize("photo_count", [0, 1])
def test_find_groups_fewer_than_two_photos_returns_no_groups(photo_count):
    assert find_groups(np.ones((photo_count, 32), np.uint8)) == []


def test_find_groups_large_library_finds_all_pairs():
    rng = np.random.default_rng(0)
    hashes = rng.integers(256, size=(20_000, 32), dtype=np.uint8)
    hashes[-200:] = hashes[:200] ^ np.packbits(rng.random((200, 256)) < 0.06, axis=1)
    assert find_groups(hashes) == [[row, 19_800 + row] for row in range(200)]


def test_find_groups_gradual_sequence_is_not_chained():
    rng = np.random.default_rng(0)
    hashes = np.packbits(np.logical_xor.accumulate(rng.random((300, 256)) < 0.03), axis=1)
    hashes ^= rng.integers(256, size=32, dtype=np.uint8)
    assert 1 < max(len(rows) for rows in find_groups(hashes)) < 30
