"""The evaluation data that docs/quality.md describes. It is not part of the repository."""

import os
from pathlib import Path

import pytest

DATA_DIRECTORY = Path(os.environ.get("ORGANIZER_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")

requires_evaluation_data = pytest.mark.usefixtures("evaluation_data")


@pytest.fixture(scope="session")
def evaluation_data():
    """Skip if DATA_DIRECTORY is missing, except in CI, where a skip would hide every quality floor."""
    if not DATA_DIRECTORY.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no evaluation data in {DATA_DIRECTORY}")
