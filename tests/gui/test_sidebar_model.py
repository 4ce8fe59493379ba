import shiboken6
from PySide6.QtCore import QObject
from PySide6.QtGui import QStandardItem

from organizer.gui.sidebar.model import FolderModel


def count_item_wrappers():
    return sum(isinstance(wrapper, QStandardItem) for wrapper in shiboken6.Shiboken.getAllValidWrappers())


def test_deleted_model_leaves_no_item_wrapper(qapp):
    """PySide would return such a wrapper for the next object at the same address."""
    initial_count, parent = count_item_wrappers(), QObject()
    model = FolderModel(parent)
    model.set_nodes([None], ())
    shiboken6.delete(parent)
    assert count_item_wrappers() == initial_count
