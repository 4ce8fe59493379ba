import hashlib
import subprocess
import sys
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
import pytest
from huggingface_hub import constants
from PIL import Image

from organizer.errors import Cancelled, OrganizerError
from organizer.features import model_download, onnx_runtime
from organizer.features.siglip import model, preprocessing
from organizer.features.siglip.encoders import build_graphs
from organizer.imaging.decode import decode_image
from organizer.imaging.thumbnail_cache import ImageSource
from organizer.jobs import Job
from organizer.runtime.process_pool import start_pool
from tests.extraction import embed_photos, list_embeddings

TEXTS = ["a photo of the moon", "A rainbow, over the hills!", "Traffic lights in Köln"]
# From the publisher's SiglipModel (transformers 5.27.1, torch 2.13.0), for the drawings and `TEXTS`.
EXPECTED_IMAGE_PREFIXES = [
    [0.0093, 0.0383, 0.0091, -0.0073, -0.004, 0.0242],
    [0.0158, 0.0299, 0.0167, -0.0099, 0.0185, 0.0118],
    [0.0033, 0.0151, -0.0075, -0.0016, -0.0009, 0.0156],
]
EXPECTED_TEXT_PREFIXES = [
    [-0.024, 0.019, 0.0016, -0.0216, -0.0181, -0.0152],
    [0.0026, 0.0264, -0.014, 0.0038, -0.0121, -0.0132],
    [0.04, -0.0177, 0.0112, 0.0282, 0.0179, -0.0318],
]
EXPECTED_SIMILARITIES = [[0.0686, -0.0265, -0.0509], [-0.0101, 0.0953, -0.0596], [-0.0234, -0.0401, 0.0554]]


@pytest.fixture(scope="session")
def model_directory(embedding_model):
    return model_download.download_model(Job())


@pytest.fixture
def empty_model_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def hub_requests(empty_model_cache, monkeypatch):
    """Run a mock Hugging Face server whose files are all 3 MB of zeros. Yield the list of requests it receives."""
    requests = []

    class MockHubHandler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("X-Repo-Commit", model_download.REVISION)
            self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
            self.send_header("Content-Length", "3000000")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(bytes(3_000_000))

        def log_message(self, *_):
            requests.append((self.path, self.headers["Authorization"]))

    with ThreadingHTTPServer(("127.0.0.1", 0), MockHubHandler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        url_template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url_template)
        yield requests
        server.shutdown()


def embed_in_worker(embed, items):
    with start_pool(1) as pool:
        return np.array(list(pool.map(embed, items)), np.float32)


def embed_photo(graph_directory, path):
    return preprocessing.embed_images(graph_directory, [decode_image(path, 400).image])[0]


def test_graphs_match_reference_implementation(model_directory, drawing_paths, drawing_embeddings):
    with TemporaryDirectory() as temporary_directory:  # The exact graphs take 800 MB, which pytest would leave on disk.
        graph_directory = Path(temporary_directory)
        build_graphs(model_directory, graph_directory, is_exact=True)
        image_embeddings = embed_in_worker(partial(embed_photo, graph_directory), drawing_paths)
        text_embeddings = embed_in_worker(partial(model._embed_text, graph_directory), TEXTS)
    np.testing.assert_allclose(image_embeddings[:, :6], EXPECTED_IMAGE_PREFIXES, atol=2e-4)
    np.testing.assert_allclose(text_embeddings[:, :6], EXPECTED_TEXT_PREFIXES, atol=2e-4)
    np.testing.assert_allclose(image_embeddings @ text_embeddings.T, EXPECTED_SIMILARITIES, atol=2e-4)

    assert (image_embeddings * drawing_embeddings).sum(axis=1).min() > 0.9
    assert (text_embeddings * model.embed_texts(TEXTS)).sum(axis=1).min() > 0.99


def test_embed_photos_applies_orientation(drawing_paths, drawing_embeddings, tmp_path):
    Image.open(drawing_paths[1]).transpose(Image.Transpose.ROTATE_90).save(tmp_path / "rotated.png")
    rotated, upright = list_embeddings(ImageSource(tmp_path / "rotated.png", orientation) for orientation in (1, 6))
    assert rotated @ drawing_embeddings[1] < 0.98 < upright @ drawing_embeddings[1]


def test_embed_photos_result_is_independent_of_batch(drawing_paths, drawing_embeddings, tmp_path):
    (tmp_path / "corrupt.jpg").write_text("text")
    corrupt, rainbow, missing = list_embeddings(
        map(ImageSource, [tmp_path / "corrupt.jpg", drawing_paths[1], tmp_path / "missing.jpg"])
    )
    assert corrupt is missing is None
    assert rainbow.dtype == np.float16
    np.testing.assert_array_equal(rainbow, drawing_embeddings[1])
    assert list_embeddings([ImageSource(tmp_path / "corrupt.jpg")]) == [None]


def test_embed_texts_arbitrary_text_returns_unit_vector(embedding_model):
    vectors = model.embed_texts(["", "犬 🐕", "caf\udce9", "very " * 100_000, "</s>"])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert model.embed_texts([]).shape == (0, model.EMBEDDING_SIZE)


def test_local_model_rebuilds_corrupt_graphs_without_network(
    model_directory, drawing_paths, drawing_embeddings, hub_requests
):
    assert not model.is_model_available()
    assert model.is_model_available(model_directory)
    model.get_graph_directory().mkdir(parents=True)
    for name in (onnx_runtime.IMAGE_GRAPH_FILE, onnx_runtime.TEXT_GRAPH_FILE, model_download.TOKENIZER_FILE):
        (model.get_graph_directory() / name).write_text("corrupt")
    with pytest.raises(OrganizerError, match="corrupt"):
        embed_photos(drawing_paths, model_directory)
    np.testing.assert_array_equal(embed_photos(drawing_paths, model_directory), drawing_embeddings)
    model.prepare_model(Job())
    assert hub_requests == []


def test_embed_texts_never_downloads(hub_requests):
    with pytest.raises(OrganizerError, match="not been downloaded"):
        model.embed_texts(TEXTS)
    assert hub_requests == []


def test_prepare_model_rejects_invalid_directory(empty_model_cache, tmp_path):
    assert not model.is_model_available(tmp_path)
    with pytest.raises(OrganizerError, match=r"missing tokenizer\.json and model\.safetensors"):
        model.prepare_model(Job(), tmp_path)
    for name in model_download.list_missing_files(tmp_path):
        (tmp_path / name).write_text("another model")
    with pytest.raises(OrganizerError, match="wrong checksum"):
        model.prepare_model(Job(), tmp_path)
    assert model_download.list_missing_files(tmp_path) == []


def test_download_is_pinned_anonymous_and_verified(hub_requests, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    progress = []
    with pytest.raises(OrganizerError, match="wrong checksum"):
        model.prepare_model(Job(progress.append))
    assert {step.done for step in progress} == set(range(7))
    url_prefix = f"/{model_download.REPOSITORY}/resolve/{model_download.REVISION}"
    assert set(hub_requests) == {
        (f"{url_prefix}/{name}", None) for name in (model_download.TOKENIZER_FILE, model_download.WEIGHTS_FILE)
    }
    assert not model.is_model_available()
    hub_requests.clear()
    with pytest.raises(OrganizerError, match="wrong checksum"):
        model.prepare_model(Job())
    assert hub_requests, "the corrupt files were not downloaded again"


def test_download_cancelled_leaves_no_partial_file(hub_requests, tmp_path):
    job = Job(lambda step: step.done == 1 and job.cancel())
    with pytest.raises(Cancelled):
        model.prepare_model(job)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) < 1000


def test_download_offline_error_mentions_connection(empty_model_cache, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(OrganizerError, match="internet connection"):
        model.prepare_model(Job())


def test_is_model_available_imports_no_heavy_modules():
    code = "import sys, organizer.features.siglip.model as model; model.is_model_available(); print(*sys.modules)"
    loaded_modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnx", "onnxruntime", "tokenizers", "httpx2", "PIL", "scipy"} & set(loaded_modules)
