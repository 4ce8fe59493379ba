"""Detection of tags that do not describe a photo's content."""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from organizer.model.tag_cleanup import CleanupReason
from organizer.tags.word_lists import load_pattern, load_word_list

_MACHINE_TAG = re.compile(r"\w+:\w+=|https?://|darktable\||©")
# Numbers of three or four digits that are not years often name a thing, such as a 747 or a 911.
_DATE_OR_COUNTER = re.compile(r"\d{1,2}|0\d+|36[56]|(19|20)\d\d|\d{5,}")
_MIN_EQUIPMENT_FRACTION = 1 / 3  # The fraction of a candidate tag's photos that must indicate equipment.
_AFFIX_LENGTHS = range(2, 10)  # Lengths of the make that starts an equipment tag, or of the model that ends it.


def classify_noise(spelling: str, key: str) -> CleanupReason | None:
    """Return the reason that `spelling`, whose normalized form is `key`, is noise; None if it is not."""
    if not key or key in load_word_list("stop") or (len(key) == 1 and key.isascii() and key.isalpha()):
        return CleanupReason.STOP_WORD
    if _DATE_OR_COUNTER.fullmatch(key):
        return CleanupReason.NUMBER
    if _MACHINE_TAG.match(spelling) or load_pattern("bookkeeping").fullmatch(key):
        return CleanupReason.FILE_METADATA
    if load_pattern("gear").fullmatch(key):
        return CleanupReason.EQUIPMENT
    if " " not in spelling and load_pattern("social").fullmatch(key):
        return CleanupReason.SOCIAL
    return None


def is_filler(key: str) -> bool:
    """Return whether `key` is too uninformative to count when it occurs in text rather than as a keyword."""
    is_letter = len(key) == 1 and key < "\u3400"  # A single Chinese or Korean character is a word.
    return is_letter or key in load_word_list("filler") or sum(map(str.isdigit, key)) * 3 > len(key)


def find_equipment_tags(
    keys: list[str], is_equipment: NDArray[np.bool_], keywords: csr_array, cameras: csr_array
) -> NDArray[np.intp]:
    """Return the indices of the ambiguous `keys`, such as "olympus" and "d80", that this library uses for equipment.

    `keywords` and `cameras` are Boolean, with shape (photo_count, len(keys)). A key qualifies if it is on many photos
    from the camera of that name, or co-occurs with equipment tags. Some users tag the camera on every photo, so
    co-occurrence alone would drop "A380" or "kiss": the key must also be a prefix or suffix of an equipment tag.
    """
    match_likely, match_possible = load_pattern("likely_gear").fullmatch, load_pattern("maybe_gear").fullmatch
    candidates = np.flatnonzero([bool(match_likely(key) or match_possible(key)) for key in keys])
    affixes = {
        affix
        for index in np.flatnonzero(is_equipment)
        for length in _AFFIX_LENGTHS
        for affix in (keys[index][:length], keys[index][-length:])
    }
    has_equipment_name = np.array(
        [keys[index] in affixes or bool(match_likely(keys[index])) for index in candidates], bool
    )
    candidate_photos = keywords[:, candidates].T.astype(np.int32)
    photo_counts = candidate_photos.sum(axis=1)
    with_equipment_counts = candidate_photos @ (keywords @ is_equipment) * has_equipment_name
    with_camera_counts = np.zeros(len(candidates))
    camera_counts = cameras.sum(axis=0)
    cooccurrence = (candidate_photos @ cameras).tocoo()
    for candidate, camera, photo_count in zip(cooccurrence.row, cooccurrence.col, cooccurrence.data, strict=True):
        if (
            keys[candidates[candidate]] in keys[camera]
            and photo_count >= _MIN_EQUIPMENT_FRACTION * camera_counts[camera]
        ):
            with_camera_counts[candidate] += photo_count
    is_equipment_tag = (
        np.maximum(with_equipment_counts, with_camera_counts) >= _MIN_EQUIPMENT_FRACTION * photo_counts
    ) & (photo_counts > 0)
    return candidates[np.flatnonzero(is_equipment_tag)]
