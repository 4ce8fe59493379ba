"""The index: the cached values of a library that depend on neither vigilance nor labels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xxhash

from organizer.cluster.types import PhotoFeatures
from organizer.indexing.index_store import FULL_FIT_SUFFIX, IndexRecord, IndexStore
from organizer.model.feedback import TagRules
from organizer.model.photo_edits import PhotoEdits
from organizer.model.photos import PhotoTable
from organizer.model.places import Place
from organizer.model.settings import Settings
from organizer.storage.stores import Stores

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.cluster.labels import LabelFeatures
    from organizer.indexing.label_snapshot import LabelSnapshot
    from organizer.indexing.occasions import Occasions
    from organizer.tags.matrix import TagTable
    from organizer.taxonomy.evidence import ConceptEvidence
    from organizer.taxonomy.topic_tree import TopicTree


class ConfigKey(NamedTuple):
    """Hashes of the inputs that apply to all photos. Each is a prefix of the next, and of the index's name."""

    code: str
    features: str
    rules: str


class IndexInputs(NamedTuple):
    """The inputs of an index, other than the catalog revision."""

    stores: Stores
    settings: Settings
    rules: TagRules
    code_version: str
    corrections: PhotoEdits = PhotoEdits()  # Without ratings.

    def list_photo_edits(self) -> list[Mapping[int, object]]:
        """List the user's edits of single photos, each keyed by fingerprint. They cover all libraries."""
        return [self.rules.added, self.rules.hidden, *vars(self.corrections).values()]

    def compute_config_key(self) -> ConfigKey:
        from organizer.indexing.extractors import select_extractor

        extractor, rules = select_extractor(self.settings), self.rules
        tag_rules = [sorted(tags) for tags in (rules.ignored, rules.kept, rules.merged.items())]
        features = f"{self.code_version}-{_hash_values(extractor and (extractor.id, extractor.is_ready()))}"
        return ConfigKey(self.code_version, features, f"{features}-{_hash_values(tag_rules)}")

    def compute_input_key(self, catalog_revision: str) -> str:
        """Return a hash that changes whenever the index may, without reading a row."""
        from organizer.indexing.extractors import select_extractor

        extractor = select_extractor(self.settings)
        return _hash_values(
            self.compute_config_key(),
            catalog_revision,
            extractor and extractor.open_store().get_revision(),
            [sorted(edits.items()) for edits in self.list_photo_edits()],
        )


class RefitPolicy(Enum):
    """When an update of an earlier fit is not enough."""

    DEFERRED = auto()  # The caller refits later, if the record says so.
    AUTOMATIC = auto()
    FORCED = auto()

    def accepts(self, record: IndexRecord) -> bool:
        if self is RefitPolicy.FORCED:
            return record.name.endswith(FULL_FIT_SUFFIX)
        return self is RefitPolicy.DEFERRED or not record.needs_refit


class IndexData(NamedTuple):
    table: PhotoTable
    keywords: TagTable  # Every tag in the photos' metadata.
    tags: TagTable  # The subject evidence: `keywords` without occasion keywords, and with subject directories.
    occasions: Occasions
    embeddings: NDArray[np.float16] | None
    suggested_tags: TagTable | None  # The embedding model's zero-shot tags.
    concepts: ConceptEvidence
    places: list[Place]
    place_indices: NDArray[np.int32]  # Per row, an index into `places`, or -1.
    stamps: NDArray[np.int64]  # `RowKeys.stamps`.
    has_vector: NDArray[np.bool_]  # Per row, whether the feature store had its result.

    def get_place(self, row: int) -> Place | None:
        return self.places[index] if (index := self.place_indices[row]) >= 0 else None

    def get_towns(self) -> tuple[list[str], NDArray[np.int32]]:
        """Return the distinct town names, and per row an index into them, or -1."""
        indices = {town: index for index, town in enumerate(sorted({p.town for p in self.places if p.town}))}
        town_indices = np.array([*(indices.get(place.town or "", -1) for place in self.places), -1], np.int32)
        return list(indices), town_indices[self.place_indices]

    @property
    def features(self) -> PhotoFeatures:
        return PhotoFeatures(self.tags.matrix, self.table.fingerprints, self.embeddings)


class IndexModels(NamedTuple):
    topics: TopicTree
    labels: LabelFeatures
    evidence_codes: NDArray[np.int64]  # (photo_count,): for comparison with `label_snapshot`.
    label_snapshot: LabelSnapshot | None = None  # The last prediction before this index was built.


@dataclass(frozen=True, eq=False)
class Index:
    inputs: IndexInputs
    record: IndexRecord
    data: IndexData

    @cached_property
    def models(self) -> IndexModels:
        """Loaded separately from `data`, because they import numba and a search does not need them."""
        models: IndexModels = IndexStore(self.inputs.stores).open_cache(self.record.name).load_value("models")
        return models


def _hash_values(*values: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(values).encode())
