import os
import shutil

import pytest

from tests.evaluation_data import evaluation_data  # noqa: F401
from tests.model_fixture import embedding_model  # noqa: F401

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Isolate every test from the user's real data and cache directories."""
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ORGANIZER_HOME", str(path))
    return path


@pytest.fixture(scope="session")
def scanned_sample_library(tmp_path_factory):
    """Return an `ORGANIZER_HOME` that contains the sample library and its scanned catalog."""
    from organizer import Library
    from tests.sample_library import write_sample_library

    root = tmp_path_factory.mktemp("sample-library")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORGANIZER_HOME", str(root))
        Library(write_sample_library(root / "photos")).scan()
    return root


@pytest.fixture
def sample_library(scanned_sample_library, home):
    """Return the root directory of the shared sample library, which tests must not modify."""
    shutil.copytree(scanned_sample_library / "cache", home / "cache", dirs_exist_ok=True)
    return scanned_sample_library / "photos"


@pytest.fixture
def mutable_sample_library(scanned_sample_library, tmp_path):
    """Return a copy of the sample library that the test may modify."""
    return shutil.copytree(scanned_sample_library / "photos", tmp_path / "photos")


@pytest.fixture
def library(sample_library):
    from organizer import Library

    with Library(sample_library) as library:
        yield library
