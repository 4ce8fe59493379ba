"""The user's values for a photo's rating, date, town and people, which override those in its files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

from organizer.model.dates import PhotoDate
from organizer.model.photos import Person, Photo, StatedLocation

FlagChoice = Literal["pick", "reject", "none"]
EditField = Literal["stars", "flag", "date", "town", "people"]
EditChange = tuple[int, EditField, Any]  # A fingerprint, a field and its new value; None removes the edit.

EDIT_FIELDS: tuple[EditField, ...] = get_args(EditField)
RATING_FIELDS: tuple[EditField, ...] = ("stars", "flag")
MAX_STARS = 5
USER_SOURCE = "Set by you"  # The `PhotoDate.source` of a corrected date.
PEOPLE_SOURCE = "People"  # The entry of `Photo.origins` that lists names.


class Town(NamedTuple):
    position: tuple[float, float]
    location: StatedLocation


class PeopleEdit(NamedTuple):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


class _DerivedMapping(dict[int, Any]):
    """A changed copy of a mapping. It records the changed keys, so that finding them compares no other entry."""

    def __init__(self, base: Mapping[int, Any]) -> None:
        super().__init__(base)
        self.token, self.base_token = object(), getattr(base, "token", None)  # A reference would keep `base` alive.
        self.changed_keys: list[int] = []


def _list_changed_keys(old: Mapping[int, Any], new: Mapping[int, Any]) -> Iterable[int]:
    if isinstance(old, _DerivedMapping) and isinstance(new, _DerivedMapping) and new.base_token is old.token:
        return [key for key in dict.fromkeys(new.changed_keys) if old.get(key) != new.get(key)]
    return dict(old.items() ^ new.items())


@dataclass(frozen=True)
class PhotoEdits:
    """One mapping per `EditField`, keyed by fingerprint. A photo that a mapping lacks has its file's value."""

    stars: Mapping[int, int] = field(default_factory=dict)
    flag: Mapping[int, FlagChoice] = field(default_factory=dict)
    # A clock shift is stored as its result, so it cannot apply twice to a file that has the corrected date.
    date: Mapping[int, PhotoDate] = field(default_factory=dict)
    town: Mapping[int, Town] = field(default_factory=dict)
    people: Mapping[int, PeopleEdit] = field(default_factory=dict)

    @property
    def corrections(self) -> PhotoEdits:
        """The edits that are inputs of the index: all but ratings."""
        return replace(self, stars={}, flag={})

    def get_values(self, fingerprint: int) -> dict[EditField, Any]:
        """Return the edited fields of one photo."""
        return {name: values[fingerprint] for name in EDIT_FIELDS if fingerprint in (values := getattr(self, name))}

    def with_changes(self, changes: Iterable[EditChange]) -> PhotoEdits:
        """Return a copy with `changes`. A mapping that does not change remains the same object."""
        copies: dict[str, Any] = {}
        for fingerprint, name, value in changes:
            if name not in copies:
                if getattr(self, name).get(fingerprint) == value:
                    continue
                copies[name] = _DerivedMapping(getattr(self, name))
            copies[name].changed_keys.append(fingerprint)
            if value is None:
                copies[name].pop(fingerprint, None)
            else:
                copies[name][fingerprint] = value
        return replace(self, **copies) if copies else self

    def list_changes(self, previous: PhotoEdits) -> list[EditChange]:
        """List the changes that turn `previous` into these edits."""
        changes: list[EditChange] = []
        for name in EDIT_FIELDS:
            if (old := getattr(previous, name)) is not (new := getattr(self, name)):
                changes += ((key, name, new.get(key)) for key in _list_changed_keys(old, new))
        return changes


def apply_edits(photo: Photo, edits: PhotoEdits) -> Photo:
    """Return `photo` with the user's values in place of its file's."""
    if (stars := edits.stars.get(photo.fingerprint)) is not None:
        photo = photo._replace(stars=stars)
    if flag := edits.flag.get(photo.fingerprint):
        photo = photo._replace(flag=None if flag == "none" else flag)
    if date := edits.date.get(photo.fingerprint):
        photo = photo._replace(date=date, taken=date.start)
    if town := edits.town.get(photo.fingerprint):
        photo = photo._replace(position=town.position, location=town.location)
    if people := edits.people.get(photo.fingerprint):
        photo = _apply_people_edit(photo, people)
    return photo


def _apply_people_edit(photo: Photo, edit: PeopleEdit) -> Photo:
    """Edit the keywords too: a scan, like most programs, repeats each name there."""
    removed_keys = set(map(str.casefold, edit.removed))
    people = [person for person in photo.people if person.name.casefold() not in removed_keys]
    present_keys = {person.name.casefold() for person in people}
    people += (Person(name) for name in edit.added if name.casefold() not in present_keys)
    names = tuple(person.name for person in people)
    keywords = (keyword for keyword in photo.keywords if keyword.casefold() not in removed_keys)
    origins = tuple(origin for origin in photo.origins if origin[0] != PEOPLE_SOURCE)
    return photo._replace(
        people=tuple(people),
        keywords=tuple(dict.fromkeys((*keywords, *names))),
        hierarchical=tuple(p for p in photo.hierarchical if p.rpartition("|")[2].casefold() not in removed_keys),
        origins=(*origins, (PEOPLE_SOURCE, names)) if names else origins,
    )


def count_people(people_by_photo: Iterable[tuple[Person, ...]]) -> Counter[str]:
    """Count the photos of each name."""
    return Counter(person.name for people in filter(None, people_by_photo) for person in people)


def encode_edit_value(value: Any) -> Any:
    """Return the JSON form of a value of `PhotoEdits`, which the database, the feedback file and sidecars store."""
    if isinstance(value, PhotoDate):
        return {"text": value.text, "utc_offset_minutes": value.utc_offset_minutes}
    if isinstance(value, Town):
        return {"position": list(value.position), **value.location._asdict()}
    return {"added": list(value.added), "removed": list(value.removed)} if isinstance(value, PeopleEdit) else value


def decode_edit_value(name: EditField, value: Any) -> Any:
    """Invert `encode_edit_value` for the field `name`, without validation."""
    match name:
        case "date":
            return PhotoDate(value["text"], USER_SOURCE, value["utc_offset_minutes"])
        case "town":
            return Town(tuple(value["position"]), StatedLocation._make(map(value.__getitem__, StatedLocation._fields)))
        case "people":
            return PeopleEdit(tuple(value["added"]), tuple(value["removed"]))
    return value
