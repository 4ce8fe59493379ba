import pytest

from tests.export.export_fixture import ExportFixture


@pytest.fixture
def export_fixture(tmp_path):
    return ExportFixture(tmp_path)
