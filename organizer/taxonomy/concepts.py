"""The built-in concepts, parsed from `resources/taxonomy`. docs/methods/taxonomy.md describes the syntax."""

import re
from functools import cache
from typing import NamedTuple

from organizer.runtime.app_directories import get_resource_path

NO_CONCEPT = -1
_INDENT_WIDTH = 2
_ENTRY_PATTERN = re.compile(
    r"(?P<flags>[~!*]*)(?:(?P<name>[^:]+): )?(?P<term>[^,(+]+)(?P<plural>\+)?"
    r"(?: ?\((?P<hint>.+)\))?(?:, (?P<synonyms>.+))?"
)


class Concept(NamedTuple):
    name: str  # The display name.
    parent: int  # An index below the concept's own, or `NO_CONCEPT`.
    terms: tuple[str, ...] = ()  # The tags that mean it. A final "?" marks one that often means something else.
    phrase: str = ""  # Its description for the picture model; empty if pixels are no evidence for it.
    is_backdrop: bool = False  # Usually the setting of a photo that also has another subject.
    is_place: bool = False
    translations: tuple[str, ...] = ()

    def get_names(self) -> tuple[str, ...]:
        """Return the terms that say no more and no less than the concept: its name, singular and translations."""
        return self.name, *self.terms[:1], *self.translations


@cache
def load_concepts() -> tuple[Concept, ...]:
    """Return the subjects and then the places, each parent before its children."""
    concepts: list[Concept] = []
    for file_name in ("subjects.txt", "places.txt"):
        ancestors = [NO_CONCEPT]
        for line in _read_lines(file_name):
            del ancestors[1 + (len(line) - len(line.lstrip())) // _INDENT_WIDTH :]
            parent = ancestors[-1]
            is_backdrop = parent != NO_CONCEPT and concepts[parent].is_backdrop
            for entry in line.strip().split("; "):
                concepts.append(_parse_entry(entry, parent, is_backdrop, is_place=file_name == "places.txt"))
            ancestors.append(len(concepts) - 1)
    names = [concept.name for concept in concepts]
    for line in _read_lines("translations.txt"):
        name, terms = line.split(": ")
        index = names.index(name)
        concepts[index] = concepts[index]._replace(translations=tuple(terms.split(", ")))
    return tuple(concepts)


def _read_lines(file_name: str) -> list[str]:
    lines = get_resource_path("taxonomy", file_name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _parse_entry(entry: str, parent: int, is_backdrop: bool, *, is_place: bool) -> Concept:
    match = _ENTRY_PATTERN.fullmatch(entry)
    if not match:
        raise ValueError(f"Invalid taxonomy entry: {entry!r}.")
    term = match["term"].strip()
    noun = term.removesuffix("?")
    name = match["name"] or noun[0].upper() + (_pluralize_noun(noun) if match["plural"] else noun)[1:]
    article = match["plural"] and ("an" if noun[0].lower() in "aeiou" else "a")
    is_visible = "!" in match["flags"] if is_place else "*" not in match["flags"]
    phrase = " ".join(filter(None, (article, noun, match["hint"]))) if is_visible else ""
    terms = (term, *(match["synonyms"].split(", ") if match["synonyms"] else ()), *filter(None, [match["name"]]))
    return Concept(name, parent, terms, phrase, is_backdrop or "~" in match["flags"], is_place)


def _pluralize_noun(noun: str) -> str:
    if re.search(r"(s|x|ch|sh|[tm]ato|volcano|mosquito)$", noun):
        return noun + "es"
    return re.sub(r"(?<=[^aeou])y$", "ie", noun) + "s"
