"""The vigilance slider."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from organizer.formatting import format_count
from organizer.gui.state.session import Session
from organizer.gui.widgets.controls import Button, PlainLabel, Slider, create_row, format_tooltip

_SLIDER_MAX = 100
_TOOLTIP = (
    "Vigilance: how alike photos must be to share a folder. Broad gives a few large topics, and Fine gives many small "
    "ones. Your labels stay as they are."
)


class VigilanceControl(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(toolTip=format_tooltip(_TOOLTIP))
        self._session = session
        self.slider = Slider("Vigilance, from broad to fine", range(0, _SLIDER_MAX + 1, _SLIDER_MAX // 20), 180)
        self.auto_button = Button("Auto", self.enable_auto, "flat")
        self.auto_button.setCheckable(True)
        self.auto_button.setToolTip("Choose the vigilance that suits this folder")
        self.count_label = PlainLabel(role="secondary")
        self.count_label.setMinimumWidth(self.fontMetrics().horizontalAdvance(format_count(8888, "folder")))
        self.setLayout(
            create_row(PlainLabel("Broad"), self.slider, PlainLabel("Fine"), 2, self.auto_button, self.count_label)
        )
        self.slider.valueChanged.connect(lambda value: self._set_vigilance(value / _SLIDER_MAX))
        self.slider.sliderReleased.connect(self._save_vigilance)
        session.tree_changed.connect(self._update_from_model)
        self._update_from_model()

    def step_slider(self, step_count: int) -> None:
        self.slider.setValue(self.slider.value() + step_count * self.slider.singleStep())

    def enable_auto(self) -> None:
        self._set_vigilance(None)

    def _set_vigilance(self, vigilance: float | None) -> None:
        self._session.set_vigilance(vigilance)
        self.auto_button.setChecked(vigilance is None)
        if not self.slider.isSliderDown():
            self._save_vigilance()

    def _save_vigilance(self) -> None:
        self._session.save_settings(vigilance=self._session.vigilance)

    def _update_from_model(self) -> None:
        tree, vigilance = self._session.tree, self._session.vigilance
        node_count = sum(node.kind != "unsorted" for node in tree.walk())
        self.count_label.setText(format_count(node_count, "folder") if node_count else "")
        self.auto_button.setChecked(vigilance is None)
        if vigilance is None:
            vigilance = 0.5 if self._session.is_unscanned else tree.vigilance
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(_SLIDER_MAX * vigilance))
