import os
import shutil

from PIL import Image

from organizer import Library
from organizer.sources.file_content import are_exact_copies
from tests.image_builders import make_noise_image


def test_duplicates_equal_fingerprints_are_exact_only_with_equal_bytes(tmp_path):
    for name, color in (("a", "red"), ("b", "blue")):
        make_noise_image(0).save(
            tmp_path / f"pages_{name}.tif", save_all=True, append_images=[Image.new("RGB", (8, 8), color)]
        )
        make_noise_image(1).save(tmp_path / f"comment_{name}.jpg", comment=name)
        make_noise_image(2).save(tmp_path / f"same_{name}.jpg")
    with Library(tmp_path) as library:
        groups = {min(group.photos.paths): group.exact for group in library.pictures.duplicates()}
    assert groups == {"pages_a.tif": False, "comment_a.jpg": False, "same_a.jpg": True}


def test_are_exact_copies_symbolic_link_or_missing_file_returns_false(tmp_path):
    original, copy, hard_link, symlink = (tmp_path / name for name in "abcd")
    original.write_text("content")
    shutil.copy(original, copy)
    os.link(original, hard_link)
    symlink.symlink_to(original)
    assert are_exact_copies(original, copy, hard_link)
    assert not are_exact_copies(original, symlink)
    assert not are_exact_copies(original, tmp_path / "missing")
