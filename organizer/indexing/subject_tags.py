"""Selection of the words that say what is in a photo, as opposed to when it was taken or where it is stored."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from organizer.cluster.coherence import CoherenceTest, find_batch_tags
from organizer.cluster.sparse_ops import replace_data
from organizer.cluster.types import PhotoFeatures
from organizer.indexing.occasions import NamedDirectory, Occasions
from organizer.model.feedback import TagRules
from organizer.model.photos import PhotoTable
from organizer.tags.matrix import TagTable
from organizer.tags.normalization import normalize_tag
from organizer.tags.rules import TagFilter, compute_match_key
from organizer.taxonomy.graph import Taxonomy

if TYPE_CHECKING:
    from numpy.typing import NDArray


def select_subject_tags(
    table: PhotoTable, tags: TagTable, embeddings: NDArray[np.float16] | None, occasions: Occasions, rules: TagRules
) -> TagTable:
    """Return `tags` with empty columns for occasion keywords, and with the names of subject directories added.

    `embeddings` are the picture model's, if it is on. Pixels decide where they exist; otherwise the other tags do.
    """
    groups, taxonomy = occasions.get_group_indices(), Taxonomy()
    coherence = CoherenceTest(PhotoFeatures(tags.matrix, table.fingerprints, embeddings), groups)
    is_occasion_tag = find_batch_tags(tags.matrix, groups)
    is_occasion_tag[[column for column in map(tags.find_column, rules.kept) if column is not None]] = False
    candidates = np.flatnonzero(is_occasion_tag)
    rows_by_candidate = tags.matrix[:, candidates].tocsc()
    for column, rows in zip(
        candidates, np.split(rows_by_candidate.indices, rows_by_candidate.indptr[1:]), strict=False
    ):
        is_subject = coherence.has_similar_embeddings(rows)
        if is_subject is None:
            is_subject = taxonomy.is_subject(tags.names[column]) or coherence.has_similar_tags(rows, int(column))
        is_occasion_tag[column] = not is_subject
    matrix = replace_data(tags.matrix, tags.matrix.data * ~is_occasion_tag[tags.matrix.indices]).copy()
    matrix.eliminate_zeros()

    def is_subject_directory(directory: NamedDirectory) -> bool:
        rows, column = np.arange(directory.start, directory.stop), tags.find_column(directory.name)
        if (is_subject := coherence.has_similar_embeddings(rows)) is not None:
            return is_subject
        # The name alone is not enough for storage: "Phone" does not hold photos of phones.
        has_subject_name = taxonomy.is_subject(directory.name) or (column is not None and not is_occasion_tag[column])
        return bool((has_subject_name and not directory.is_storage) or coherence.has_similar_tags(rows))

    # A directory with every photo distinguishes nothing.
    directories = [d for d in occasions.directories if not d.is_occasion and d.stop - d.start < len(table)]
    subject_directories = list(filter(is_subject_directory, directories))
    return _add_directory_tags(replace(tags, matrix=matrix), subject_directories, table, rules)


def _add_directory_tags(
    tags: TagTable, directories: list[NamedDirectory], table: PhotoTable, rules: TagRules
) -> TagTable:
    """Give each photo in `directories` their whole names as keywords, except where `rules` hides one."""
    if not directories:
        return tags
    columns_by_key, tag_filter = dict(tags.columns_by_key), TagFilter(rules)
    names = list(tags.names)
    has_hidden_tags = np.isin(table.fingerprints, np.fromiter(rules.hidden, np.int64))
    row_arrays, column_arrays = [], []
    for directory in directories:
        if (column := tags.find_column(directory.name)) is None:
            column = columns_by_key.setdefault(normalize_tag(directory.name), len(names))
            names += [directory.name] * (column == len(names))
        rows, key = np.arange(directory.start, directory.stop, dtype=np.int32), compute_match_key(directory.name)
        hidden_rows = [
            row
            for row in rows[has_hidden_tags[rows]]
            if key in tag_filter.get_hidden_variants(int(table.fingerprints[row]))
        ]
        row_arrays.append(np.setdiff1d(rows, np.array(hidden_rows, np.int32)))
        column_arrays.append(np.full_like(row_arrays[-1], column))
    coordinates, shape = (np.concatenate(row_arrays), np.concatenate(column_arrays)), (len(table), len(names))
    directory_tags = csr_array((np.ones(len(coordinates[0]), bool), coordinates), shape=shape).astype(np.float32)
    matrix = csr_array((tags.matrix.data, tags.matrix.indices, tags.matrix.indptr), shape=shape)
    return replace(tags, names=names, matrix=matrix.maximum(directory_tags), columns_by_key=columns_by_key)
