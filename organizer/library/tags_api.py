"""`Library.tags`: the user's corrections to tags. They are stored as feedback; no photo or sidecar is changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from organizer.errors import OrganizerError
from organizer.feedback.label_edits import normalize_label_name
from organizer.formatting import format_count, format_list, format_quoted
from organizer.jobs import Job
from organizer.library.edit_result import EditResult
from organizer.library.path_resolution import PathResolver, PhotoSelection
from organizer.library.recovery import Provider
from organizer.model.feedback import FeedbackEditor, TagRules
from organizer.model.photos import PhotoSet
from organizer.search.term_kinds import build_name_key
from organizer.storage.feedback_store import FeedbackStore
from organizer.tags.normalization import normalize_tag

if TYPE_CHECKING:
    from organizer.indexing.index import Index
    from organizer.tags.matrix import TagUsage


class TagsApi:
    """Each `tag` argument may be any spelling of the tag."""

    def __init__(
        self, store: FeedbackStore, resolver: PathResolver, index: Provider[Index], edit_feedback: FeedbackEditor
    ) -> None:
        self._store = store
        self._resolver, self._index, self._edit_feedback = resolver, index, edit_feedback
        self._cached_ranking: tuple[Index, list[tuple[str, str]]] | None = None

    @property
    def rules(self) -> TagRules:
        return self._store.read().tag_rules

    def uses(self, job: Job | None = None) -> list[TagUsage]:
        """List each spelling of each keyword with its cleanup outcome, most frequent first."""
        return self._index.read(lambda index: index.data.keywords.list_usages(), job or Job())

    def get_top_tags(self, photos: PhotoSet) -> dict[str, float]:
        """Return the most frequent tags of `photos`, each with the fraction of them that has it."""
        from organizer.hierarchy.topic_names import compute_key_tags

        return self._index.read(lambda i: compute_key_tags(i.data.keywords, photos.map_rows(i.data.table)), Job())

    def complete_prefix(self, prefix: str, limit: int = 10) -> list[str]:
        """Return up to `limit` tags that start with `prefix`, most frequent first."""
        normalized_prefix = build_name_key(prefix)
        matches = (
            name for key, name in self._index.read(self._rank_by_count, Job()) if key.startswith(normalized_prefix)
        )
        return [name for name, _ in zip(matches, range(limit), strict=False)]

    def ignore(self, *tags: str) -> EditResult:
        """Exclude `tags` from clustering and from node names."""
        return self._set_rule(tags, "ignored", lambda r, names: replace(r, ignored=r.ignored | set(names)))

    def keep(self, *tags: str) -> EditResult:
        """Exempt `tags` from cleanup, so that they are neither dropped nor merged."""
        return self._set_rule(tags, "kept as written", lambda r, names: replace(r, kept=r.kept | set(names)))

    def merge(self, tags: Iterable[str], into: str) -> EditResult:
        target = normalize_label_name(into)
        others = [
            tag for tag in ([tags] if isinstance(tags, str) else tags) if normalize_tag(tag) != normalize_tag(target)
        ]

        def edit(rules: TagRules, names: list[str]) -> TagRules:
            keys = set(map(normalize_tag, names))
            # Redirect merges into `names` to `target`, and drop any merge of `target`, so that no chain forms.
            merged = {tag: target if normalize_tag(to) in keys else to for tag, to in rules.merged.items()}
            merged = {tag: to for tag, to in merged.items() if normalize_tag(tag) != normalize_tag(target)}
            return replace(rules, merged=merged | dict.fromkeys(names, target))

        return self._set_rule(others, f"merged into {format_quoted(target)}", edit)

    def reset(self, *tags: str) -> EditResult:
        """Remove the rules for `tags`."""
        return self._set_rule(tags, "left to clean-up", lambda rules, _: rules)

    def add(self, photos: PhotoSelection, tag: str) -> EditResult:
        """Add `tag` to `photos`. This also accepts a suggestion."""
        fingerprints, name = self._resolver.resolve_fingerprints(photos), normalize_label_name(tag)
        return self._save_rules(
            f"{format_quoted(name)} added to {format_count(len(fingerprints), 'photo')}",
            lambda r: replace(
                r, added=_add_tag(r.added, fingerprints, name), hidden=_remove_tag(r.hidden, fingerprints, name)
            ),
        )

    def hide(self, photos: PhotoSelection, tag: str) -> EditResult:
        """Remove `tag` from `photos`, whether their files or the user supplied it."""
        fingerprints, name = self._resolver.resolve_fingerprints(photos), normalize_label_name(tag)
        return self._save_rules(
            f"{format_quoted(name)} hidden on {format_count(len(fingerprints), 'photo')}",
            lambda r: replace(
                r, added=_remove_tag(r.added, fingerprints, name), hidden=_add_tag(r.hidden, fingerprints, name)
            ),
        )

    def _rank_by_count(self, index: Index) -> list[tuple[str, str]]:
        cached = self._cached_ranking
        if not cached or cached[0] is not index:
            tags = index.data.keywords
            order = (-np.bincount(tags.matrix.indices, minlength=len(tags.names))).argsort(kind="stable").tolist()
            self._cached_ranking = cached = (
                index,
                [(build_name_key(tags.names[i]), tags.names[i]) for i in order],
            )
        return cached[1]

    def _set_rule(
        self, tags: Iterable[str], outcome: str, edit: Callable[[TagRules, list[str]], TagRules]
    ) -> EditResult:
        """Replace any existing rule for each of `tags` with the one that `edit` adds."""
        if not (names := list(map(normalize_label_name, tags))):
            raise OrganizerError("Choose at least one other tag.")
        keys = set(map(normalize_tag, names))

        def clear_rules(rules: TagRules) -> TagRules:
            return replace(
                rules,
                ignored=frozenset(tag for tag in rules.ignored if normalize_tag(tag) not in keys),
                kept=frozenset(tag for tag in rules.kept if normalize_tag(tag) not in keys),
                merged={tag: target for tag, target in rules.merged.items() if normalize_tag(tag) not in keys},
            )

        return self._save_rules(
            f"{format_list(list(map(format_quoted, names)))} {outcome}", lambda rules: edit(clear_rules(rules), names)
        )

    def _save_rules(self, summary: str, edit: Callable[[TagRules], TagRules]) -> EditResult:
        self._edit_feedback(summary, lambda f: replace(f, tag_rules=edit(f.tag_rules)))
        return EditResult(summary)


def _remove_tag(tags: Mapping[int, tuple[str, ...]], photos: list[int], tag: str) -> dict[int, tuple[str, ...]]:
    key = normalize_tag(tag)
    changed = {p: tuple(other for other in tags[p] if normalize_tag(other) != key) for p in photos if p in tags}
    return {photo: remaining for photo, remaining in {**tags, **changed}.items() if remaining}


def _add_tag(tags: Mapping[int, tuple[str, ...]], photos: list[int], tag: str) -> dict[int, tuple[str, ...]]:
    others = _remove_tag(tags, photos, tag)
    return others | {photo: tuple(sorted((*others.get(photo, ()), tag))) for photo in photos}
