"""The switch between topics, dates, places, people and directories."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QTabBar

from organizer.gui.state.navigation import Navigator
from organizer.gui.style.painting import derive_font
from organizer.views.sections import Grouping

GROUPING_CAPTIONS: dict[Grouping, str] = {
    "topic": "Topics",
    "date": "Dates",
    "place": "Places",
    "person": "People",
    "directory": "Directories",
}
_GROUPINGS = list(GROUPING_CAPTIONS)
_TAB_PADDING = QSize(6, 10)


class GroupingSwitch(QTabBar):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__(drawBase=False, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideNone)
        self._navigator = navigator
        self.setAccessibleName("Browse by")
        self.setFont(derive_font(self.font(), 0.85))
        for caption in GROUPING_CAPTIONS.values():
            self.addTab(caption)
        self.currentChanged.connect(lambda index: navigator.set_grouping(_GROUPINGS[index]))
        navigator.changed.connect(self._update_from_model)

    def tabSizeHint(self, index: int) -> QSize:
        return self.fontMetrics().size(0, self.tabText(index)) + _TAB_PADDING

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index)

    def _update_from_model(self) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(_GROUPINGS.index(self._navigator.spec.grouping))
