"""Application of the user's tag rules to one photo."""

import re
from functools import cache

from organizer.model.feedback import TagRules
from organizer.model.photos import Photo
from organizer.tags.normalization import list_tag_variants, normalize_tag, strip_accents

# Separators of a keyword list or hierarchy that a program stored as one keyword.
_KEYWORD_SEPARATOR = re.compile(r"[,;|/\\>，、；]")


def get_keywords(photo: Photo, rules: TagRules) -> tuple[str, ...]:
    """Return the flat keywords and hierarchy leaves of `photo`, minus its hidden tags, plus its added tags."""
    keywords = photo.keywords
    if photo.hierarchical:
        leaves = (path.rpartition("|")[2] for path in photo.hierarchical)
        keywords = tuple(dict.fromkeys((*keywords, *filter(None, leaves))))
    if hidden_tags := rules.hidden.get(photo.fingerprint):
        variants = {variant for tag in hidden_tags for variant in list_tag_variants(tag)}
        keywords = tuple(keyword for keyword in keywords if compute_match_key(keyword) not in variants)
    if added_tags := rules.added.get(photo.fingerprint):
        existing_keys = {normalize_tag(keyword) for keyword in keywords}
        keywords += tuple(tag for tag in added_tags if normalize_tag(tag) not in existing_keys)
    return keywords


def compute_match_key(text: str) -> str:
    """Return `text` without case, separators and optional accents, for lookup in a set of tag variants."""
    return strip_accents(normalize_tag(text))


class TagFilter:
    """Removal of hidden tags from exported photos, in every spelling and at every hierarchy level."""

    def __init__(self, rules: TagRules) -> None:
        self._rules = rules
        merged_by_target: dict[str, list[str]] = {}
        for tag, target in rules.merged.items():
            merged_by_target.setdefault(compute_match_key(target), [target]).append(tag)
        merge_groups = [
            {variant for tag in tags for variant in list_tag_variants(tag)} for tags in merged_by_target.values()
        ]

        @cache
        def expand_variants(tags: tuple[str, ...]) -> frozenset[str]:
            variants = frozenset(variant for tag in tags for variant in list_tag_variants(tag))
            return variants.union(*(group for group in merge_groups if not group.isdisjoint(variants)))

        self._expand_variants = expand_variants
        self.ignored_variants = expand_variants(tuple(rules.ignored))

    def get_hidden_variants(self, fingerprint: int) -> frozenset[str]:
        """Return the match keys of the tags hidden on a photo, and of the tags merged with those."""
        return self._expand_variants(self._rules.hidden.get(fingerprint, ()))

    def apply_rules(self, photo: Photo) -> Photo:
        """Return `photo` with its effective `keywords`, and no hidden tag in `hierarchical` or `origins`."""
        if variants := self.get_hidden_variants(photo.fingerprint):
            paths = (path.split("|") for path in photo.hierarchical)
            # A path whose leaf is hidden is dropped whole; otherwise its parent would become a keyword.
            visible_paths = (_remove_tags(levels, variants) for levels in paths if _remove_tags(levels[-1:], variants))
            photo = photo._replace(
                keywords=_remove_tags(photo.keywords, variants),
                hierarchical=tuple(dict.fromkeys(map("|".join, visible_paths))),
                origins=tuple((source, _remove_tags(keywords, variants)) for source, keywords in photo.origins),
            )
        return photo._replace(keywords=get_keywords(photo, self._rules))


def _remove_tags(keywords: tuple[str, ...] | list[str], variants: frozenset[str]) -> tuple[str, ...]:
    """Drop the keywords that match `variants`. A packed list that contains a match is replaced by its other parts."""
    visible_keywords: list[str] = []
    for keyword in keywords:
        if compute_match_key(keyword) not in variants:
            parts = [part.strip() for part in _KEYWORD_SEPARATOR.split(keyword)]
            visible_parts = [part for part in parts if compute_match_key(part) not in variants]
            visible_keywords += [keyword] if visible_parts == parts else filter(None, visible_parts)
    return tuple(visible_keywords)
