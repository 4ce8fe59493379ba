"""The window's reaction to drives that are disconnected or return."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from organizer.formatting import format_count, format_list
from organizer.gui.panels.banner import Banner, Notice
from organizer.gui.state.session import Session
from organizer.model.directories import OfflinePaths


class DirectoryCommands(QObject):
    def __init__(self, session: Session, banner: Banner, page: QWidget) -> None:
        super().__init__(page)
        self._session, self._banner, self._page = session, banner, page
        self._offline = OfflinePaths()
        session.pipeline.scanned.connect(self._on_scanned)

    def show_dialog(self) -> None:
        from organizer.gui.dialogs.directories import DirectoriesDialog

        DirectoriesDialog(self._page, self._session).open()

    def _on_scanned(self) -> None:
        session, report = self._session, self._session.pipeline.scan_report
        if not report:
            return
        if "" in report.offline_paths.prefixes:
            session.task_runner.start_task(
                "lookup",
                lambda _: session.library.directories.find_new_location(),
                lambda location: session.library_moved.emit(location) if location else None,
            )
        if report.offline_paths == self._offline:
            return
        self._banner.remove_notice(self._get_notice_key())
        self._offline = report.offline_paths
        session.offline_changed.emit()
        if report.offline:
            paths = format_list([str(session.library.folder / prefix) for prefix in self._offline.prefixes])
            text = f"{format_count(report.offline, 'photo')} offline in {paths}. You can still search and label them."
            self._banner.post_notice(Notice(text, "Directories…", self.show_dialog, self._get_notice_key()))

    def _get_notice_key(self) -> str:
        return f"offline {self._session.library.folder} {self._offline.prefixes}"
