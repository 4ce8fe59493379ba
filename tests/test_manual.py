"""Tests that the manual's examples run unchanged and that its links resolve."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from organizer import Library
from organizer.__main__ import main

ROOT_DIRECTORY = Path(__file__).parents[1]
PAGE_PATHS = [ROOT_DIRECTORY / "README.md", *sorted((ROOT_DIRECTORY / "docs").rglob("*.md"))]


def extract_examples(page, language):
    examples = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT_DIRECTORY / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    assert examples
    return examples


@pytest.fixture
def working_directory(mutable_sample_library, monkeypatch):
    """Change to a directory that contains the sample library as "Pictures", the name that the examples use."""
    mutable_sample_library.rename(mutable_sample_library.with_name("Pictures"))
    monkeypatch.chdir(mutable_sample_library.parent)
    return mutable_sample_library.parent


@pytest.mark.parametrize("page", ["README.md", "docs/command-line.md", "docs/editing.md", "docs/exporting.md"])
def test_shell_examples_exit_with_zero(page, working_directory, monkeypatch):
    lines = [
        line for block in extract_examples(page, "sh") for line in block.splitlines() if line.startswith("organizer ")
    ]
    assert lines
    for line in lines:
        monkeypatch.setattr(sys, "argv", shlex.split(line.replace("~/", "./"), comments=True))
        with pytest.raises(SystemExit) as exit_info:
            main()
        assert not exit_info.value.code, line


def test_python_examples_produce_documented_output(working_directory, capsys):
    for example in extract_examples("docs/python.md", "python"):
        exec(example, {})
    assert "It follows “Our dog”" in capsys.readouterr().out
    assert (working_directory / "Roses gallery" / "index.html").exists()


def test_feedback_file_example_round_trips(working_directory):
    (example,) = extract_examples("docs/data.md", "json")
    (working_directory / "example.json").write_text(example, "utf-8")
    library = Library("Pictures")
    library.load_feedback("example.json")
    library.save_feedback("saved.json")
    assert json.loads((working_directory / "saved.json").read_bytes()) == json.loads(
        example.replace("2019/IMG_000.jpg", "")
    )


@pytest.mark.parametrize("page", PAGE_PATHS, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_command_table_lists_every_command(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["organizer", "--help"])
    with pytest.raises(SystemExit):
        main()
    commands = set(re.findall(r"^  ([a-z-]+)  ", capsys.readouterr().out.split("Commands:")[1], re.MULTILINE))
    page_text = (ROOT_DIRECTORY / "docs/command-line.md").read_text("utf-8")
    first_cells = re.findall(r"^\| (`.*?) \| ", page_text, re.MULTILINE)
    assert "scan" in commands
    assert commands - set(re.findall(r"`([a-z-]+)", " ".join(first_cells))) == set()
