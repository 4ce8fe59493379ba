"""Commands on the selected photos, except labeling."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QKeySequence

from organizer.formatting import format_count, format_quoted
from organizer.gui.panels.banner import Banner, Notice
from organizer.gui.state.mime_data import create_clipboard_data, list_file_urls
from organizer.gui.state.navigation import Navigator
from organizer.gui.state.tasks import QueueName, Work
from organizer.gui.widgets.command import SEPARATOR, Command, Commands
from organizer.jobs import Job
from organizer.library.ui_support import quote_term
from organizer.model.photos import PhotoSet
from organizer.views.view import Collection, PhotoGroup


class PhotoCommands:
    def __init__(self, navigator: Navigator, banner: Banner) -> None:
        self._banner = banner
        self._navigator, self._selection = navigator, navigator.selection
        self._session, self._library = navigator.session, navigator.session.library
        navigator.changed.connect(self._remove_ready_notice)

    def create_commands(self) -> Commands:
        def get_selected_count() -> int:
            return self._selection.selected_count

        return [
            Command(
                "More like this",
                self.find_similar,
                ["M"],
                lambda: get_selected_count() and self._session.pipeline.has_index,
            ),
            SEPARATOR,
            Command("Play the video", self.play_video, ["V"], self._is_video_selected),
            Command(
                "Open in the default program",
                partial(self._open_current_file, self._open_externally),
                ["Ctrl+Shift+O"],
                get_selected_count,
            ),
            Command(
                "Show in the file manager",
                partial(self._open_current_file, self.show_in_file_manager),
                ["Ctrl+R"],
                get_selected_count,
            ),
            Command("Copy", self.copy_photos, [QKeySequence.StandardKey.Copy], get_selected_count),
        ]

    def create_tag_commands(self, tag: str) -> Commands:
        tags, photos, edit = self._library.tags, self._selection.photos, self._session.submit_edit
        selection_commands = [
            Command(f"Add to {format_count(len(photos), 'selected photo')}", partial(self.add_tag, tag)),
            Command(
                f"Hide on {format_count(len(photos), 'selected photo')}", partial(edit, partial(tags.hide, photos, tag))
            ),
        ]
        return [
            Command(f"Search for {format_quoted(tag)}", partial(self._navigator.set_query, quote_term(tag, "tag"))),
            *(selection_commands if len(photos) else ()),
            SEPARATOR,
            Command("Ignore this tag", partial(edit, partial(tags.ignore, tag))),
        ]

    def add_tag(self, tag: str) -> None:
        if self._selection.selected_count:
            self._session.submit_edit(partial(self._library.tags.add, self._selection.photos, tag))

    def play_video(self) -> None:
        """Play the current video in the system's player."""
        self._open_current_file(self._open_externally)

    def find_similar(self) -> None:
        photos = self._selection.shown_photos
        title = (
            f"Like {Path(self._get_current_path()).name if len(photos) == 1 else format_count(len(photos), 'photo')}"
        )
        self._load_collection("command", lambda job: Collection(title, self._library.pictures.similar(photos, job=job)))

    def find_duplicates(self) -> None:
        self._load_collection("duplicates", self._build_duplicate_collection)

    def copy_photos(self) -> None:
        """Put the selected photos on the clipboard, as files and as the text of their paths."""

        def format_photos(_: Job) -> tuple[str, list[bytes]]:
            text = "\n".join(str(self._library.resolve_path(path)) for path in photos.paths)
            return text, list_file_urls(photos, self._library)

        def copy_to_clipboard(values: tuple[str, list[bytes]]) -> None:
            QGuiApplication.clipboard().setMimeData(create_clipboard_data(*values))
            offline_count = len(photos) - len(values[1])
            offline_text = f"; {offline_count:,} offline" if offline_count else ""
            self._session.message_posted.emit(f"{format_count(len(values[1]), 'photo')} copied{offline_text}.", False)

        photos = self._selection.photos
        self._session.task_runner.start_task("lookup", format_photos, copy_to_clipboard)

    def show_in_file_manager(self, file: Path) -> None:
        """Open the directory of `file`, with the file selected on macOS and Windows."""
        if command := {"darwin": ["open", "-R"], "win32": ["explorer", "/select,"]}.get(sys.platform):
            import subprocess

            self._session.task_runner.start_task("lookup", lambda _: subprocess.run([*command, file], check=False))
        else:
            self._open_externally(file.parent)

    def _open_current_file(self, open_file: Callable[[Path], None]) -> None:
        path = self._get_current_path()
        if self._library.directories.offline.contains(path):
            self._session.message_posted.emit(f"{Path(path).name} is on a drive that is offline.", False)
        else:
            open_file(self._library.folder / path)

    def _open_externally(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromEncoded(path.as_uri().encode())):
            self._session.task_runner.failed.emit(f"No program on this computer could open {path}.")

    def _is_video_selected(self) -> bool:
        photos = self._selection.shown_photos
        return len(photos) == 1 and bool(photos.table.is_video[photos.rows[0]])

    def _remove_ready_notice(self) -> None:
        if isinstance(source := self._navigator.view.spec.source, Collection):
            self._banner.remove_notice(_format_ready_text(source))

    def _get_current_path(self) -> str:
        """Return the path of the current photo if it is selected, else of the first selected photo."""
        photos, current = self._navigator.view.photos, self._selection.current
        position = (current or 0) if self._selection.is_selected(current) else self._selection.mask.argmax()
        return photos.table.paths[int(photos.rows[position])]

    def _load_collection(self, queue: QueueName, work: Work[Collection]) -> None:
        """Run `work` on `queue` and show its result, or post a notice if the user has navigated away meanwhile."""
        origin = self._navigator.spec.source

        def show_collection(collection: Collection) -> None:
            if self._navigator.spec.source is origin:
                self._navigator.go_to(collection)
            else:
                self._banner.post_notice(
                    Notice(
                        _format_ready_text(collection),
                        "Show",
                        partial(self._navigator.go_to, collection),
                    )
                )

        self._session.task_runner.start_task(queue, work, show_collection)

    def _build_duplicate_collection(self, job: Job) -> Collection:
        duplicate_groups = self._library.pictures.duplicates(job)
        table = duplicate_groups[0].photos.table if duplicate_groups else self._session.tree.table
        rows = np.concatenate([np.empty(0, np.int32), *(group.photos.rows for group in duplicate_groups)])
        groups = [
            PhotoGroup(f"{'exact' if is_exact else 'near'} copies", len(photos))
            for photos, is_exact in duplicate_groups
        ]
        copies = PhotoSet(table, rows)
        captions = dict(zip(copies.paths, self._library.stacks.describe_files(copies, job), strict=True))
        hint = "K keeps one. Nothing is deleted here."
        return Collection("Duplicates", copies, groups, hint, has_copy_groups=True, captions=captions)


def _format_ready_text(collection: Collection) -> str:
    return f"{format_quoted(collection.title)} is ready."
