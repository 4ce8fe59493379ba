"""The word lists in `resources/words`: entries separated by white space, with `#` starting a comment line."""

import re
from functools import cache

from organizer.runtime.app_directories import get_resource_path


@cache
def load_word_list(name: str) -> frozenset[str]:
    lines = get_resource_path("words", f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(entry for line in lines if not line.startswith("#") for entry in line.casefold().split())


@cache
def load_pattern(name: str) -> re.Pattern[str]:
    """Compile the entries of the word list `name` into one alternation."""
    return re.compile("|".join(sorted(load_word_list(name))))
