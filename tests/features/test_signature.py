import random
from itertools import combinations

import pytest
from PIL import Image, ImageEnhance, ImageOps

from organizer.features.signature import compare_signatures, compute_signature

EDITS = {
    "resize": lambda image: image.resize((80, 60)),
    "rotate": lambda image: image.rotate(90, expand=True),
    "mirror": ImageOps.mirror,
    "crop": lambda image: image.crop((20, 10, 140, 110)),
    "brighten": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
    "grayscale": lambda image: image.convert("L").convert("RGB"),
}


def create_image(seed):
    return Image.frombytes("RGB", (8, 6), random.Random(seed).randbytes(144)).resize((160, 120))


@pytest.mark.parametrize("edit", EDITS)
def test_compare_signatures_edited_image_is_similar(edit):
    for image in map(create_image, range(4)):
        assert compare_signatures(compute_signature(image), compute_signature(EDITS[edit](image))) > 0.8


def test_compare_signatures_unrelated_images_are_dissimilar():
    signatures = [compute_signature(create_image(seed)) for seed in range(8)]
    assert max(compare_signatures(*pair) for pair in combinations(signatures, 2)) < 0.67


def test_compare_signatures_uniform_images_match_by_color():
    red, blue = (compute_signature(Image.new("RGB", (40, 30), color)) for color in ("red", "blue"))
    assert (compare_signatures(red, red), compare_signatures(red, blue)) == (1, 0)
