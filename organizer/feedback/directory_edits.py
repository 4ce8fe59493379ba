"""Edits of the directories that libraries include and exclude."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from organizer.model.directories import DirectoryRule
from organizer.model.feedback import Feedback


def change_rules(
    feedback: Feedback, *, removed: Iterable[DirectoryRule] = (), added: Iterable[DirectoryRule] = ()
) -> Feedback:
    return replace(feedback, directory_rules=feedback.directory_rules.difference(removed).union(added))


def find_overlapping_root(feedback: Feedback, library: Path, directory: Path) -> Path | None:
    """Return the root of `library` that is `directory`, is inside it or contains it."""
    rules = sorted(feedback.directory_rules)
    roots = [library, *(Path(path) for owner, action, path in rules if action == "added" and Path(owner) == library)]
    return next((root for root in roots if directory.is_relative_to(root) or root.is_relative_to(directory)), None)


def merge_rules(
    feedback: Feedback, entries: Iterable[Mapping[str, str]], saved_library: str | None, library: Path
) -> Feedback:
    """Add the rules of a feedback file. Those of `saved_library` go to `library` if this computer lacks the former."""
    for entry in entries:
        owner, action, path = entry["owner"], entry["action"], entry["path"]
        if not (PurePosixPath(owner).is_absolute() or PureWindowsPath(owner).is_absolute()) or "\0" in owner + path:
            raise ValueError(f"owner={owner!r} with path={path!r} is not a valid directory")
        if owner == saved_library and not os.path.isdir(owner):
            owner = library.as_posix()
        if action == "excluded" and not (os.path.isabs(path) or ".." in Path(path).parts):
            feedback = change_rules(feedback, added=[DirectoryRule(owner, "excluded", Path(path).as_posix())])
        elif action != "added":
            raise ValueError(f"action={action!r} with path={path!r} is not a directory rule")
        # The absolute paths of another operating system name nothing here.
        elif Path(path).is_absolute() and not find_overlapping_root(feedback, Path(owner), Path(path).resolve()):
            feedback = change_rules(feedback, added=[DirectoryRule(owner, "added", Path(path).resolve().as_posix())])
    return feedback
