from tests.cli.test_commands import organizer  # noqa: F401
from tests.sample_library import write_photo


def test_directories_commands_mark_offline_photos(organizer, tmp_path, monkeypatch):  # noqa: F811
    root, drive = tmp_path / "photos", write_photo(tmp_path / "drive" / "b.jpg").parent
    write_photo(root / "private" / "a.jpg")
    monkeypatch.chdir(tmp_path)
    assert organizer("directories", "add", root, "drive").err == f"Added {drive}; the library has 2 photos (2 read).\n"
    assert organizer("directories", "add", root, drive)[::2] == (1, f"{drive} is already in the library.\n")
    drive.rename(tmp_path / "unplugged")
    assert [record["offline"] for record in organizer("scan", root, "--json").records] == [True, False]
    assert organizer("label", root, "Away", drive / "b.jpg").status == 0
    organizer("directories", "exclude", root, "private")
    assert organizer("directories", "list", root).out.split() == [
        *("0", str(root), "1", str(drive), "(offline)", "0", str(root / "private"), "(excluded)")
    ]
    organizer("directories", "include", root, "photos/private")
    assert organizer("directories", "forget", root, drive).err == "Forgot 1 offline photo.\n"
    organizer("directories", "remove", root, drive)
    assert organizer("directories", "list", root, "--json").records == [
        {"path": root.as_posix(), "kind": "library", "offline": False, "photos": 1}
    ]
