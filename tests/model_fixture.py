"""The real embedding model, for any test that needs it."""

import os

import pytest

from organizer import OrganizerError
from organizer.features.siglip import model
from organizer.jobs import Job


@pytest.fixture(scope="session")
def embedding_model():
    """Download and build the model unless it is cached. Skip if that fails, except in CI."""
    try:
        model.prepare_model(Job())
    except OrganizerError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
