"""Simulated user input for the main window, for tests, benchmarks and screenshots."""

import time

from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from organizer.gui.window import MainWindow

NO_MODIFIER, CONTROL, SHIFT = Qt.NoModifier, Qt.ControlModifier, Qt.ShiftModifier


def run_event_loop(milliseconds):
    """Run an event loop for `milliseconds`. `QTest.qWait` would hold the GIL and starve the workers."""
    loop = QEventLoop()
    timer = QTimer(loop, singleShot=True, timerType=Qt.PreciseTimer, timeout=loop.quit)
    timer.start(milliseconds)
    loop.exec()


def wait_until(condition, timeout_seconds=120):
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"condition still false after timeout_seconds={timeout_seconds}"
        run_event_loop(2)
    return result


class Driver:
    def __init__(self, size=(1280, 720)):
        self.window = MainWindow()
        self.window.resize(*size)
        self.window.show()
        self._hovered_widget = None

    @property
    def page(self):
        return self.window.page

    @property
    def view(self):
        return self.page.navigator.view

    @property
    def grid(self):
        return self.page.view_stack.browser.grid

    @property
    def header(self):
        return self.page.view_stack.browser.header

    @property
    def viewer(self):
        return self.page.view_stack.viewer

    @property
    def shown_paths(self):
        return self.view.photos.paths

    @property
    def selected_paths(self):
        return self.page.navigator.selection.photos.paths

    @property
    def status_text(self):
        return self.page.status_bar.message.text()

    def open_library(self, directory):
        self.window.open_directory(directory)
        wait_until(lambda: all(task.queue != "opening" for task in self.window.task_runner.running_tasks))
        return self.wait_until_indexed()

    def wait_until_indexed(self):
        wait_until(lambda: hasattr(self.page, "session") and self.page.session.pipeline.is_complete, 600)
        return self.wait_until_idle()

    def is_idle(self, ignored_queues=()):
        if hasattr(self.page, "culling_commands") and self.page.culling_commands.key_buffer.is_buffering:
            return False
        return all(task.queue in ("watch", *ignored_queues) for task in self.window.task_runner.running_tasks)

    def wait_until_idle(self):
        run_event_loop(0)
        wait_until(self.is_idle, 600)
        run_event_loop(0)
        return self

    def wait_for_thumbnails(self):
        run_event_loop(30)
        wait_until(lambda: not (self.page.pixmap_cache._requests or self.page.pixmap_cache._pending))

    def wait_for_preview(self):
        """Wait until the viewer shows the requested resolution instead of a placeholder."""
        wait_until(lambda: self.viewer._displayed_request in self.viewer._requests[:1])

    def close(self):
        self.window.close()
        self.window.deleteLater()
        run_event_loop(0)

    def press_keys(self, *keys, wait=True):
        """Send `keys`, such as "Ctrl+Z", to the focus widget. If `wait`, wait until idle after each."""
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._get_focus_widget(), combination.key(), combination.keyboardModifiers())
            if wait:
                self.wait_until_idle()

    def type_text(self, text):
        QTest.keyClicks(self._get_focus_widget(), text)
        self.wait_until_idle()

    def click_widget(self, widget, point=None, modifiers=NO_MODIFIER):
        QTest.mouseClick(widget, Qt.LeftButton, modifiers, point or widget.rect().center())
        self.wait_until_idle()

    def click_item(self, item, modifiers=NO_MODIFIER):
        self.grid.scroll_to_item(item)
        self.click_widget(self.grid.viewport(), self.grid.get_item_rect(item).center(), modifiers)

    def select_photos(self, *paths):
        self.page.navigator.selection.set_mask(False)
        for path in paths:
            self.click_item(self.shown_paths.index(path), CONTROL)

    def find_node(self, name):
        """Return the first node called `name`, or else the first with the name tag `name`."""
        nodes = list(self.view.tree.walk())
        return ([node for node in nodes if node.name == name] or [node for node in nodes if name in node.name_tags])[0]

    def locate_sidebar_row(self, node):
        """Return the sidebar viewport that shows `node`, and the center of its row."""
        tree = next(tree for tree in self.page.sidebar.trees if tree.folder_model.find_index(node.id).isValid())
        tree.scrollTo(index := tree.folder_model.find_index(node.id))
        return tree.viewport(), tree.visualRect(index).center()

    def open_node(self, name):
        self.click_widget(*self.locate_sidebar_row(self.find_node(name)))

    def label_photos(self, name, *paths):
        self.select_photos(*paths)
        self.press_keys("L")
        self.type_text(name)
        self.press_keys("Return")

    def search_photos(self, query):
        self.page.toolbar.search_field.setText(query)
        self.wait_until_idle()

    def drag_over(self, mime_data, widget, point):
        """Drag `mime_data` to `point` in `widget`, and return whether the widget accepts it."""
        if self._hovered_widget:
            QApplication.sendEvent(self._hovered_widget, QDragLeaveEvent())
        is_accepted, self._hovered_widget = False, widget
        for event_type in (QDragEnterEvent, QDragMoveEvent):
            event = event_type(QPointF(point), Qt.CopyAction, mime_data, Qt.LeftButton, NO_MODIFIER)
            event.setAccepted(is_accepted)  # As in Qt, a move event starts with the widget's previous answer.
            QApplication.sendEvent(widget, event)
            is_accepted = event.isAccepted()
        return is_accepted

    def drop_on(self, mime_data, widget, point=None):
        point = point or widget.rect().center()
        assert self.drag_over(mime_data, widget, point)
        QApplication.sendEvent(widget, QDropEvent(QPointF(point), Qt.CopyAction, mime_data, Qt.LeftButton, NO_MODIFIER))
        self._hovered_widget = None
        self.wait_until_idle()

    def get_drag_data(self):
        """Return the MIME data of a drag of the selected photos."""
        return self.grid.create_drag(self.shown_paths.index(self.selected_paths[0])).mimeData()

    def trigger_menu_item(self, *captions):
        """Trigger the item at the path `captions` in the open popup menu, or else in the menu bar."""
        menu = QApplication.activePopupWidget() or self.window.menuBar()
        for caption in captions:
            if isinstance(menu, QMenu):
                menu.aboutToShow.emit()
            action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(caption))
            assert action.isEnabled(), caption
            if isinstance(menu, QMenu):
                menu.aboutToHide.emit()
            menu = action.menu()
        if popup := QApplication.activePopupWidget():
            popup.close()
        action.trigger()
        self.wait_until_idle()

    def wait_for_dialog(self):
        return wait_until(QApplication.activeModalWidget, 10)

    def _get_focus_widget(self):
        active_window = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        if not QApplication.activePopupWidget() and not active_window.isActiveWindow():
            active_window.activateWindow()
            wait_until(active_window.isActiveWindow, 10)
        return active_window.focusWidget() or active_window
