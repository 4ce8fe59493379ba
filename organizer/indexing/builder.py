"""Construction of an index from the catalog: as an update of a cached fit where that is enough, else as a new fit."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xxhash

from organizer.indexing.extractors import select_extractor
from organizer.indexing.feature_extraction import compute_vector_keys
from organizer.indexing.index import ConfigKey, IndexData, IndexInputs, RefitPolicy
from organizer.indexing.index_store import FULL_FIT_SUFFIX, IndexRecord, IndexStore
from organizer.indexing.row_keys import RowKeys, read_row_keys
from organizer.indexing.rows import IndexRows, merge_rows, read_rows
from organizer.indexing.stages import build_models, derive_data, fit_topics, rename_topics
from organizer.indexing.topic_update import FittedTopics, TopicUpdate
from organizer.jobs import Job
from organizer.model.tree_arrays import lookup_values
from organizer.storage.database import CorruptStoreError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from organizer.storage.photo_catalog import CatalogReader
    from organizer.taxonomy.graph import Taxonomy

MIN_UPDATED_PHOTO_COUNT = 300  # A smaller library is fitted in a moment, and a few photos can change its best tree.
_MAX_REASSIGNED_FRACTION = 0.15  # Of the photos. Beyond it, the old clusters are not used even until a refit.


class _Fit(NamedTuple):
    name: str
    data: IndexData
    rows: IndexRows
    topics: FittedTopics


def build_index(inputs: IndexInputs, policy: RefitPolicy, job: Job) -> tuple[str, IndexRecord]:
    """Index a snapshot of the catalog, which a scan may be writing to, unless that index is cached.

    Return the input key of the snapshot, and the record of its index.
    """
    store, extractor = IndexStore(inputs.stores), select_extractor(inputs.settings)
    config = inputs.compute_config_key()
    with inputs.stores.catalog.open_reader() as reader:
        input_key = inputs.compute_input_key(reader.status.revision)
        keys = read_row_keys(reader, inputs)
        vector_keys = compute_vector_keys(keys.fingerprints, keys.orientations)
        has_vector = extractor.open_store().has_vectors(vector_keys) if extractor else np.zeros(len(vector_keys), bool)
        name = f"{config.rules}-{xxhash.xxh3_64_hexdigest(np.stack([keys.stamps, keys.added, has_vector]).tobytes())}"
        record = store.find_record(name + FULL_FIT_SUFFIX) or store.find_record(name)
        if record and policy.accepts(record):
            store.set_latest(input_key, record)
            return input_key, record
        fit = None if policy is RefitPolicy.FORCED else _load_fit(store, config)
        rows = _read_changed_rows(reader, keys, fit, inputs, job)

    is_reusable = fit and fit.name.startswith(config.features) and len(fit.data.table) >= MIN_UPDATED_PHOTO_COUNT
    if record or not is_reusable:  # A `record` here is one that needs a refit.
        fit = None
    embeddings = _load_embeddings(vector_keys, fit, inputs)
    derive = partial(derive_data, rows, keys.stamps, has_vector, embeddings, inputs=inputs, job=job)
    record = _update_fit(name, fit, rows, derive, inputs, policy, job) if fit else None
    if not record:
        del fit  # Frees its memory.
        data = derive(None)
        record = _save_fit(
            IndexRecord(name + FULL_FIT_SUFFIX, name + FULL_FIT_SUFFIX), rows, data, fit_topics(data, job), inputs
        )
    store.set_latest(input_key, record)
    return input_key, record


def _update_fit(
    name: str,
    fit: _Fit,
    rows: IndexRows,
    derive: Callable[[Taxonomy | None], IndexData],
    inputs: IndexInputs,
    policy: RefitPolicy,
    job: Job,
) -> IndexRecord | None:
    """Save the index `name` with the clusters of `fit`. Return None if they are too outdated for `policy`."""
    data = derive(fit.data.concepts.taxonomy)
    update = TopicUpdate(data, fit.data, fit.topics)
    if fit.topics.changed_fraction + update.changed_fraction > _MAX_REASSIGNED_FRACTION:
        return None
    if not fit.name.startswith(inputs.compute_config_key().rules):  # A tag was ignored, kept or merged.
        topics = update.assign_rows(job)
        del update, data
        data = derive(None)
        return _save_fit(IndexRecord(name, name), rows, data, rename_topics(data, topics, job), inputs)
    record = IndexRecord(name, fit.name, update.needs_refit())
    if not policy.accepts(record):
        return None
    IndexStore(inputs.stores).save_index(record, data=data, models=build_models(data, update.assign_rows(job), inputs))
    return record


def _save_fit(
    record: IndexRecord, rows: IndexRows, data: IndexData, topics: FittedTopics, inputs: IndexInputs
) -> IndexRecord:
    models, state = build_models(data, topics, inputs), (rows.spellings, rows.keyword_paths, topics)
    IndexStore(inputs.stores).save_index(record, data=data, models=models, fit=state)
    return record


def _load_fit(store: IndexStore, config: ConfigKey) -> _Fit | None:
    """Load the latest of the fits that share most of `config`. The rows of any fit by the same code still apply."""
    for record in next(filter(None, map(store.list_fits, reversed(config))), []):
        cache = store.open_cache(record.name)
        with suppress(CorruptStoreError):
            data, (spellings, keyword_paths, topics) = cache.load_value("data"), cache.load_value("fit")
            rows = IndexRows(data.table, spellings, keyword_paths, data.places, data.place_indices)
            return _Fit(record.name, data, rows, topics)
    return None


def _read_changed_rows(
    reader: CatalogReader, keys: RowKeys, fit: _Fit | None, inputs: IndexInputs, job: Job
) -> IndexRows:
    """Return the rows of `keys`, reading from the catalog only those that `fit` lacks."""
    old_stamps = fit.data.stamps if fit else keys.stamps[:0]
    old_rows = lookup_values(old_stamps, np.arange(len(old_stamps)), keys.stamps)
    item_ids = keys.item_ids[old_rows < 0]
    rows = read_rows(reader.iterate_photos(item_ids.tolist()), len(item_ids), inputs, job)
    if fit and len(item_ids) < len(old_rows):
        rows = merge_rows(fit.rows, rows, old_rows)
    rows.table.added[:] = np.where(keys.added > 0, keys.added.astype("datetime64[s]"), np.datetime64("NaT", "s"))
    return rows


def _load_embeddings(
    vector_keys: NDArray[np.int64], fit: _Fit | None, inputs: IndexInputs
) -> NDArray[np.float16] | None:
    """Return the embeddings of `vector_keys`, reading from the feature store only those that `fit` lacks."""
    if not (extractor := select_extractor(inputs.settings)):
        return None
    if not fit or fit.data.embeddings is None:
        return extractor.load_embeddings(vector_keys)
    old_keys = compute_vector_keys(fit.data.table.fingerprints, fit.data.table.orientations)
    old_rows = lookup_values(old_keys[fit.data.has_vector], np.flatnonzero(fit.data.has_vector), vector_keys)
    embeddings = fit.data.embeddings[old_rows]
    new_embeddings = extractor.load_embeddings(vector_keys[old_rows < 0])
    embeddings[old_rows < 0] = 0 if new_embeddings is None else new_embeddings
    return embeddings
