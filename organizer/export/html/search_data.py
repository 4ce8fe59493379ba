"""The data that lets search.js compare words as the library's search does."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from organizer.export.html.public_photos import PublicPhoto
from organizer.formatting import MONTH_NAMES
from organizer.model.text_folding import DIACRITICS, fold_text
from organizer.storage.fulltext_index import UNSPACED_CHARACTERS
from organizer.tags.compounds import build_containment_matrix
from organizer.tags.normalization import PLURAL_RULES, load_irregular_plurals, normalize_tag
from organizer.tags.word_lists import load_word_list

_LATIN_AND_GREEK_CODE_POINTS = range(0x80, 0x400)


def build_language_rules() -> dict[str, object]:
    """Return the built-in rules for case, diacritics, plurals and dates. They do not depend on the library."""
    letters = filter(str.islower, map(chr, _LATIN_AND_GREEK_CODE_POINTS))
    return {
        "diacritics": DIACRITICS.pattern,
        "irregular_plurals": sorted(load_irregular_plurals().items()),
        # For letters such as "ß" and "ø", which Unicode does not decompose.
        "letter_replacements": {
            letter: fold_text(letter)
            for letter in letters
            if unicodedata.is_normalized("NFKD", letter) and fold_text(letter) != letter
        },
        "months": [name.lower() for name in MONTH_NAMES],
        "not_plurals": sorted(load_word_list("not_plurals")),
        "plural_rules": [(plural, singular, stem.pattern) for plural, singular, stem in PLURAL_RULES],
        "stop_words": sorted(load_word_list("stop")),
        "unspaced_characters": UNSPACED_CHARACTERS.pattern,
    }


def find_tag_parts(tags: Sequence[str], photos: Sequence[PublicPhoto]) -> dict[int, list[int]]:
    """Map the index of each compound in `tags`, such as "siberiantiger", to the indices of the tags that it joins."""
    keys = {tag: normalize_tag(tag) for tag in tags}
    key_counts = Counter(keys[tag] for photo in photos for tag in photo.tags)
    indices_by_key = {keys[tag]: index for index, tag in enumerate(tags)}
    containment = build_containment_matrix(tags, indices_by_key, [key_counts[keys[tag]] for tag in tags])
    parts = defaultdict(list)
    for compound_index, part_index in zip(*containment.nonzero(), strict=True):
        parts[int(compound_index)].append(int(part_index))
    return parts
