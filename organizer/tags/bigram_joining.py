"""Reassembly of the overlapping character pairs into which Chinese and Japanese text is tokenized."""

import re
from collections.abc import Mapping
from math import isclose

_BIGRAM = re.compile("[\u3400-\u9fff々]{2}")
_FREQUENCY_TOLERANCE = 0.2  # The pairs of one word are on nearly the same photos.


def join_bigrams(
    name: str, name_tags: tuple[str, ...], frequencies: Mapping[str, float]
) -> tuple[str, tuple[str, ...]]:
    """Return `name` with each pair extended to its whole word, and the tags that it then consists of.

    `frequencies` maps the node's top tags to the fraction of its photos that have them.
    """
    if not name.startswith(listed_tags := ", ".join(name_tags)):
        return name, name_tags
    words, used_tags = [], []
    for tag in name_tags:
        if tag not in used_tags:
            chain = _build_chain(tag, frequencies) if _BIGRAM.fullmatch(tag) else [tag]
            words.append(chain[0] + "".join(bigram[1] for bigram in chain[1:]))
            used_tags += chain
    return ", ".join(words) + name.removeprefix(listed_tags), tuple(dict.fromkeys(used_tags))


def _build_chain(bigram: str, frequencies: Mapping[str, float]) -> list[str]:
    """Return the run of overlapping, equally frequent pairs that contains `bigram`."""
    chain = [bigram]
    candidates = [
        tag
        for tag, frequency in frequencies.items()
        if _BIGRAM.fullmatch(tag) and isclose(frequency, frequencies[bigram], rel_tol=_FREQUENCY_TOLERANCE)
    ]
    for _ in candidates:
        for tag in candidates:
            if tag not in chain and tag[0] == chain[-1][1]:
                chain.append(tag)
            elif tag not in chain and tag[1] == chain[0][0]:
                chain.insert(0, tag)
    return chain
