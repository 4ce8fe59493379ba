import pytest

from tests.extraction import embed_photos
from tests.image_builders import DRAWING_NAMES, make_drawing


@pytest.fixture(scope="session")
def drawing_paths(tmp_path_factory):
    directory = tmp_path_factory.mktemp("drawings")
    for name in DRAWING_NAMES:
        make_drawing(name).save(directory / f"{name}.png")
    return [directory / f"{name}.png" for name in DRAWING_NAMES]


@pytest.fixture(scope="session")
def drawing_embeddings(embedding_model, drawing_paths):
    return embed_photos(drawing_paths)
