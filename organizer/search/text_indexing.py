"""Filling of the full-text index from the catalog."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from organizer.indexing.index import Index, IndexInputs
from organizer.indexing.index_store import IndexStore
from organizer.indexing.row_keys import read_row_keys
from organizer.jobs import Job, Runner
from organizer.model.photo_edits import apply_edits, count_people
from organizer.model.photos import Photo
from organizer.model.places import Place
from organizer.model.tree_arrays import lookup_values
from organizer.search.term_kinds import build_name_key
from organizer.storage.fulltext_index import FullTextIndex, PhotoTexts
from organizer.tags.rules import get_keywords


def open_fulltext_index(index: Index, run_work: Runner, job: Job) -> FullTextIndex:
    """Return the full-text index of `index`. On first use, `run_work` adds the photos that its fit's texts lack."""
    record = index.record
    fulltext_index = FullTextIndex(IndexStore(index.inputs.stores).open_cache(record.fit_name).directory, record.name)
    if not fulltext_index.is_filled():
        data, people = index.data, list(count_people(index.data.table.people))
        run_work(
            partial(_fill_index, fulltext_index, index.inputs, data.stamps, data.places, data.place_indices, people),
            job,
        )
    return fulltext_index


def _fill_index(
    fulltext_index: FullTextIndex,
    inputs: IndexInputs,
    stamps: NDArray[np.int64],
    places: list[Place],
    place_indices: NDArray[np.int32],
    person_names: list[str],
    job: Job,
) -> None:
    place_names = [[*place.names, *place.other_names] for place in places]
    place_texts = [*map("\n".join, place_names), ""]

    def read_texts(rows: NDArray[np.intp]) -> Iterator[tuple[int, PhotoTexts]]:
        with inputs.stores.catalog.open_reader() as reader:
            keys = read_row_keys(reader, inputs)
            item_ids = lookup_values(keys.stamps, keys.item_ids, stamps[rows])
            photos = reader.iterate_photos(item_ids[item_ids >= 0].tolist())
            for row, photo in zip(rows[item_ids >= 0].tolist(), photos, strict=True):
                job.raise_if_cancelled()
                yield (
                    row,
                    _extract_texts(apply_edits(photo, inputs.corrections), place_texts[place_indices[row]], inputs),
                )

    first_names = (name.partition(" ")[0] for name in person_names)
    names = {*person_names, *first_names}.union(*place_names)
    fulltext_index.insert_texts(stamps, read_texts, map(build_name_key, names))


def _extract_texts(photo: Photo, place_text: str, inputs: IndexInputs) -> PhotoTexts:
    ancestors = (path.rpartition("|")[0] for path in photo.hierarchical)
    keywords = get_keywords(photo, inputs.rules)
    return PhotoTexts(
        tags="\n".join(keywords),
        text="\n".join(filter(None, (photo.title, photo.description, photo.relative_path, *ancestors))),
        camera=photo.camera or "",
        place=place_text,
        person="\n".join(person.name for person in photo.people),
        state="" if keywords else "untagged",
    )
