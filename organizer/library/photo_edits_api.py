"""`Library.edits`: ratings, people, dates and towns. They are stored as feedback; no photo or sidecar is changed."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import timedelta
from functools import partial

from organizer.errors import OrganizerError
from organizer.feedback import photo_edits
from organizer.feedback.label_edits import normalize_label_name
from organizer.formatting import format_count, format_quoted
from organizer.indexing.index import Index
from organizer.library.edit_result import EditResult
from organizer.library.path_resolution import PathResolver, PhotoSelection
from organizer.library.rating_overlay import RatingOverlay
from organizer.library.recovery import Provider
from organizer.model.feedback import FeedbackEditor
from organizer.model.photo_edits import (
    EDIT_FIELDS,
    RATING_FIELDS,
    EditChange,
    EditField,
    FlagChoice,
    PeopleEdit,
    apply_edits,
    count_people,
)
from organizer.model.photos import Photo
from organizer.model.text_folding import fold_text
from organizer.storage.feedback_store import FeedbackStore

_NO_PHOTO_MESSAGE = "Choose at least one photo."
_FLAG_OUTCOMES = {"pick": "picked", "reject": "rejected", "none": "unflagged"}


class PhotoEditsApi:
    def __init__(
        self,
        store: FeedbackStore,
        resolver: PathResolver,
        index: Provider[Index],
        overlay: RatingOverlay,
        edit_feedback: FeedbackEditor,
    ) -> None:
        self._store, self._resolver, self._overlay, self._edit_feedback = store, resolver, overlay, edit_feedback
        self._index = index

    def rate(self, stars: int, photos: PhotoSelection) -> EditResult:
        photo_edits.validate_stars(stars)
        return self._set_value(photos, "stars", stars, f"rated {format_count(stars, 'star')}")

    def flag(self, flag: FlagChoice, photos: PhotoSelection) -> EditResult:
        photo_edits.validate_flag(flag)
        return self._set_value(photos, "flag", flag, _FLAG_OUTCOMES[flag])

    def keep_and_reject(self, kept: PhotoSelection, rejected: PhotoSelection) -> EditResult:
        """Pick `kept` and reject `rejected` as one undo step. An identical copy of a kept photo is kept too."""
        flags = dict.fromkeys(self._resolver.resolve_fingerprints(rejected), "reject")
        flags |= dict.fromkeys(kept_fingerprints := self._resolve_fingerprints(kept), "pick")
        summary = f"{format_count(len(kept_fingerprints), 'photo')} picked"
        summary += f", {len(flags) - len(kept_fingerprints):,} rejected"
        return self._save_changes(summary, [(key, "flag", flag) for key, flag in flags.items()])

    def add_person(self, name: str, photos: PhotoSelection) -> EditResult:
        """Record that `photos` show `name`."""
        name, edits = normalize_label_name(name), self._store.read().photo_edits.people
        changes: list[EditChange] = [
            (key, "people", photo_edits.edit_people(edits.get(key), name, is_present=True))
            for key in self._resolve_fingerprints(photos)
        ]
        return self._save_changes(f"{format_quoted(name)} added to {format_count(len(changes), 'photo')}", changes)

    def remove_person(self, name: str, photos: PhotoSelection) -> EditResult:
        """Remove `name` from those of `photos` that have it, whether from their files or from the user."""
        name, edits = normalize_label_name(name), self._store.read().photo_edits
        values: dict[int, PeopleEdit] = {}
        for file_photo in self._read_file_photos(photos):
            if _has_person(apply_edits(file_photo, edits), name):
                edit = photo_edits.edit_people(edits.people.get(file_photo.fingerprint), name, is_present=False)
                if _has_person(file_photo, name):
                    values[file_photo.fingerprint] = edit
                else:  # Only the user had added it, so there is nothing in the file to override.
                    values.setdefault(file_photo.fingerprint, edit._replace(removed=edit.removed[:-1]))
        if not values:
            raise OrganizerError(f"{format_quoted(name)} is not named in any of these photos.")
        summary = f"{format_quoted(name)} removed from {format_count(len(values), 'photo')}"
        return self._save_changes(summary, [(key, "people", e if any(e) else None) for key, e in values.items()])

    def complete_person(self, prefix: str, limit: int = 10) -> list[str]:
        """Return up to `limit` of the library's names in which a word starts with `prefix`, most frequent first."""
        counts = self._index.read(lambda index: count_people(index.data.table.people))
        return [name for name, _ in counts.most_common() if f" {fold_text(prefix)}" in f" {fold_text(name)}"][:limit]

    def set_date(self, date: str, photos: PhotoSelection) -> EditResult:
        """Date `photos` to a year, month, day or local time, such as "1998" or "2019-07-14 18:02"."""
        parsed_date = photo_edits.parse_date(date)
        return self._set_value(photos, "date", parsed_date, f"dated {parsed_date.format_text()}")

    def shift_dates(self, shift: timedelta | str, photos: PhotoSelection) -> EditResult:
        """Add `shift`, such as "-1h30m", to the current dates of `photos`. Skip those that have no day."""
        shift = photo_edits.parse_shift(shift) if isinstance(shift, str) else shift
        edits = self._store.read().photo_edits
        file_photos = self._read_file_photos(photos)
        # Of identical copies, which share the result, the one with the most precise date counts.
        dated_photos = ((p.fingerprint, date) for p in file_photos if (date := edits.date.get(p.fingerprint, p.date)))
        changes: list[EditChange] = [
            (key, "date", photo_edits.shift_date(date, shift))
            for key, date in dict(sorted(dated_photos, key=lambda item: len(item[1].text))).items()
            if date.precision not in ("year", "month")
        ]
        if not changes:
            raise OrganizerError("None of these photos has a day to shift; set a date instead.")
        summary = f"{format_count(len(changes), 'photo')} shifted by {photo_edits.format_shift(shift)}"
        skipped_count = len({photo.fingerprint for photo in file_photos}) - len(changes)
        note = f"{skipped_count:,} without a day left unchanged" if skipped_count else ""
        return self._save_changes(summary, changes).add_note(note)

    def set_town(self, town: str, photos: PhotoSelection) -> EditResult:
        """Locate `photos` in `town`, such as "Springfield, Illinois". A position that is already in it is kept."""
        from organizer.geo.place_resolution import locate_photos
        from organizer.geo.town_search import find_town, format_town

        target = find_town(town)
        country, region, name, district = target.location
        values = {}
        for photo, place in locate_photos(photo._replace(location=None) for photo in self._read_file_photos(photos)):
            is_inside = place and (place.country, place.region or "", place.town) == (country, region, name)
            is_inside = is_inside and place and district in ("", place.district)
            if is_inside and photo.position:
                values[photo.fingerprint] = target._replace(position=photo.position)
            else:  # An identical copy may have a position in the town.
                values.setdefault(photo.fingerprint, target)
        summary = f"{format_count(len(values), 'photo')} located in {format_town(target)}"
        return self._save_changes(summary, [(key, "town", value) for key, value in values.items()])

    def complete_town(self, prefix: str, limit: int = 10) -> list[str]:
        """Return up to `limit` full names of towns that start with `prefix`, largest first."""
        from organizer.geo.town_search import complete_town

        return complete_town(prefix, limit)

    def revert(self, field: EditField, photos: PhotoSelection) -> EditResult:
        """Remove the edits of `field`, such as "date", so that `photos` have the values of their files again."""
        if field not in EDIT_FIELDS:
            raise OrganizerError(f"field={field!r} is not one of {', '.join(EDIT_FIELDS)}.")
        values = getattr(self._store.read().photo_edits, field)
        changes = [(key, field, None) for key in self._resolve_fingerprints(photos) if key in values]
        if not changes:
            raise OrganizerError(f"You have not changed the {field} of any of these photos.")
        return self._save_changes(f"{field.capitalize()} of {format_count(len(changes), 'photo')} reverted", changes)

    def _read_file_photos(self, photos: PhotoSelection) -> list[Photo]:
        """Return `photos` with the metadata of their files."""
        paths = self._resolver.find_selected_items(photos)
        entries = self._resolver.catalog.read(lambda catalog: list(catalog.get_entries(paths)))
        if not (file_photos := [entry.photo for entry in entries if entry and entry.photo]):
            raise OrganizerError(_NO_PHOTO_MESSAGE)
        return file_photos

    def _resolve_fingerprints(self, photos: PhotoSelection) -> list[int]:
        if not (fingerprints := self._resolver.resolve_fingerprints(photos)):
            raise OrganizerError(_NO_PHOTO_MESSAGE)
        return fingerprints

    def _set_value(self, photos: PhotoSelection, name: EditField, value: object, outcome: str) -> EditResult:
        changes = [(fingerprint, name, value) for fingerprint in self._resolve_fingerprints(photos)]
        return self._save_changes(f"{format_count(len(changes), 'photo')} {outcome}", changes)

    def _save_changes(self, summary: str, changes: Iterable[EditChange]) -> EditResult:
        changes = list(changes)
        self._edit_feedback(summary, partial(photo_edits.change_photo_edits, changes=changes))
        self._overlay.refresh()
        return EditResult(summary, affects_tree=any(name not in RATING_FIELDS for _, name, _ in changes))


def _has_person(photo: Photo, name: str) -> bool:
    return any(person.name.casefold() == name.casefold() for person in photo.people)
