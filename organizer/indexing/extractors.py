"""The extractors, each of which converts a thumbnail to one vector."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from organizer.features import perceptual_hash, sharpness, sift_color
from organizer.jobs import Job
from organizer.model.settings import Settings
from organizer.runtime.app_directories import get_cache_directory
from organizer.storage.feature_store import FeatureStore

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray
    from PIL import Image


class FeatureExtractor(Protocol):
    """Instances must be picklable: `extract_batch` runs in worker processes."""

    @property
    def id(self) -> str:
        """The name of the store. It changes whenever the output does."""

    def open_store(self) -> FeatureStore: ...

    def is_ready(self) -> bool:
        """Return whether `prepare_model` needs no download."""
        return True

    def prepare_model(self, job: Job) -> None:
        return None

    def extract_batch(self, images: Sequence[Image.Image]) -> Sequence[NDArray[Any]]: ...


def open_feature_store(store_id: str, dtype: DTypeLike = np.uint8) -> FeatureStore:
    return FeatureStore(get_cache_directory() / "vectors", store_id, dtype)


@dataclass(frozen=True)
class FunctionExtractor(FeatureExtractor):
    store_id: str
    compute_vector: Callable[[Image.Image], NDArray[np.uint8]]

    @property
    def id(self) -> str:
        return self.store_id

    def open_store(self) -> FeatureStore:
        return open_feature_store(self.id)

    def extract_batch(self, images: Sequence[Image.Image]) -> Sequence[NDArray[Any]]:
        return [self.compute_vector(image) for image in images]


class ClassicExtractor(FunctionExtractor):
    def load_embeddings(self, keys: NDArray[np.int64]) -> NDArray[np.float16] | None:
        """Return unit vectors, shape (len(keys), dimension). A photo without one has a zero row."""
        descriptors = self.open_store().load_vectors(keys)
        return None if descriptors is None else sift_color.normalize_descriptors(descriptors)


@dataclass
class ModelExtractor(FeatureExtractor):
    model_directory: Path | None = None
    _graph_directory: Path | None = None  # Set by `prepare_model`, so that workers do not import huggingface_hub.

    @property
    def id(self) -> str:
        from organizer.features.siglip import model

        return model.MODEL_ID

    def open_store(self) -> FeatureStore:
        return open_feature_store(self.id, np.float16)

    def is_ready(self) -> bool:
        from organizer.features.siglip import model

        return model.is_model_available(self.model_directory)

    def prepare_model(self, job: Job) -> None:
        from organizer.features.siglip import model

        model.prepare_model(job, self.model_directory)
        self._graph_directory = model.get_graph_directory()

    def extract_batch(self, images: Sequence[Image.Image]) -> Sequence[NDArray[Any]]:
        from organizer.features.siglip.preprocessing import embed_images

        assert self._graph_directory, "prepare_model has not been called."
        return embed_images(self._graph_directory, images)

    def load_embeddings(self, keys: NDArray[np.int64]) -> NDArray[np.float16] | None:
        """Return unit vectors, shape (len(keys), dimension). A photo without one has a zero row."""
        return self.open_store().load_vectors(keys)


HASH_EXTRACTOR = FunctionExtractor(perceptual_hash.HASH_ID, perceptual_hash.hash_image)
SHARPNESS_EXTRACTOR = FunctionExtractor(sharpness.SHARPNESS_ID, sharpness.measure_sharpness)
CLASSIC_EXTRACTOR = ClassicExtractor(sift_color.DESCRIPTOR_ID, sift_color.compute_descriptor)


def get_model_directory(settings: Settings) -> Path | None:
    return Path(settings.model_folder) if settings.model_folder else None


def select_extractor(settings: Settings) -> ClassicExtractor | ModelExtractor | None:
    """Return the extractor of the vectors that the index uses."""
    model_extractor = ModelExtractor(get_model_directory(settings))
    return (
        model_extractor if settings.pixels == "model" else CLASSIC_EXTRACTOR if settings.pixels == "classic" else None
    )
