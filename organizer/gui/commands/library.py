"""Commands on the whole library: dialogs, advice, the embedding model, and the feedback file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from organizer.gui.commands.directories import DirectoryCommands
from organizer.gui.panels.banner import Banner, Notice
from organizer.gui.state.navigation import Navigator
from organizer.jobs import Job
from organizer.library.model_offer import ModelOffer
from organizer.model.settings import Pixels
from organizer.model.tree import Folder

_FEEDBACK_FILE_FILTER = "Labels, albums and other edits (*.json)"


class LibraryCommands(QObject):
    def __init__(self, navigator: Navigator, banner: Banner, page: QWidget) -> None:
        super().__init__(page)
        self._navigator, self._banner, self._page = navigator, banner, page
        self._session, self._library = navigator.session, navigator.session.library
        self.directories = DirectoryCommands(self._session, banner, page)
        self._model_notice_key = "model"
        self._is_model_requested = False
        pipeline = self._session.pipeline
        pipeline.scanned.connect(self._post_scan_advice)
        pipeline.indexed.connect(self._on_indexed)
        pipeline.scan_stopped.connect(self._post_scan_stopped_notice)
        self._session.warning_posted.connect(banner.post_warning)

    def show_export_dialog(self, node: Folder | None = None) -> None:
        from organizer.gui.dialogs.export import ExportDialog

        ExportDialog(self._page, self._navigator, node).open()

    def show_tag_manager(self) -> None:
        from organizer.gui.dialogs.tags import TagManager

        TagManager(self._page, self._session).open()

    def show_problems(self) -> None:
        from organizer.gui.dialogs.problems import ProblemsDialog

        ProblemsDialog(self._page, self._session).open()

    def show_settings(self) -> None:
        from organizer.gui.dialogs.settings import SettingsDialog

        dialog = SettingsDialog(self._page, self._session)
        dialog.pixel_mode_selected.connect(self.set_pixel_mode)
        dialog.model_selected.connect(self.enable_model)
        dialog.open()

    def save_feedback(self) -> None:
        from organizer.gui.dialogs.prompts import ask_file_to_write

        def save_file(file: Path) -> None:
            message = f"Labels, albums, ratings and other edits saved to {file.name}."
            post_message = partial(self._session.message_posted.emit, message, False)
            self._session.task_runner.start_task(
                "edits", lambda _: self._library.save_feedback(file), lambda _: post_message()
            )

        ask_file_to_write(self._page, "Save my edits", _FEEDBACK_FILE_FILTER, Path.home() / "edits.json", save_file)

    def load_feedback(self) -> None:
        from organizer.gui.dialogs.prompts import ask_file_to_read

        def load_file(file: Path) -> None:
            self._session.submit_edit(partial(self._library.load_feedback, file))

        ask_file_to_read(self._page, "Load edits", _FEEDBACK_FILE_FILTER, load_file)

    def set_pixel_mode(self, pixels: Pixels) -> None:
        self._session.save_settings(pixels=pixels)

    def enable_model(self, model_directory: Path | None = None) -> None:
        self._is_model_requested = True
        self._banner.remove_notice(self._model_notice_key)
        load_model = partial(self._library.pictures.use_model, folder=model_directory)
        self._session.task_runner.start_task("download", load_model)

    def _post_scan_advice(self) -> None:
        report = self._session.pipeline.scan_report
        for advice in report.advice if report else ():
            self._banner.post_notice(Notice(advice, key=f"{advice} {self._library.folder}"))

    def _post_scan_stopped_notice(self) -> None:
        text = "The scan was stopped, so some photos may be missing."
        self._banner.post_notice(Notice(text, "Carry on", self._session.pipeline.request_scan, is_warning=True))

    def _on_indexed(self) -> None:
        """Warm up the search index, and check whether to offer the embedding model."""
        if self._session.pipeline.is_complete:
            self._session.task_runner.start_task("search", self._get_model_offer, self._offer_model)

    def _get_model_offer(self, job: Job) -> ModelOffer | None:
        self._library.search("", job=job)
        return self._library.pictures.get_model_offer()

    def _offer_model(self, offer: ModelOffer | None) -> None:
        """Post, update or remove the offer. One that was dismissed returns once most photos have no keywords."""
        self._banner.remove_notice(self._model_notice_key)
        if offer and not self._is_model_requested:
            self._model_notice_key = f"model {2 * offer.untagged_count > offer.photo_count} {self._library.folder}"
            self._banner.post_notice(
                Notice(
                    offer.description, "Use the picture model", self.enable_model, self._model_notice_key, offer.title
                )
            )
