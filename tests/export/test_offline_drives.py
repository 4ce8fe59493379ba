"""No export treats an offline photo as deleted."""

import shutil

import pytest

from organizer import Library, OrganizerError
from organizer.export.plan import ExportOptions
from tests.sample_library import write_photo


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(directory): path.read_bytes() for path in paths}


@pytest.mark.parametrize(("name", "replacement"), [("own", "missing"), ("added", "other")])
def test_exports_offline_drive_keep_their_output(tmp_path, name, replacement):
    drives, output = {key: tmp_path / key for key in ("own", "added")}, tmp_path / "output"
    paths = [write_photo(root / "Trip/a.jpg", ["sea"], pixel_seed=key, title=key) for key, root in drives.items()]
    output.mkdir()
    exports = [ExportOptions("xmp"), *(ExportOptions(kind, output / kind) for kind in ("folders", "html"))]
    exports.append(ExportOptions("csv", output / "table.csv"))
    with Library(drives["own"]) as library:
        library.directories.add(drives["added"])
        library.label("Boats", paths)
        with pytest.raises(OrganizerError):
            library.export(ExportOptions("html", drives["added"]))
        for options in exports:
            library.export(options)
            library.scan()
    expected = read_files(output)
    drives[name].rename(tmp_path / "unplugged")
    if replacement != "missing":
        drives[name].mkdir()
    if replacement == "other":
        write_photo(drives[name] / "Trip/a.jpg", pixel_seed="a stranger's", quality=20)
    replacement_files = read_files(drives[name])
    with Library(drives["own"]) as library:
        for options in exports:
            library.export(options)
        assert (read_files(output), read_files(drives[name])) == (expected, replacement_files)
        shutil.rmtree(drives[name], ignore_errors=True)
        (tmp_path / "unplugged").rename(drives[name])
        library.scan()
        assert [library.preview_export(options).total for options in exports[:2]] == [0, 0]
