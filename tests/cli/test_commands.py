import errno
import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest
import typer

from organizer import __version__
from organizer.__main__ import COMMANDS, main
from organizer.cli.app import app
from tests.sample_library import SUBJECTS, get_photo_path, get_photo_paths, write_photo
from tests.travel_library import write_travel_library

DOGS = get_photo_paths("dog", [0, 1, 2])


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def organizer(monkeypatch, capsys):
    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["organizer", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        out, err = capsys.readouterr()
        code = exit_info.value.code
        return CommandResult(1, out, f"{err}{code}\n") if isinstance(code, str) else CommandResult(code or 0, out, err)

    return run_command


def test_photo_edit_commands_show_in_scan_json(organizer, tmp_path):
    write_photo(tmp_path / "a.jpg", taken="2019-07-14T18:02:11", stars=5)
    for verbs, value in [
        (["rate"], 0),
        (["flag"], "reject"),
        (["people", "add"], "Ada"),
        (["dates", "set"], "1998"),
        (["revert"], "date"),
        (["dates", "shift"], "-2h"),
        (["places", "set"], "Kyoto"),
    ]:
        assert organizer(*verbs, tmp_path, value, "a.jpg").status == 0
    for verb, value, path in [
        ("rate", 7, "a.jpg"),
        ("rate", -1, "a.jpg"),
        ("flag", "no", "a.jpg"),
        ("rate", 3, "x.jpg"),
    ]:
        result = organizer(verb, tmp_path, value, "a.jpg", path)
        assert (result.status, result.err.count("\n")) == (1, 1)
    (record,) = organizer("scan", tmp_path, "--json").records
    assert [record[key] for key in ("stars", "flag", "people", "taken")] == [
        0,
        "reject",
        ["Ada"],
        "2019-07-14T16:02:11",
    ]
    assert record["place"]["town"] == "Kyoto"


def test_scan_json_prints_tags_as_written(organizer, tmp_path):
    write_photo(tmp_path / "2019" / "a.jpg", ["Beaches", "Canon"], taken="2019-07-14T18:02:11")
    (tmp_path / "empty.jpg").touch()
    result = organizer("scan", tmp_path, "--json")
    expected = {"path": "2019/a.jpg", "keywords": ["Beaches", "Canon"], "hierarchical": [], "title": None}
    assert result.records[0].items() >= {**expected, "description": None, "taken": "2019-07-14T18:02:11"}.items()
    assert result.records[0]["place"] is None
    assert result.status == 0
    assert result.err.startswith("empty.jpg: ")


def test_tree_empty_or_untagged_library_prints_hint(organizer, tmp_path):
    assert organizer("tree", tmp_path).err.startswith("There are no photos in")
    write_photo(tmp_path / "a.jpg")
    assert organizer("tree", tmp_path).err.startswith("1 of 1 photo has no keywords. The picture model would sort")


def test_labels_follow_stores_mode_with_undo(organizer, sample_library):
    def get_stored_mode():
        return organizer("labels", "list", sample_library, "--json").records[0]["follow_mode"]

    organizer("label", sample_library, "Dog", *DOGS)
    assert organizer("labels", "follow", sample_library, "dog", "placed").err.startswith("“Dog” now keeps only")
    assert organizer("labels", "follow", sample_library, "dog", "colour").status == 1
    assert get_stored_mode() == "placed"
    organizer("undo", sample_library)
    assert get_stored_mode() == "auto"


def test_labels_changes_lists_each_change_once(organizer, mutable_sample_library):
    organizer("label", mutable_sample_library, "Dog", *DOGS)
    assert not organizer("tree", mutable_sample_library).err
    write_photo(mutable_sample_library / "new.jpg", ["dog", "pet", "puppy"])
    assert organizer("tree", mutable_sample_library).err.startswith("1 new photo joined “Dog”.")
    arguments = ("labels", "changes", mutable_sample_library, "--json")
    assert organizer(*arguments).records == [{"from": None, "to": "Dog", "new": True, "paths": ["new.jpg"]}]
    assert not organizer(*arguments).records


def test_topics_verbs_edit_named_nodes(organizer, sample_library):
    def get_leaf_path(photo):
        return organizer("labels", "why", sample_library, photo).out.split(" is in ")[1].split(". ")[0].split(" > ")

    dog, city, beach = (get_leaf_path(get_photo_path(subject, 0))[0] for subject in ("dog", "city", "beach"))
    assert organizer("topics", "rename", sample_library, dog, "Rex").err == "“Rex” is now a label.\n"
    assert organizer("topics", "merge", sample_library, city, "rex").err == f"“{city}” merged into “Rex”.\n"
    assert "with 1 photo added" in organizer("topics", "add", sample_library, beach, get_photo_path("flower", 0)).err
    assert organizer("topics", "reset", sample_library, "Rex").err == "“Rex” follows the slider again.\n"
    assert "too few photos" in organizer("topics", "split", sample_library, "Rex", 30).err
    assert "no folder “Cats”" in organizer("topics", "rename", sample_library, "Cats", "Tom").err


def test_label_commands_in_sequence_update_labels(organizer, sample_library):
    def list_labels():
        return [tuple(record.values())[:4] for record in organizer("labels", "list", sample_library, "--json").records]

    assert organizer("label", sample_library, "Dog", DOGS[0], sample_library / DOGS[1], DOGS[2]) == (
        0,
        "",
        "3 photos labelled “Dog”.\n",
    )
    organizer("label", sample_library, "Rex", DOGS[0])
    organizer("labels", "merge", sample_library, "Rex", "Dog")
    organizer("labels", "rename", sample_library, "dog", "Our dog")
    assert list_labels() == [("Our dog", None, 24, 3)]
    assert organizer("tree", sample_library).out.startswith("       24  * Our dog\n")
    assert "You put it in" in organizer("labels", "why", sample_library, DOGS[0].lower()).out
    assert len(organizer("labels", "unsure", sample_library, "Our dog", "--limit", 2).out.splitlines()) == 2
    organizer("labels", "remove", sample_library, "Our dog")
    assert list_labels() == []
    organizer("undo", sample_library)
    organizer("labels", "reject", sample_library, "Our dog", DOGS[0])
    assert list_labels()[0][3] == 2
    assert organizer("redo", sample_library) == (1, "", "There is nothing to redo.\n")


def test_label_from_exported_csv_restores_placements(organizer, sample_library, tmp_path):
    organizer("label", sample_library, "=AC/DC", *DOGS)
    expected = organizer("tree", sample_library, "--json").records
    assert organizer("export", sample_library, tmp_path / "all.csv", "--as", "csv", "--dry-run").status == 0
    assert not (tmp_path / "all.csv").exists()
    assert organizer("export", sample_library, tmp_path / "all.csv", "--as", "csv").status == 0
    organizer("undo", sample_library)
    assert organizer("label", sample_library, "--from", tmp_path / "all.csv").err == "3 photos put under 1 label.\n"
    assert organizer("tree", sample_library, "--json").records == expected


def test_export_with_query_writes_only_matches(organizer, sample_library, tmp_path):
    arguments = ("export", sample_library, tmp_path / "out", "--as", "folders", "--flat")
    assert organizer(*arguments, "--query", "dog stars:5").status == 0
    assert sorted(path.name for path in tmp_path.glob("out/IMG*")) == ["IMG_005.jpg", "IMG_005.jpg.xmp"]


def test_export_with_branch_writes_only_that_subtree(organizer, sample_library, tmp_path):
    organizer("label", sample_library, "Our dog", *DOGS)
    assert organizer("export", sample_library, tmp_path / "out", "--as", "folders", "--branch", "our dog").status == 0
    assert len(list((tmp_path / "out").rglob("*.jpg"))) == 24


def test_search_query_prints_one_line_per_match(organizer, sample_library):
    assert organizer("search", sample_library, "puppy", "--json", "--limit", 1).records == [
        {"path": get_photo_path("dog", 0)}
    ]
    assert len(organizer("search", sample_library, "-dog").out.splitlines()) == 72


def test_evaluate_matching_classes_scores_nmi_of_one(organizer, sample_library, tmp_path):
    rows = [f"{path};{subject}" for subject in SUBJECTS for path in get_photo_paths(subject)]
    (tmp_path / "classes.csv").write_text("\n".join(["Path;Class", *rows]), "utf-16")
    (scores,) = organizer("evaluate", sample_library, tmp_path / "classes.csv", "--json").records
    assert scores["nmi"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tree", "{root}/missing"], "does not exist"),
        (["tree", f"{{root}}/{DOGS[0]}"], "is a file"),
        (["tree", "{root}", "--vigilance", "2"], "from 0 to 1"),
        (["tree", "{root}", "--method", "wic-ivtf"], "number of clusters"),
        (["label", "{root}", "Dog"], "Give either"),
        (["label", "{root}", "Dog", "nowhere.jpg"], "is not a photo"),
        (["label", "{root}", "--from", "nowhere.csv"], "nowhere.csv"),
        (["export", "{root}", "--as", "csv"], "destination"),
        (["export", "{root}", "out", "--as", "csv", "--branch", "nothing"], "no folder"),
        (["export", "{root}", "out", "--as", "folders", "--remove"], "only for --as xmp"),
        (["feedback", "load", "{root}", "nowhere.json"], "Cannot read"),
        (["tree", "{root}", "--pixels", "all"], "--pixels"),
        (["tre", "{root}"], "No such command"),
        (["nowhere"], "no folder or command"),
    ],
)
def test_cli_invalid_arguments_print_one_line_error(organizer, sample_library, arguments, message):
    result = organizer(*(argument.format(root=sample_library) for argument in arguments))
    assert (bool(result.status), result.out, result.err.count("\n")) == (True, "", 1)
    assert message in result.err


def test_cli_full_disk_on_stdout_prints_one_line_error(organizer, sample_library, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "write", raise_disk_full)
        assert organizer("scan", sample_library, "--json") == (1, "", "Stopped: No space left on device.\n")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject such a file name")
def test_cli_non_utf8_and_control_characters_in_names_are_escaped(tmp_path):
    def run_command(*arguments):
        return subprocess.run([sys.executable, "-m", "organizer", *arguments], capture_output=True, check=True).stdout

    name = os.fsdecode(b"caf\xe9\x1b[2J.jpg")
    write_photo(tmp_path / name, ["dog"])
    run_command("label", tmp_path, "Odd", name)
    assert json.loads(run_command("tree", tmp_path, "--json"))["folders"][0]["photos"] == [name]
    assert b"\x1b" not in run_command("search", tmp_path, "dog")


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux launcher can be sent to a scratch directory")
def test_launcher_install_and_remove_manage_desktop_entry(organizer, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    organizer("launcher")
    entry = tmp_path / "applications" / "photo-organizer.desktop"
    fields = dict(line.split("=", 1) for line in entry.read_text().splitlines()[1:])
    assert sys.executable in fields["Exec"]
    assert os.path.isfile(fields["Icon"])
    organizer("launcher", "--remove")
    assert not entry.exists()


def test_completion_command_prefix_lists_commands():
    variables = {"_ORGANIZER_COMPLETE": "complete_bash", "COMP_WORDS": "organizer sea", "COMP_CWORD": "1"}
    result = subprocess.run(
        [sys.executable, "-m", "organizer"], env=os.environ | variables, capture_output=True, text=True
    )
    assert result.stdout.split() == ["search", "searches"]


def test_version_option_imports_no_heavy_modules():
    result = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "organizer", "--version"], capture_output=True, text=True
    )
    assert result.stdout == f"Photo Organizer {__version__}\n"
    assert not [name for name in ("numpy", "PySide6", "PIL") if name in result.stderr]


def test_main_command_names_match_typer_commands():
    assert set(COMMANDS) == set(typer.main.get_command(app).commands)


def test_albums_and_searches_commands_edit_and_list(organizer, sample_library):
    def run_command(group, verb, *arguments):
        return organizer(group, verb, sample_library, *arguments)

    assert run_command("albums", "add", "Print", *DOGS).err == "Album “Print” made with 3 photos.\n"
    run_command("albums", "remove", "print", DOGS[1])
    run_command("albums", "move", "print", DOGS[2], "--before", DOGS[0])
    run_command("albums", "rename", "print", "Wall")
    assert run_command("albums", "list", "--json").records == [{"name": "Wall", "photos": 2, "paths": DOGS[::-2]}]
    run_command("searches", "save", "Best", "-beach album:wall")
    assert run_command("searches", "show", "best").out == run_command("albums", "show", "wall").out != ""
    assert run_command("searches", "list").out == "Best: -beach album:wall\n"
    assert run_command("albums", "delete", "Wall").status == 0
    assert run_command("albums", "delete", "Wall") == (1, "", "There is no album “Wall”.\n")


def test_browsing_commands_print_groups_people_and_new_photos(organizer, tmp_path):
    directory = write_travel_library(tmp_path / "photos")
    (tree,) = organizer("tree", directory, "--by", "date", "--json").records
    assert [node["name"] for node in tree["folders"]] == ["1987", "2019", "2020", "2021", "No date"]
    assert organizer("people", "list", directory).out.split() == ["3", "Ana"]
    assert organizer("people", "list", directory, "--json").records[0]["face"]["path"] == "Kyoto trip/1.jpg"
    assert organizer("recent", directory).out == ""
    write_photo(directory / "new.jpg")
    assert organizer("recent", directory, "--json").records == [{"path": "new.jpg"}]
    assert organizer("export", directory, tmp_path / "out", "--as", "folders", "--by", "place").status == 0
    assert len(list((tmp_path / "out/Italy/Lazio/Rome").glob("*.jpg"))) == 5
    assert "'year' is not one of" in organizer("tree", directory, "--by", "year").err


def test_main_directory_named_like_command_opens_window(tmp_path, monkeypatch):
    from organizer.__main__ import _is_gui_invocation

    monkeypatch.chdir(tmp_path)
    assert not _is_gui_invocation(["albums"])
    (tmp_path / "albums").mkdir()
    assert _is_gui_invocation(["albums"])
    assert not _is_gui_invocation(["albums", "list", "."])
