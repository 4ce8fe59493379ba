"""The dialog that lists the files that the last scan could not read."""

from PySide6.QtWidgets import QWidget

from organizer.formatting import format_count
from organizer.gui.dialogs.dialog import Dialog
from organizer.gui.dialogs.table import RecordTable
from organizer.gui.state.session import Session
from organizer.gui.widgets.controls import PlainLabel


class ProblemsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Problems")
        self._pipeline = session.pipeline
        self.summary = PlainLabel(wrap=True)
        self.table = RecordTable("Problems", {"File": 300, "What is wrong": 0})
        self.add_reject_button("Close")
        self.set_content(self.summary, self.table)
        self.resize(820, 480)
        self._pipeline.scanned.connect(self._update_from_model)
        self._update_from_model()

    def _update_from_model(self) -> None:
        report = self._pipeline.scan_report
        if not report:
            text = "The scan has not ended yet. Any problems will appear here when it does."
        elif report.problems:
            text = f"{format_count(len(report.problems), 'problem')}. Repair or replace a file, and it is read again."
        else:
            text = "Every file could be read."
        self.summary.setText("\n\n".join([text, *(report.advice if report else ())]))
        self.table.show_records(report.problems if report else ())
