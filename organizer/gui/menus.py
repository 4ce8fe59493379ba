"""The menus of an open library. `MainWindow` adds the entries that need no library."""

from functools import partial

from PySide6.QtGui import QKeySequence

from organizer.gui.grid.filter_bar import create_order_commands
from organizer.gui.sidebar.grouping_switch import GROUPING_CAPTIONS
from organizer.gui.state.preferences import Preferences
from organizer.gui.widgets.command import SEPARATOR, Command, Commands
from organizer.gui.workspace import Workspace

Key = QKeySequence.StandardKey


def create_menus(workspace: Workspace, preferences: Preferences) -> dict[str, Commands]:
    """Return the commands of each menu, keyed by menu title."""
    return {
        "&File": _create_file_menu(workspace),
        "&Edit": _create_edit_menu(workspace),
        "&View": _create_view_menu(workspace, preferences),
        "&Go": _create_go_menu(workspace),
        "&Photo": workspace.create_photo_commands(),
        "F&older": [
            Command("New label…", workspace.label_commands.create_label, [Key.New]),
            *workspace.folder_commands.create_commands(lambda: workspace.navigator.view.folder),
        ],
        "&Album": workspace.album_commands.create_menu_commands(),
    }


def _create_file_menu(workspace: Workspace) -> Commands:
    library_commands, pipeline = workspace.library_commands, workspace.session.pipeline
    return [
        Command("Export…", library_commands.show_export_dialog, ["Ctrl+E"]),
        Command("Save my edits…", library_commands.save_feedback),
        Command("Load edits…", library_commands.load_feedback),
        SEPARATOR,
        Command("Scan again", pipeline.request_scan, ["F5"]),
        Command("Problems…", library_commands.show_problems),
        Command("Directories and drives…", library_commands.directories.show_dialog),
        Command("Settings for this folder…", library_commands.show_settings),
        SEPARATOR,
    ]


def _create_edit_menu(workspace: Workspace) -> Commands:
    # Undo and redo are always enabled, so that a shortcut pressed while an edit is being saved is not lost.
    session, selection = workspace.session, workspace.navigator.selection
    return [
        Command("Undo", session.undo, [Key.Undo]),
        Command("Redo", session.redo, ["Ctrl+Shift+Z", Key.Redo]),
        SEPARATOR,
        Command(
            "Select all",
            partial(selection.set_mask, True),
            [Key.SelectAll],
            lambda: not workspace.view_stack.is_viewer_open,
        ),
        Command(
            "Select none",
            partial(selection.set_mask, False),
            ["Ctrl+Shift+A"],
            lambda: not workspace.view_stack.is_viewer_open,
        ),
        SEPARATOR,
        Command("Search", workspace.toolbar.search_field.start_editing, [Key.Find, "/"]),
        Command("Add a tag", workspace.start_tagging, ["T"], lambda: selection.selected_count),
        Command("Manage tags…", workspace.library_commands.show_tag_manager, ["Ctrl+T"]),
        SEPARATOR,
    ]


def _create_view_menu(workspace: Workspace, preferences: Preferences) -> Commands:
    def create_toggle(text: str, name: str, *keys: str) -> Command:
        is_checked = partial(getattr, preferences, name)
        return Command(text, lambda: setattr(preferences, name, not is_checked()), keys, is_checked=is_checked)

    vigilance, browser, navigator = workspace.toolbar.vigilance, workspace.view_stack.browser, workspace.navigator
    return [
        Command("Broader topics", partial(vigilance.step_slider, -1), ["["], vigilance.isEnabled),
        Command("Finer topics", partial(vigilance.step_slider, 1), ["]"], vigilance.isEnabled),
        Command(
            "Automatic vigilance",
            vigilance.enable_auto,
            ["\\"],
            vigilance.isEnabled,
            is_checked=vigilance.auto_button.isChecked,
        ),
        SEPARATOR,
        Command("Organise these", navigator.organize_photos, is_enabled=lambda: navigator.can_organize),
        Command("Back to the whole library", navigator.leave_subset, is_enabled=lambda: navigator.subset_origin),
        SEPARATOR,
        Command("Sort by", get_subcommands=partial(create_order_commands, workspace.navigator, preferences)),
        Command(
            "Filter",
            browser.filter_bar.toggle_visibility,
            ["Ctrl+Shift+F"],
            is_checked=browser.filter_bar.toggle_button.isChecked,
        ),
        Command(
            "Rejected photos",
            navigator.toggle_rejects,
            ["Shift+R"],
            is_checked=lambda: navigator.spec.filter.shows_rejects,
        ),
        create_toggle("Stacks", "has_stacks", "Shift+S"),
        create_toggle("Advance after rating", "is_auto_advancing", "A"),
        SEPARATOR,
        Command("Larger thumbnails", partial(browser.grid.resize_tiles, 1), [Key.ZoomIn, "Ctrl+="]),
        Command("Smaller thumbnails", partial(browser.grid.resize_tiles, -1), [Key.ZoomOut]),
        create_toggle("Square thumbnails", "has_square_tiles"),
        create_toggle("File names", "has_file_names"),
        create_toggle("Details", "is_details_visible", "I"),
        SEPARATOR,
        Command("Full screen", workspace.view_stack.toggle_full_screen, ["F", Key.FullScreen]),
    ]


def _create_go_menu(workspace: Workspace) -> Commands:
    navigator = workspace.navigator
    return [
        Command("Back", navigator.go_back, ["Alt+Left", "Back"], lambda: navigator.back_history),
        Command("Forward", navigator.go_forward, ["Alt+Right", "Forward"], lambda: navigator.forward_history),
        Command("Enclosing folder", navigator.go_up, ["Alt+Up"], lambda: navigator.spec.source),
        SEPARATOR,
        *(
            Command(caption, partial(navigator.set_grouping, grouping), [f"Ctrl+{number}"])
            for number, (grouping, caption) in enumerate(GROUPING_CAPTIONS.items(), 1)
        ),
        SEPARATOR,
        Command("All photos", partial(navigator.go_to, None), ["Alt+Home"]),
        Command(
            "Duplicates",
            workspace.photo_commands.find_duplicates,
            ["Ctrl+D"],
            lambda: workspace.session.pipeline.has_index,
        ),
        SEPARATOR,
        Command("Switch between tree and photos", workspace.switch_pane, ["F6"]),
    ]
