"""The mapping from each spelling to its tag, or to the reason that it is dropped."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from organizer.model.feedback import TagRules
from organizer.model.tag_cleanup import CleanupReason
from organizer.tags.noise import classify_noise, find_equipment_tags, is_filler
from organizer.tags.normalization import list_singular_candidates, list_tag_variants, normalize_tag, strip_accents
from organizer.tags.occurrences import TagOccurrences, TagSource
from organizer.tags.word_lists import load_word_list

_TEXT_SOURCES = (TagSource.ANCESTOR, TagSource.TITLE, TagSource.CAPTION)


class TagVocabulary(NamedTuple):
    """The normalization result, indexed by spelling. A tag is identified by the key of one of its spellings."""

    keys: list[str]
    tags: list[str | None]  # None where the spelling is dropped.
    reasons: list[CleanupReason | None]  # The reason for dropping the spelling, or the user rule that applies.
    is_filler_word: NDArray[np.bool_]  # True if the spelling counts as a keyword but not as a word in text.
    names: dict[str, str]  # Tag to display name.
    exempt_tags: set[str]  # The tags that the user exempted from clean-up.


def build_vocabulary(occurrences: TagOccurrences, rules: TagRules) -> TagVocabulary:
    """Map each spelling in `occurrences` to a tag. The user's `rules` override noise detection."""
    spellings = occurrences.spellings
    keys = [normalize_tag(spelling) for spelling in spellings]
    keyword_counts = occurrences.matrices_by_source[TagSource.KEYWORD].sum(axis=0)
    text_counts = np.sum([occurrences.matrices_by_source[source].sum(axis=0) for source in _TEXT_SOURCES], axis=0)

    kept_keys = {normalize_tag(tag) for tag in rules.kept}
    tags_by_key = _merge_variants(keys, (keyword_counts + text_counts).tolist(), kept_keys)
    merge_targets = _resolve_merges(rules, tags_by_key)
    ignored = {_resolve_tag(tag, tags_by_key) for tag in rules.ignored}
    exempt_tags = (
        kept_keys | set(merge_targets.values()) | {_resolve_tag(tag, tags_by_key) for tag in occurrences.added}
    )
    tags: list[str | None] = []
    reasons = _classify_spellings(occurrences, keys)
    for index, key in enumerate(keys):
        unmerged_tag = tags_by_key[key]
        tag = merge_targets.get(unmerged_tag, unmerged_tag)
        if unmerged_tag in ignored or tag in ignored:
            reasons[index] = CleanupReason.IGNORED
        elif tag != unmerged_tag:
            reasons[index] = CleanupReason.MERGED
        elif tag and tag in exempt_tags:
            reasons[index] = CleanupReason.KEPT if tag in kept_keys else None
        tags.append(tag if reasons[index] in (None, CleanupReason.MERGED, CleanupReason.KEPT) else None)

    names = {_resolve_tag(target, tags_by_key): target for target in sorted(rules.merged.values())}
    unmerged_tags = [None if reason is CleanupReason.MERGED else tag for tag, reason in zip(tags, reasons, strict=True)]
    names |= _select_display_names(spellings, unmerged_tags, keyword_counts, text_counts)
    is_filler_word = text_counts > 0
    is_filler_word[is_filler_word] = [
        keys[index] not in kept_keys and is_filler(keys[index]) for index in np.flatnonzero(is_filler_word).tolist()
    ]
    return TagVocabulary(keys, tags, reasons, is_filler_word, names, exempt_tags)


def _select_display_names(
    spellings: list[str], tags: list[str | None], keyword_counts: NDArray[np.int64], text_counts: NDArray[np.int64]
) -> dict[str, str]:
    """Return each tag's most frequent spelling: by keyword count, then text count, then the spelling itself."""
    best_ranks: dict[str, tuple[int, int, str]] = {}
    for tag, rank in zip(tags, zip(keyword_counts.tolist(), text_counts.tolist(), spellings, strict=True), strict=True):
        if tag and (rank[0] or rank[1]) and rank > best_ranks.setdefault(tag, rank):
            best_ranks[tag] = rank
    return {tag: spelling.strip() for tag, (_, _, spelling) in best_ranks.items()}


def _classify_spellings(occurrences: TagOccurrences, keys: list[str]) -> list[CleanupReason | None]:
    reasons = [classify_noise(spelling, key) for spelling, key in zip(occurrences.spellings, keys, strict=True)]
    is_equipment = np.array([reason is CleanupReason.EQUIPMENT for reason in reasons], bool)
    keywords = occurrences.matrices_by_source[TagSource.KEYWORD]
    cameras = occurrences.matrices_by_source[TagSource.CAMERA]
    equipment_keys = {keys[index] for index in find_equipment_tags(keys, is_equipment, keywords, cameras)}
    equipment_keys.update(keys[index] for index in np.unique(cameras.indices) if " " in occurrences.spellings[index])
    return [
        reason or (CleanupReason.EQUIPMENT if key in equipment_keys else None)
        for key, reason in zip(keys, reasons, strict=True)
    ]


def _merge_variants(keys: list[str], usage_counts: list[int], kept_keys: set[str]) -> dict[str, str]:
    """Map each key to its tag by merging accent and plural variants, except for `kept_keys`."""
    totals: Counter[str] = Counter()
    for key, usage_count in zip(keys, usage_counts, strict=True):
        if not key.isascii():
            totals[key] += usage_count
    tags_by_key = {key: key for key in keys}
    # Only the most frequent accented form merges with the unaccented key, so "pâte" and "pâté" stay distinct.
    assigned_keys = set(kept_keys)
    for key in sorted(totals, key=lambda key: (-totals[key], key)):
        unaccented = strip_accents(key)
        if (
            unaccented != key
            and unaccented not in assigned_keys
            and key not in kept_keys
            and unaccented not in load_word_list("stop")
        ):
            assigned_keys.add(unaccented)
            tags_by_key[key] = unaccented
    known_tags = set(tags_by_key.values())
    for key, tag in tags_by_key.items():
        if (candidates := list_singular_candidates(tag)) and key not in kept_keys:
            tags_by_key[key] = next((singular for singular in candidates if singular in known_tags), tag)
    return tags_by_key


def _resolve_tag(spelling: str, tags_by_key: dict[str, str]) -> str:
    """Return the tag for a rule's `spelling`, even if the library has only a variant of it."""
    variants = list_tag_variants(spelling)
    return next((tags_by_key[variant] for variant in variants if variant in tags_by_key), variants[0])


def _resolve_merges(rules: TagRules, tags_by_key: dict[str, str]) -> dict[str, str]:
    """Return the final target of each merged tag. Follow chains; a cycle resolves to its alphabetically first tag."""
    direct_targets = {
        _resolve_tag(tag, tags_by_key): _resolve_tag(target, tags_by_key)
        for tag, target in sorted(rules.merged.items())
    }
    # Punctuation alone is no tag.
    direct_targets = {tag: target for tag, target in direct_targets.items() if tag and target}
    final_targets = {}
    for start in direct_targets:
        chain, tag = [], start
        while tag in direct_targets and tag not in chain:
            chain.append(tag)
            tag = direct_targets[tag]
        final_targets[start] = min(chain[chain.index(tag) :]) if tag in chain else tag
    return final_targets
