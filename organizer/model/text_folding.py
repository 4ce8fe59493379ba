"""The form in which search compares text: without case or diacritics."""

import re
import unicodedata
from functools import cache

# The accents of Latin, Greek and Cyrillic, and the optional vowel marks of Hebrew and Arabic. The marks of Indic
# scripts, Thai and Japanese stay, since writers never omit them.
DIACRITICS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c2\u05c7\u0640\u064b-\u065f\u0670ʻʼ]")
_EXTENDED_LATIN_LETTER = re.compile("[\u00e6-\u02af]")
_LETTER_REPLACEMENTS = {"æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "ı": "i", "ə": "e"}
_MODIFIED_LETTER_NAME = re.compile("LATIN SMALL LETTER (.) WITH ")


def fold_text(text: str) -> str:
    """Return `text` in lowercase and without diacritics: "Łódź" gives "lodz", and "Αθήνα" gives "αθηνα"."""
    if text.isascii():
        return text.lower()
    letters = DIACRITICS.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold()))
    return unicodedata.normalize("NFC", _EXTENDED_LATIN_LETTER.sub(lambda match: _get_base_letters(match[0]), letters))


@cache
def _get_base_letters(letter: str) -> str:
    """Remove a stroke or hook, as in "ø", which Unicode does not decompose."""
    match = _MODIFIED_LETTER_NAME.match(unicodedata.name(letter))
    return match[1].lower() if match else _LETTER_REPLACEMENTS.get(letter, letter)
