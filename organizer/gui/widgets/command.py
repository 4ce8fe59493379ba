"""Declarative commands, from which menus, shortcuts and the shortcut list are built."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from organizer.gui.widgets.controls import escape_menu_text

Shortcut = QKeySequence.StandardKey | str
SEPARATOR = None


class Command(NamedTuple):
    text: str
    callback: Callable[[], object] = lambda: None
    keys: Sequence[Shortcut] = ()
    is_enabled: Callable[[], object] = lambda: True
    is_checked: Callable[[], bool] | None = None
    get_subcommands: Callable[[], Commands] | None = None  # For a submenu, which is rebuilt each time it opens.
    shortcut_hint: str = ""  # Displayed like a shortcut, but handled by a widget.
    role: QAction.MenuRole = QAction.MenuRole.NoRole

    @property
    def shortcuts(self) -> list[QKeySequence]:
        bindings = [[QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key) for key in self.keys]
        return list({sequence.toString(): sequence for sequences in bindings for sequence in sequences}.values())

    def run_if_enabled(self) -> None:
        if self.is_enabled():
            self.callback()


Commands = Sequence[Command | None]


class CommandMenu(QMenu):
    """A menu that queries its commands' state when it opens. Shortcuts stay enabled and query it when pressed."""

    def __init__(self, parent: QWidget, title: str, commands: Commands) -> None:
        super().__init__(title, parent)
        self._entries: list[tuple[QAction, Command]] = []
        self.set_commands(commands)
        self.aboutToShow.connect(self._update_action_states)
        self.aboutToHide.connect(self._enable_all_actions)

    def set_commands(self, commands: Commands) -> None:
        self.clear()
        self._entries = []
        for command in commands:
            if command is SEPARATOR:
                self.addSeparator()
            elif command.get_subcommands:
                self._entries.append((self.addMenu(CommandMenu(self, escape_menu_text(command.text), ())), command))
            else:
                action = self.addAction(
                    escape_menu_text(command.text) + (f"\t{command.shortcut_hint}" if command.shortcut_hint else "")
                )
                action.setShortcuts(command.shortcuts)
                action.setCheckable(command.is_checked is not None)
                action.setMenuRole(command.role)
                action.triggered.connect(partial(_on_triggered, command))
                self._entries.append((action, command))

    def _update_action_states(self) -> None:
        for action, command in self._entries:
            action.setEnabled(bool(command.is_enabled()))
            if command.is_checked:
                action.setChecked(command.is_checked())
            if command.get_subcommands and isinstance(submenu := action.menu(), CommandMenu):
                submenu.set_commands(subcommands := command.get_subcommands())
                submenu._update_action_states()
                action.setEnabled(action.isEnabled() and bool(subcommands))

    def _enable_all_actions(self) -> None:
        for action, _ in self._entries:
            action.setEnabled(True)


def show_popup_menu(parent: QWidget, commands: Commands, point: QPoint) -> None:
    menu = CommandMenu(parent, "", commands)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(point)


def _on_triggered(command: Command, _checked: bool = False) -> None:
    command.run_if_enabled()
