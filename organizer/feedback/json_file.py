"""Saves and loads feedback as a JSON file, whose format is in docs/data.md."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from organizer.errors import OrganizerError
from organizer.feedback import album_json, directory_edits
from organizer.feedback import label_edits as edits
from organizer.feedback.label_paths import LabelResolver
from organizer.feedback.photo_edits import change_photo_edits, parse_edit
from organizer.model.feedback import Adjustment, AdjustmentAction, Feedback, TagRules, normalize_name
from organizer.model.photo_edits import EDIT_FIELDS, encode_edit_value
from organizer.model.photos import NameOrigin
from organizer.runtime.atomic_write import find_backup_path, write_atomically, write_durably
from organizer.sources.files import format_error_clause, read_bytes
from organizer.sources.text import decode_text
from organizer.tags.normalization import normalize_tag

FORMAT = "photo-organizer-feedback"
VERSION = 3
MAX_BYTES = 500 * 2**20

_PhotoTags = Mapping[int, tuple[str, ...]]


def save_feedback_file(feedback: Feedback, paths: Mapping[int, str], file: Path, library: Path) -> Path | None:
    """Write `feedback` to `file`. `paths` maps fingerprints to their paths in `library`, which are informational.

    If `file` has an entry that `feedback` lacks, copy it first and return the path of the copy.
    """

    def format_photos(fingerprints: Iterable[int]) -> dict[str, str]:
        return {_format_fingerprint(photo): paths.get(photo, "") for photo in sorted(fingerprints)}

    placed, adopted = _group_by_label(feedback.placements.items()), _group_by_label(feedback.adopted.items())
    rejected, rules = _group_by_label(feedback.rejections), feedback.tag_rules
    directories = [rule._asdict() for rule in sorted(feedback.directory_rules)]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "labels": [
            {
                "name": label.name,
                "name_origin": label.name_origin,
                "follows": label.follow_mode or "auto",
                "inside": None if label.parent is None else feedback.labels[label.parent].name,
                "placed": format_photos(placed.get(label.id, ())),
                "adopted": format_photos(adopted.get(label.id, ())),
                "rejected": format_photos(rejected.get(label.id, ())),
            }
            for label in sorted(feedback.labels.values())
        ],
        "tags": {
            "ignored": sorted(rules.ignored),
            "kept": sorted(rules.kept),
            "merged": dict(rules.merged),
            "added": {_format_fingerprint(photo): tags for photo, tags in rules.added.items()},
            "hidden": {_format_fingerprint(photo): tags for photo, tags in rules.hidden.items()},
        },
        "photos": {
            _format_fingerprint(photo): {"path": paths.get(photo, "")}
            | {name: encode_edit_value(value) for name, value in feedback.photo_edits.get_values(photo).items()}
            for photo in sorted({photo for name in EDIT_FIELDS for photo in getattr(feedback.photo_edits, name)})
        },
        **album_json.format_albums(feedback, paths, _format_fingerprint),
        **({"library": library.as_posix(), "directories": directories} if directories else {}),
        "adjustments": [
            {
                "sample": list(map(_format_fingerprint, a.sample)),
                "size": a.size,
                "steps": a.steps,
                "parts": a.parts,
                "action": a.action,
            }
            for a in feedback.adjustments
        ],
    }
    content = f"{json.dumps(document, ensure_ascii=False, indent=1)}\n".encode(errors="replace")
    backup_path = None
    try:
        if os.path.exists(file) and os.path.getsize(file) and not _is_superseded(file, json.loads(content)):
            backup_path = find_backup_path(file)
            write_durably(backup_path, file.read_bytes(), file)
        write_atomically(file, content)
    except OSError as error:
        raise OrganizerError(f"Cannot write {file}: {error.strerror}.") from error
    return backup_path


def load_feedback_file(feedback: Feedback, file: Path, origin_root: str, library: Path) -> Feedback:
    """Merge `file`, which takes precedence, into `feedback`. `origin_root` is the key of the open `library`."""
    document = _read_document(file)
    try:
        if int(document["version"]) > VERSION:
            raise OrganizerError(f"{file} was written by a newer Photo Organizer; upgrade to load it.")
        feedback = _merge_labels(feedback, document["labels"], origin_root)
        feedback = replace(feedback, tag_rules=_merge_tag_rules(feedback.tag_rules, document["tags"]))
        feedback = change_photo_edits(
            feedback, (parse_edit(_parse_fingerprint(photo), *item) for photo, *item in _list_photo_edits(document))
        )
        feedback = album_json.merge_albums(feedback, document, origin_root, _parse_fingerprint)
        rules = document.get("directories", ())
        feedback = directory_edits.merge_rules(feedback, rules, document.get("library"), library)
        return _merge_adjustments(feedback, document["adjustments"])
    except KeyError as error:
        raise OrganizerError(f"{file} is damaged: the field {error} is missing, so nothing was loaded.") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise OrganizerError(f"{file} is incomplete or damaged ({error}), so nothing was loaded.") from error


def _read_document(file: Path) -> dict[str, Any]:
    try:
        document = json.loads(decode_text(read_bytes(file, MAX_BYTES)))
    except OSError as error:
        raise OrganizerError(f"Cannot read {file}: {error.strerror}.") from error
    except OrganizerError as error:
        raise OrganizerError(f"{file} is not a feedback file: {format_error_clause(error)}") from error
    except (ValueError, RecursionError) as error:
        raise OrganizerError(f"{file} is not a feedback file: it is not valid JSON ({error}).") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise OrganizerError(f"{file} is not a feedback file.")
    return document


def _is_superseded(file: Path, document: dict[str, Any]) -> bool:
    """Test whether `document` has every entry of `file`. Refuse a `file` that is not a feedback file."""
    try:
        old_document = _read_document(file)
    except OrganizerError as error:
        raise OrganizerError(f"{file} exists and is not a feedback file, so it was left as it is.") from error
    try:
        return old_document["version"] <= VERSION and set(_list_entries(old_document)) <= set(_list_entries(document))
    except (KeyError, TypeError, AttributeError, ValueError):
        return False


def _list_entries(document: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    """Yield one tuple for each decision in `document`."""
    for label in document["labels"]:
        yield "label", label["name"], label["inside"]
        if label.get("follows", "auto") != "auto":
            yield "follows", label["name"], label["follows"]
        for relation in ("placed", "adopted", "rejected"):
            yield from ((relation, label["name"], photo) for photo in label[relation])
    tags = document["tags"]
    yield from ((rule, tag) for rule in ("ignored", "kept") for tag in tags[rule])
    yield from (("merged", *pair) for pair in tags["merged"].items())
    yield from ((rule, photo, tag) for rule in ("added", "hidden") for photo in tags[rule] for tag in tags[rule][photo])
    yield from ((photo, name, json.dumps(value, sort_keys=True)) for photo, name, value in _list_photo_edits(document))
    yield from album_json.list_album_entries(document)
    yield from ((rule["owner"], rule["action"], rule["path"]) for rule in document.get("directories", ()))
    for adjustment in document["adjustments"]:
        yield "adjustment", json.dumps({"action": "partition"} | adjustment, sort_keys=True)


def _list_photo_edits(document: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Yield the fingerprint, field and value of each photo edit. Versions 1 and 2 have none."""
    for photo, values in document.get("photos", {}).items():
        yield from ((photo, name, value) for name, value in values.items() if name != "path")


def _merge_labels(feedback: Feedback, entries: list[dict[str, Any]], origin_root: str) -> Feedback:
    entries_by_name = {normalize_name(edits.normalize_label_name(entry["name"])): entry for entry in entries}
    paths = [_get_label_path(entry, entries_by_name) for entry in entries]
    pairs = list(zip(paths, entries, strict=True))
    members = {
        _parse_fingerprint(photo): path for path, entry in pairs for photo in (*entry["adopted"], *entry["placed"])
    }
    resolver = LabelResolver(feedback, paths, members, origin_root="")
    # IDs are allocated in the order of the file, since a newer label can take photos from an older adopted one.
    label_ids = [resolver.resolve_or_create(path) for path in paths]
    created_labels = [
        resolver.feedback.labels[label_id]._replace(
            origin_root=""
            if entry["placed"] or entry["adopted"]
            else origin_root,  # A label with photos shows wherever they are.
            name_origin=_get_name_origin(entry, resolver.feedback.labels[label_id].name),
        )
        for label_id, entry in zip(label_ids, entries, strict=True)
        if label_id not in feedback.labels
    ]
    feedback = edits.upsert_labels(resolver.feedback, *created_labels)
    for label_id, entry in zip(label_ids, entries, strict=True):
        if "follows" in entry:
            feedback = edits.set_follow_mode(feedback, feedback.labels[label_id], entry["follows"])
        if entry["rejected"]:
            feedback = edits.reject_photos(feedback, label_id, set(map(_parse_fingerprint, entry["rejected"])))
        if entry["adopted"]:
            feedback = edits.adopt_photos(feedback, label_id, map(_parse_fingerprint, entry["adopted"]))
    return edits.place_photos(
        feedback,
        {_parse_fingerprint(p): n for n, entry in zip(label_ids, entries, strict=True) for p in entry["placed"]},
    )


def _get_name_origin(entry: dict[str, Any], name: str) -> NameOrigin:
    """Return the origin of `name`, which can differ from that of `entry` by a parent's name that was not typed."""
    origin: NameOrigin = entry["name_origin"] if entry.get("name_origin") in get_args(NameOrigin) else "unknown"
    return "unknown" if origin == "typed" and name != edits.normalize_label_name(entry["name"]) else origin


def _get_label_path(entry: dict[str, Any], entries_by_name: Mapping[str, dict[str, Any]]) -> tuple[str, ...]:
    """Return the names from the outermost ancestor of the label `entry` to the label itself."""
    names, parent_name = [edits.normalize_label_name(entry["name"])], entry["inside"]
    while parent_name is not None:
        if len(names) >= edits.MAX_NESTING:
            raise ValueError(f"the label {entry['name']!r} is inside itself or nested too deeply")
        names.append(edits.normalize_label_name(parent_name))
        parent_name = entries_by_name.get(normalize_name(names[-1]), {}).get("inside")
    return tuple(reversed(names))


def _merge_tag_rules(rules: TagRules, section: dict[str, Any]) -> TagRules:
    ignored, kept = (frozenset(_parse_tags(section[rule])) for rule in ("ignored", "kept"))
    merged = {
        edits.normalize_label_name(tag): edits.normalize_label_name(target) for tag, target in section["merged"].items()
    }
    added, hidden = (
        {_parse_fingerprint(p): _parse_tags(tags) for p, tags in section[rule].items()} for rule in ("added", "hidden")
    )
    loaded_keys = set(map(normalize_tag, (*ignored, *kept, *merged)))
    unmerged_keys = loaded_keys | set(
        map(normalize_tag, merged.values())
    )  # Otherwise two tags could each count as the other.

    def merge_photo_tags(current: _PhotoTags, loaded: _PhotoTags, opposite: _PhotoTags) -> _PhotoTags:
        result = {}
        for photo in current.keys() | loaded.keys():
            overridden_keys = set(map(normalize_tag, opposite.get(photo, ())))
            if tags := {
                *(t for t in current.get(photo, ()) if normalize_tag(t) not in overridden_keys),
                *loaded.get(photo, ()),
            }:
                result[photo] = tuple(sorted(tags))
        return result

    return TagRules(
        ignored=ignored | {tag for tag in rules.ignored if normalize_tag(tag) not in loaded_keys},
        kept=kept | {tag for tag in rules.kept if normalize_tag(tag) not in loaded_keys},
        merged={tag: target for tag, target in rules.merged.items() if normalize_tag(tag) not in unmerged_keys}
        | merged,
        added=merge_photo_tags(rules.added, added, hidden),
        hidden=merge_photo_tags(rules.hidden, hidden, added),
    )


def _parse_tags(tags: object) -> tuple[str, ...]:
    if not isinstance(tags, list):
        raise TypeError(f"tags must be a list, not {type(tags).__name__}")
    return tuple(map(edits.normalize_label_name, tags))


def _merge_adjustments(feedback: Feedback, entries: list[dict[str, Any]]) -> Feedback:
    adjustments = {(adjustment.sample, adjustment.action): adjustment for adjustment in feedback.adjustments}
    for entry in entries:
        sample = tuple(map(_parse_fingerprint, entry["sample"]))
        size, steps, parts = (int(entry[name]) for name in ("size", "steps", "parts"))
        if not sample or not 0 < size < 2**31 or abs(steps) > 1000 or not 0 <= parts <= 1000:
            raise ValueError(f"an adjustment is out of range: {len(sample)} samples, {size=}, {steps=}, {parts=}")
        if (action := entry.get("action", "partition")) not in get_args(AdjustmentAction):
            raise ValueError(f"action={action!r} is unknown")
        previous = adjustments.get((sample, action))
        adjustment_id = previous.id if previous else edits.allocate_id(a.id for a in adjustments.values())
        adjustments[sample, action] = Adjustment(adjustment_id, sample, size, steps, parts, action)
    return replace(feedback, adjustments=tuple(sorted(adjustments.values())))


def _group_by_label(pairs: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    photos: dict[int, list[int]] = {}
    for photo, label in pairs:
        photos.setdefault(label, []).append(photo)
    return photos


def _format_fingerprint(fingerprint: int) -> str:
    return fingerprint.to_bytes(8, signed=True).hex()


def _parse_fingerprint(text: str) -> int:
    if len(text) != 16:
        raise ValueError(f"{text!r} is not a fingerprint")
    return int.from_bytes(bytes.fromhex(text), signed=True)
