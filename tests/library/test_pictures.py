import shutil

import pytest

from organizer import Cancelled, Library
from organizer.indexing.feature_extraction import EXTRACTION_STAGE
from organizer.jobs import Job
from tests.image_builders import DRAWING_NAMES, make_drawing, make_noise_image
from tests.sample_library import find_label_node, get_photo_path, get_photo_paths, get_subtree_photos

VARIANT_COUNT = 6


@pytest.fixture
def drawings(tmp_path):
    """Write untagged drawings of subjects that the model recognizes, each in `VARIANT_COUNT` crops."""
    for index, name in enumerate(DRAWING_NAMES):
        image = make_drawing(name)
        for variant in range(VARIANT_COUNT):
            margin = 3 * variant
            image.crop((margin, 0, image.width, image.height - margin)).save(tmp_path / f"{index}{variant}.png")
    return tmp_path


def get_variant_paths(name):
    return {f"{list(DRAWING_NAMES).index(name)}{variant}.png" for variant in range(VARIANT_COUNT)}


@pytest.mark.usefixtures("embedding_model")
def test_model_untagged_photos_are_clustered_named_searched_and_labeled(drawings):
    library = Library(drawings)
    assert library.pictures.count_untagged() == len(DRAWING_NAMES) * VARIANT_COUNT
    library.pictures.use_model()
    assert Library(drawings).settings.pixels == "model"

    tree = library.tree()
    rainbow_node = next(node for node in tree.walk() if get_subtree_photos(node) == get_variant_paths("rainbow"))
    assert rainbow_node.name == "Rainbows"
    assert set(library.search("the moon at night", limit=VARIANT_COUNT).paths) == get_variant_paths("moon")
    assert get_variant_paths("moon") <= set(library.search("tag:absent OR (the moon at night)").paths)
    first_path = min(get_variant_paths("rainbow"))
    assert "rainbow" in library.details(tree, first_path).suggestions
    library.tags.add([first_path], "rainbow")
    assert "rainbow" not in library.details(library.tree(), first_path).suggestions
    library.label("Mine", sorted(get_variant_paths("moon"))[:2])
    assert get_subtree_photos(find_label_node(library.tree(), "Mine")) == get_variant_paths("moon")


def test_label_classic_features_predict_no_photos(drawings):
    library = Library(drawings, pixels="classic")
    library.pipeline.extract_features(Job())
    examples = sorted(get_variant_paths("moon"))[:2]
    library.label("Mine", examples)
    assert get_subtree_photos(find_label_node(library.tree(), "Mine")) == set(examples)


def test_extract_features_after_cancellation_processes_each_photo_once(sample_library):
    job = Job(lambda progress: progress.stage == EXTRACTION_STAGE and progress.done and job.cancel())
    with pytest.raises(Cancelled):
        Library(sample_library, pixels="classic").pipeline.extract_features(job)
    assert 0 < Library(sample_library, pixels="classic").pipeline.extract_features(Job()) < 96
    assert Library(sample_library, pixels="classic").pipeline.extract_features(Job()) == 0


def test_extract_features_missing_file_is_retried(mutable_sample_library):
    library = Library(mutable_sample_library, pixels="classic")
    library.scan()
    moved_path = (mutable_sample_library / get_photo_path("dog", 0)).rename(mutable_sample_library.parent / "away.jpg")
    library.pipeline.extract_features(Job())
    moved_path.rename(mutable_sample_library / get_photo_path("dog", 0))
    assert library.pipeline.extract_features(Job()) == 1


def test_similar_without_model_ranks_by_tags(library):
    puppy = library.search(get_photo_path("dog", 0))
    assert set(library.pictures.similar(puppy, 11).paths) == set(get_photo_paths("dog", range(2, 24, 2)))


def test_duplicates_and_similar_without_tags_or_model_find_copies(tmp_path):
    for seed in range(5):
        make_noise_image(seed).save(tmp_path / f"{seed}.jpg")
    shutil.copy(tmp_path / "0.jpg", tmp_path / "0 copy.jpg")
    make_noise_image(1).reduce(2).save(tmp_path / "1 small.jpg")
    library = Library(tmp_path)
    groups = {(*sorted(group.photos.paths), group.exact) for group in library.pictures.duplicates()}
    assert groups == {("0 copy.jpg", "0.jpg", True), ("1 small.jpg", "1.jpg", False)}
    assert library.pictures.similar(library.search("small"), 1).paths == ["1.jpg"]
