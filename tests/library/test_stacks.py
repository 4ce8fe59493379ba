import json

import pytest
from typer.testing import CliRunner

from organizer import Library
from organizer.cli.app import app
from organizer.errors import OrganizerError
from tests.burst_library import BURST, SHARPEST_FRAME, SINGLES, write_burst_library, write_copies_and_sequences


def test_stacks_group_bursts_and_copies_and_keep_is_one_undo_step(tmp_path):
    directory = write_burst_library(tmp_path / "photos")
    write_copies_and_sequences(directory)
    output = CliRunner().invoke(app, ["stacks", str(directory), "--json"], catch_exceptions=False).stdout
    assert sorted(map(json.loads, output.splitlines()), key=str) == [
        {"paths": [SHARPEST_FRAME, *(path for path in BURST if path != SHARPEST_FRAME)]},
        {"paths": ["original.jpg", "original (1).jpg", "original-edited.jpg", "a-small-copy.jpg"]},
    ]

    CliRunner().invoke(app, ["keep", str(directory), BURST[1], "original.jpg"], catch_exceptions=False)
    with Library(directory) as library:

        def list_flagged(flag):
            return {photo.path for photo in library.photos() if photo.flag == flag}

        assert list_flagged("pick") == {BURST[1], "original.jpg", "original (1).jpg"}
        assert list_flagged("reject") == {*BURST, "original-edited.jpg", "a-small-copy.jpg"} - {BURST[1]}
        library.undo()
        with pytest.raises(OrganizerError, match=r"single-0\.jpg.* is in no stack"):
            library.stacks.keep([BURST[0], SINGLES[0]])
        assert list_flagged("pick") == list_flagged("reject") == set()


def test_stacks_of_empty_library_are_empty(tmp_path):
    (tmp_path / "photos").mkdir()
    with Library(tmp_path / "photos") as library:
        assert list(library.stacks()) == []
