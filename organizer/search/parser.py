"""The search language: words, "phrases", -exclusions, dates, field:value, OR and parentheses.

resources/gallery/search.js has the same grammar.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from organizer.errors import OrganizerError
from organizer.formatting import MONTH_NAMES, format_quoted
from organizer.model.feedback import normalize_name
from organizer.model.text_folding import fold_text
from organizer.views.predicates import FLAG_CODES, MEDIA_TYPES

FIELD_CHOICES = {"flag": tuple(FLAG_CODES), "type": MEDIA_TYPES, "is": ("untagged",)}
FIELDS = ("camera", "label", "album", "tag", "place", "person", "stars", "date", *FIELD_CHOICES)
MAX_TERMS = 64
MAX_DEPTH = 16

_NAMED_MONTH = rf"(?:(\d\d?)[ ])?(?a:({'|'.join(MONTH_NAMES)})),?[ ]([12]\d{{3}})"
# Parentheses that pair up inside a word, as in "IMG_1(2).jpg" and "(2).jpg", belong to it.
_TOKEN = re.compile(
    rf"""(?P<close>\)) | (?P<operator>(?-i:OR)(?![^\s()])) | (?P<minus>-?) (?:
        (?P<month>{_NAMED_MONTH})(?![^\s)])
        | (?:(?P<field>{"|".join(FIELDS)}):\s*)? (?:
            (?P<open>\((?![^\s()]*\)[^\s()]))
            | ["“”](?P<phrase>[^"“”]*)["“”]?
            | (?P<word>(?:\([^\s()]*\)|[^\s)])+)
            | (?=\)) | $
        )
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_QUOTES = '["“”]'
_DATE = r"[12]\d{3}(?:[-/.]\d\d?){0,2}"
_DATES = re.compile(rf"({_DATE})|({_DATE})?\.\.({_DATE})?")
_MIN_FIELD_PREFIX_LENGTH = 2
_MAX_COMPLETION_COUNT = 100


class Term(NamedTuple):
    field: str | None  # None for plain words.
    text: str
    is_excluded: bool


class Group(NamedTuple):
    """Matches a photo that matches every operand of at least one alternative."""

    alternatives: list[list[Term | Group]]
    is_excluded: bool = False


def parse_query(query: str) -> Group:
    """Parse `query`. An unclosed group ends with it; a stray ")" or "OR" and a lone "-" or "label:" are ignored."""
    tokens = list(_TOKEN.finditer(query))
    if (term_count := sum(bool(_get_text(token)) for token in tokens)) > MAX_TERMS:
        raise OrganizerError(f"A search can have at most {MAX_TERMS} terms, not {term_count}.")
    return Group(_parse_alternatives(iter(tokens), None, 0))


def require_terms(query: str) -> str:
    """Return `query`, or raise `OrganizerError` if it has no term and so would match every photo, as "album:" does."""
    if not parse_query(query).alternatives:
        raise OrganizerError(f"The query {format_quoted(query)} has no search term.")
    return query


def list_completions(
    query: str, complete_tag: Callable[[str], list[str]], name_sources: Mapping[str, Callable[[], Iterable[str]]]
) -> list[str]:
    """Return `query` with its last term completed to each matching tag, field name, or value of the term's field."""
    if not (last := _find_last_term(query)):
        return []
    field, prefix, start = (last["field"] or "").lower(), _get_text(last), query[: last.end("minus")]
    values = name_sources[field]() if field in name_sources else FIELD_CHOICES.get(field, ())
    names = [name for name in values if fold_text(name).startswith(fold_text(prefix))][:_MAX_COMPLETION_COUNT]
    if prefix and field in ("", "tag"):
        names = complete_tag(prefix)
    may_be_field = not field and len(last["word"] or "") >= _MIN_FIELD_PREFIX_LENGTH
    field_names = [f"{name}:" for name in FIELDS if may_be_field and name.startswith(prefix.lower())]
    return [start + term for term in (*(quote_term(name, field) for name in names), *field_names)]


def drop_incomplete_term(query: str) -> str:
    """Return `query` without a last term such as "date:201" or "stars:>", which is invalid until more is typed."""
    if not (last := _find_last_term(query)):
        return query
    field, text = (last["field"] or "").lower(), _get_text(last)
    is_date_prefix = not parse_period(text) and any(
        parse_period(text + suffix) for suffix in ("1", "11", "111", ".2000", "2000")
    )
    is_incomplete = (field == "date" and is_date_prefix) or (field == "stars" and not text.strip(">="))
    return query[: last.start()] if is_incomplete else query


def replace_term(query: str, field: str, old_text: str, new_text: str) -> str:
    """Return `query` with `new_text` in each term `field`:`old_text`, which is compared as a name."""

    def replace_token(token: re.Match[str]) -> str:
        token_field = (token["field"] or "").lower() or group_fields[-1]
        if token["open"]:
            group_fields.append(token_field)
        elif token["close"] and len(group_fields) > 1:
            group_fields.pop()
        elif token_field == field and normalize_name(_get_text(token)) == old_key:
            return token["minus"] + quote_term(new_text, field if token["field"] else "")
        return token[0]

    group_fields = [""]  # The field of each enclosing group, as in "album:(a OR b)".
    old_key = normalize_name(re.sub(_QUOTES, " ", old_text))
    return _TOKEN.sub(replace_token, query)


def quote_term(text: str, field: str = "") -> str:
    """Return the query syntax that matches `text` in `field` as one term."""
    return f"{field}:" * bool(field) + (text if text.isalnum() and text != "OR" else f'"{re.sub(_QUOTES, " ", text)}"')


def parse_period(text: str) -> tuple[np.datetime64, np.datetime64] | None:
    """Return the first and last year, month or day of "2019", "July 2019", "2019-07-14" or "2019..2021", or None."""
    if match := re.fullmatch(_NAMED_MONTH, text, re.IGNORECASE):
        day, month, year = match.groups()
        text = f"{year}-{MONTH_NAMES.index(month.capitalize()) + 1}{f'-{day}' if day else ''}"
    if not (match := _DATES.fullmatch(text)) or text == "..":
        return None
    try:
        first, last = _parse_date(match[1] or match[2] or "1000"), _parse_date(match[1] or match[3] or "9998")
    except ValueError:
        return None
    return first, last


def _parse_date(text: str) -> np.datetime64:
    return np.datetime64("-".join(part.zfill(2) for part in re.split("[-/.]", text)))


def _parse_alternatives(
    tokens: Iterator[re.Match[str]], group_field: str | None, depth: int
) -> list[list[Term | Group]]:
    """Consume `tokens` to the end of the current group. `group_field` applies to its terms that have no field."""
    if depth > MAX_DEPTH:
        raise OrganizerError(f"A search can have at most {MAX_DEPTH} levels of parentheses.")
    alternatives: list[list[Term | Group]] = [[]]
    for token in tokens:
        field, is_excluded = (token["field"] or "").lower() or group_field, bool(token["minus"])
        if token["close"] and depth:
            break
        if token["operator"]:
            alternatives.append([])
        elif token["open"] and (nested := _parse_alternatives(tokens, field, depth + 1)):
            # Redundant parentheses are dropped, so that "Mercury (planet)" remains the words of one tag.
            alternatives[-1] += [Group(nested, is_excluded)] if is_excluded or len(nested) > 1 else nested[0]
        elif text := _get_text(token):
            # In parentheses, a month may also be part of a tag, as in "Rome (July 2019)".
            alternatives[-1].append(Term("date" if token["month"] and not depth else field, text, is_excluded))
    return list(filter(None, alternatives))


def _get_text(token: re.Match[str]) -> str:
    return (token["month"] or token["phrase"] or token["word"] or "").strip()


def _find_last_term(query: str) -> re.Match[str] | None:
    """Return the token at the very end of `query`, if it is a term or the start of one."""
    last = [None, *_TOKEN.finditer(query)][-2]  # The very last match is the empty one at the end.
    return (
        last if last and last.end() == len(query) and not (last["close"] or last["operator"] or last["open"]) else None
    )
