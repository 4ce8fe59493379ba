import numpy as np
import pytest
from PIL import ExifTags, Image

from organizer.features.sift_color import build_visual_word_matrix, normalize_descriptors
from tests.extraction import compute_file_descriptor


def make_stripes(color=(200, 40, 40), *, is_vertical=True, size=(240, 180), phase=0):
    y, x = np.indices(size[::-1])
    wave = 0.6 + 0.4 * np.sin(40 * (x / size[0] if is_vertical else y / size[1]) + phase)
    return Image.fromarray((wave[..., None] * color).astype(np.uint8))


@pytest.fixture
def compute_descriptors(tmp_path):
    def save_and_describe(*images, **options):
        for index, image in enumerate(images):
            image.save(tmp_path / f"{index}.jpg", **options)
        return np.array([compute_file_descriptor(tmp_path / f"{index}.jpg") for index in range(len(images))])

    return save_and_describe


def compute_similarity_to_first(descriptors):
    vectors = normalize_descriptors(descriptors).astype(np.float32)
    return vectors[1:] @ vectors[0]


def test_descriptor_depends_on_shape_and_color_but_not_size(compute_descriptors):
    others = make_stripes(size=(1200, 900), phase=1), make_stripes(is_vertical=False), make_stripes((40, 40, 200))
    same, rotated, blue = compute_similarity_to_first(compute_descriptors(make_stripes(), *others))
    assert same > 0.9
    assert max(rotated, blue) < same - 0.2


def test_descriptor_depends_on_color_layout(compute_descriptors):
    red, blue = np.asarray(make_stripes()), np.asarray(make_stripes((40, 40, 200)))
    red_on_top, blue_on_top = Image.fromarray(np.vstack([red, blue])), Image.fromarray(np.vstack([blue, red]))
    assert compute_similarity_to_first(compute_descriptors(red_on_top, blue_on_top))[0] < 0.8


def test_descriptor_applies_exif_orientation(compute_descriptors):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    rotated = compute_descriptors(make_stripes().transpose(Image.Transpose.ROTATE_90), exif=exif)
    assert compute_similarity_to_first(np.vstack([compute_descriptors(make_stripes()), rotated]))[0] > 0.9


@pytest.mark.parametrize(("mode", "size"), [("RGB", (1, 1)), ("L", (3000, 2)), ("CMYK", (50, 80))])
def test_descriptor_of_blank_image_is_nonzero(compute_descriptors, mode, size):
    descriptors = compute_descriptors(Image.new(mode, size))
    assert (descriptors.shape, descriptors.dtype) == ((1, 256), np.uint8)
    assert np.linalg.norm(normalize_descriptors(descriptors).astype(np.float32)) == pytest.approx(1, abs=0.01)


def test_zero_descriptor_gives_no_words_and_zero_vector(compute_descriptors):
    descriptors = compute_descriptors(make_stripes(), make_stripes())
    descriptors[0] = 0
    assert (build_visual_word_matrix(descriptors).sum(axis=1) > 0).tolist() == [False, True]
    assert normalize_descriptors(descriptors).any(axis=1).tolist() == [False, True]
