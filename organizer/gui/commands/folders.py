"""Commands on one tree node."""

from collections.abc import Callable
from functools import partial
from operator import eq

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from organizer.formatting import format_quoted
from organizer.gui.commands.labels import LabelCommands
from organizer.gui.state.navigation import Navigator
from organizer.gui.widgets.command import SEPARATOR, Command, Commands, Shortcut
from organizer.library.ui_support import MAX_BRANCHES, MIN_PHOTOS
from organizer.model.feedback import FollowChoice
from organizer.model.tree import Folder
from organizer.views.view import list_label_nodes

_TOP_LEVEL_CAPTION = "(The top level)"
_NAME_TAGS_CAPTION = "Tags of its name"
_FOLLOW_CAPTIONS: dict[FollowChoice, str] = {
    "auto": "Follow what my examples share",
    "subject": "Follow what is in the picture",
    "occasion": "Follow the trip or event",
    "placed": "Only the photos I placed",
}


class FolderCommands(QObject):
    review_requested = Signal(object)
    export_requested = Signal(object)

    def __init__(self, navigator: Navigator, label_commands: LabelCommands, page: QWidget) -> None:
        super().__init__(page)
        self._navigator, self._label_commands, self._page = navigator, label_commands, page
        self._session, self._library = navigator.session, navigator.session.library

    def create_commands(self, get_node: Callable[[], Folder | None]) -> Commands:
        """Return the commands that act on the node that `get_node` returns when they run."""

        def get_unfiltered_node() -> Folder | None:
            node_path = self._session.tree.find_node_path(node.id) if (node := get_node()) else ()
            return node_path[-1] if node_path else None

        def create_command(
            text: str, action: Callable[[Folder], object], is_applicable: Callable[[Folder], object], *keys: Shortcut
        ) -> Command:
            return Command(
                text,
                lambda: (node := get_unfiltered_node()) and action(node),
                keys,
                lambda: (node := get_unfiltered_node()) and is_applicable(node),
            )

        def is_label(node: Folder) -> bool:
            return node.kind == "label"

        return [
            create_command(
                "Review doubtful photos", self.review_requested.emit, lambda node: is_label(node) and node.count, "R"
            ),
            create_command("Turn into a label", self._adopt_topic, lambda node: node.kind == "topic", "Ctrl+L"),
            create_command("Rename…", self._rename_node, lambda node: node.kind != "unsorted", "F2"),
            create_command("Move into another label…", self._nest_label, is_label),
            create_command(
                "Merge into…", self._merge_node, lambda node: node.kind != "unsorted" and self._map_merge_targets(node)
            ),
            create_command("Delete label", self._delete_label, is_label),
            Command(
                "Which photos follow",
                is_enabled=lambda: (node := get_unfiltered_node()) and is_label(node),
                get_subcommands=lambda: self.create_follow_commands(get_unfiltered_node()),
            ),
            SEPARATOR,
            create_command("Make finer", partial(self._adjust_granularity, "finer"), self._is_splittable, "Ctrl+]"),
            create_command(
                "Make broader",
                partial(self._adjust_granularity, "broader"),
                lambda node: self._is_splittable(node) and node.folders,
                "Ctrl+[",
            ),
            create_command("Split…", self._split_node, self._is_splittable),
            create_command(
                "Follow the slider again",
                self._reset_adjustment,
                lambda node: self._library.topics.is_adjusted(self._session.tree, node),
            ),
            SEPARATOR,
            Command(_NAME_TAGS_CAPTION, get_subcommands=lambda: self._create_name_tag_commands(get_unfiltered_node())),
            Command(
                "Organise these",
                lambda: self._navigator.organize_photos(get_node()),
                is_enabled=lambda: (node := get_node()) and node.count > 1 and node.kind != "topic",
            ),
            Command(
                "Export this folder…",
                lambda: self.export_requested.emit(get_node()),
                is_enabled=lambda: (node := get_node()) and node.count,
            ),
        ]

    def create_context_commands(self, node: Folder) -> Commands:
        """Return the enabled commands for `node`, with the tag submenu flattened so that ignoring takes one click."""
        flattened = (
            command
            for entry in self.create_commands(lambda: node)
            for command in (
                entry.get_subcommands()
                if entry and entry.text == _NAME_TAGS_CAPTION and entry.get_subcommands
                else [entry]
            )
        )
        return [command for command in flattened if command is SEPARATOR or command.is_enabled()]

    def create_follow_commands(self, node: Folder | None) -> Commands:
        """Return one checkable command per follow mode of the label `node`; none for any other node."""
        if not node or node.label is None:
            return []
        follow = partial(self._library.labels.follow, node.label)
        stored_modes = {label.id: label.follow_mode for label in self._library.labels.list_all()}
        selected_mode = stored_modes.get(node.label) or "auto"
        return [
            Command(
                caption,
                partial(self._session.submit_edit, partial(follow, mode)),
                is_checked=partial(eq, mode, selected_mode),
            )
            for mode, caption in _FOLLOW_CAPTIONS.items()
        ]

    def _adopt_topic(self, node: Folder) -> None:
        self._label_commands.edit_topic(self._library.topics.add, node, ())

    def _rename_node(self, node: Folder) -> None:
        from organizer.gui.dialogs.prompts import ask_name

        def rename_node(name: str) -> None:
            if node.label is None:
                self._label_commands.edit_topic(self._library.topics.rename, node, name)
            else:
                self._session.submit_edit(partial(self._library.labels.rename, node.label, name))

        hint = (
            "A topic that you name becomes a label, and keeps its photos and sub-folders." if node.label is None else ""
        )
        ask_name(self._page, "Rename", "Rename", rename_node, name=node.name, hint=hint)

    def _list_target_labels(self, node: Folder) -> list[Folder]:
        subtree = set(node.walk())
        return [label for label in list_label_nodes(self._session.tree.folders) if label not in subtree]

    def _nest_label(self, label: Folder) -> None:
        from organizer.gui.dialogs.picker import Picker

        targets = {_TOP_LEVEL_CAPTION: None} | {other.name: other for other in self._list_target_labels(label)}
        picker = Picker(self._page, f"Move {format_quoted(label.name)} into", list(targets))
        picker.picked.connect(lambda name: self._label_commands.move_node(label, targets[name]))
        picker.open_over(self._page)

    def _map_merge_targets(self, node: Folder) -> dict[str, Folder]:
        """Map captions to the nodes that `node` can be merged into: labels and, for a topic, other topics."""
        targets = {label.name: label for label in self._list_target_labels(node)}
        for node_path in self._session.tree.trails() if node.kind == "topic" else ():
            if node_path[-1].kind == "topic" and node not in node_path:
                targets.setdefault(" › ".join(ancestor.name for ancestor in node_path), node_path[-1])
        return targets

    def _merge_node(self, node: Folder) -> None:
        def merge_node(caption: str) -> None:
            if node.label is None:
                self._label_commands.move_node(node, targets[caption])
            else:
                self._session.submit_edit(partial(self._library.labels.merge, node.label, caption))

        targets = self._map_merge_targets(node)
        self._label_commands.pick_name(f"Merge {format_quoted(node.name)} into", list(targets), merge_node)

    def _delete_label(self, node: Folder) -> None:
        self._session.submit_edit(partial(self._library.labels.delete, node.label or 0))

    def _is_splittable(self, node: Folder) -> bool:
        return node.count >= 2 * MIN_PHOTOS and self._session.subset is None and not self._session.is_preview

    def _adjust_granularity(self, direction: str, node: Folder) -> None:
        adjust = self._library.topics.finer if direction == "finer" else self._library.topics.broader
        self._session.submit_slow_edit(partial(adjust, self._session.tree, node))

    def _split_node(self, node: Folder) -> None:
        from organizer.gui.dialogs.prompts import ask_part_count

        split = partial(self._library.topics.split, self._session.tree, node)
        max_part_count = min(MAX_BRANCHES, node.count // MIN_PHOTOS)
        ask_part_count(
            self._page,
            node,
            max_part_count,
            lambda part_count: self._session.submit_slow_edit(partial(split, part_count)),
        )

    def _reset_adjustment(self, node: Folder) -> None:
        self._session.submit_edit(partial(self._library.topics.reset, self._session.tree, node))

    def _create_name_tag_commands(self, node: Folder | None) -> Commands:
        ignore = self._library.tags.ignore
        return [
            Command(f"Ignore the tag {format_quoted(tag)}", partial(self._session.submit_edit, partial(ignore, tag)))
            for tag in (node.name_tags if node else ())
        ]
