"""A read-only table for any row count."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView

from organizer.gui.style.painting import ALIGN_LEFT, ALIGN_RIGHT
from organizer.gui.widgets.controls import format_tooltip

CellValue = str | int | None
_Role = Qt.ItemDataRole
_DISPLAY_ROLE, _ALIGNMENT_ROLE, _TOOLTIP_ROLE = (
    int(_Role.DisplayRole),
    int(_Role.TextAlignmentRole),
    int(_Role.ToolTipRole),
)


class RecordModel(QStandardItemModel):
    """A model that calls Python only for visible cells. Counts and flags, which views query per row, stay in C++."""

    def __init__(self, headings: Sequence[str], parent: QObject) -> None:
        super().__init__(0, len(headings), parent)
        self.setHorizontalHeaderLabels(list(headings))
        self.records: Sequence[Sequence[CellValue]] = ()

    def set_records(self, records: Sequence[Sequence[CellValue]]) -> None:
        self.setRowCount(min(len(records), self.rowCount()))
        self.records = records
        self.setRowCount(len(records))

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = _DISPLAY_ROLE) -> Any:
        if role not in (_DISPLAY_ROLE, _ALIGNMENT_ROLE, _TOOLTIP_ROLE) or not index.isValid():
            return None
        cell = self.records[index.row()][index.column()]
        text = f"{cell:,}" if isinstance(cell, int) else cell or ""
        if role == _ALIGNMENT_ROLE:
            return ALIGN_RIGHT if isinstance(cell, int) else ALIGN_LEFT
        return text if role == _DISPLAY_ROLE else format_tooltip(text)


class RecordTable(QTableView):
    """A table view. `column_widths` maps each heading to a width in pixels; the last column stretches."""

    def __init__(self, name: str, column_widths: dict[str, int]) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.record_model = RecordModel(list(column_widths), self)
        self.setModel(self.record_model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setDefaultAlignment(ALIGN_LEFT)
        for column_index, width in enumerate(column_widths.values()):
            self.setColumnWidth(column_index, width)

    def show_records(self, records: Sequence[Sequence[CellValue]]) -> None:
        self.clearSelection()
        self.record_model.set_records(records)
        self.viewport().update()

    def get_selected_rows(self) -> list[int]:
        """Return the selected row indices, from the selection ranges: `selectedIndexes` creates an object per cell."""
        selection = self.selectionModel().selection()
        return [
            row
            for selection_range in map(selection.at, range(selection.count()))
            for row in range(selection_range.top(), selection_range.bottom() + 1)
        ]
