"""Classification of query words into subjects, which the picture model can recognize, and names, which it cannot."""

import re
from functools import cache

from organizer.model.text_folding import fold_text
from organizer.tags.normalization import list_singular_candidates, normalize_tag
from organizer.taxonomy.concepts import load_concepts

# A counter with a prefix, as in "IMG_7002" and "DSC07002", or a name with an extension.
_FILE_NAME = re.compile(r"[^\W\d][-_]?\d{3}|\d_\d|\w\.[a-z][a-z\d]{2,3}$", re.IGNORECASE)


def build_name_key(text: str) -> str:
    """Return `text` without case, diacritics, spaces or punctuation."""
    return normalize_tag(fold_text(text))


def is_file_name(text: str) -> bool:
    return " " not in text and bool(_FILE_NAME.search(text))


def is_subject(text: str) -> bool:
    """Test whether `text` is a built-in subject or landmark, such as "beaches"."""
    key = build_name_key(text)
    return not _load_concept_keys()[0].isdisjoint([key, *list_singular_candidates(key)])


def is_well_known_place(text: str) -> bool:
    return build_name_key(text) in _load_concept_keys()[1]


@cache
def _load_concept_keys() -> tuple[set[str], set[str]]:
    """Return the keys of the subjects and landmarks, and those of the unambiguous terms for other places."""
    subject_keys: set[str] = set()
    place_keys: set[str] = set()
    for concept in load_concepts():
        terms = (*concept.terms, *concept.translations)
        if concept.phrase or not concept.is_place:
            subject_keys.update(map(build_name_key, terms))
        else:
            place_keys.update(build_name_key(term) for term in terms if not term.endswith("?"))
    return subject_keys, place_keys
