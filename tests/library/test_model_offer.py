import pytest

from organizer import Library
from organizer.library.model_offer import ModelOffer, is_offer_due
from tests.sample_library import write_photo


def test_model_offer_counts_photos_without_keywords(tmp_path):
    for index in range(5):
        write_photo(tmp_path / f"{index}.jpg", ["dog"] if index < 2 else [])
    assert Library(tmp_path).pictures.get_model_offer().title == "3 of 5 photos have no keywords"
    assert Library(tmp_path, pixels="model").pictures.get_model_offer() is None


def test_model_offer_description_gives_download_size():
    assert "a download of 815 MB" in ModelOffer(3, 5, 815).description
    assert "MB" not in ModelOffer(3, 5, 0).description


@pytest.mark.parametrize(
    ("untagged_count", "photo_count", "expected"),
    [(0, 0, False), (3, 879, False), (88, 879, True), (99, 100_000, False), (100, 100_000, True)],
)
def test_offer_is_due_from_either_threshold(untagged_count, photo_count, expected):
    assert is_offer_due(untagged_count, photo_count) == expected
