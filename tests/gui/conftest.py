import gc
import shutil
import threading

import pytest

from organizer import Library
from organizer.jobs import Job
from organizer.library import jit_warmup
from tests.gui.driver import Driver, wait_until
from tests.sample_library import write_sample_library

# The offscreen platform logs this for every unsupported operation.
_OFFSCREEN_WARNING = "This plugin does not support"


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.qt_log_ignore(_OFFSCREEN_WARNING, extend=True))


@pytest.fixture(scope="session")
def indexed_library(tmp_path_factory):
    """Return a directory with a sample library in photos/ and its index and thumbnail caches in home/."""
    root = tmp_path_factory.mktemp("indexed")
    directory = write_sample_library(root / "photos")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORGANIZER_HOME", str(root / "home"))
        with Library(directory, background=True) as library:
            library.scan()
            library.pipeline.extract_features(Job())
            library.search("")
    return root


@pytest.fixture
def warm_home(indexed_library, home):
    shutil.copytree(indexed_library / "home", home, dirs_exist_ok=True)


@pytest.fixture
def create_driver(qtbot):
    """Yield a function that closes the previous window and opens a new one. Fail on leaked threads."""
    initial_threads, drivers = set(threading.enumerate()), []
    # numba's own cache is shared, so a warm-up process for each test would only load it.
    jit_warmup._get_marker_path().parent.mkdir(parents=True, exist_ok=True)
    jit_warmup._get_marker_path().touch()
    gc.disable()  # As in the application: only the main thread may destroy Qt objects.

    def create_driver():
        if drivers:
            drivers.pop().close()
        drivers.append(Driver())
        return drivers[-1]

    yield create_driver
    for driver in drivers:
        driver.close()
    gc.collect(1)
    gc.enable()
    wait_until(lambda: set(threading.enumerate()) <= initial_threads, 10)


@pytest.fixture
def driver(warm_home, indexed_library, create_driver):
    """Return a driver on the shared sample library, which the test must not modify."""
    return create_driver().open_library(indexed_library / "photos")
