"""In a directory export, each sidecar stays with its own photo."""

import pytest

from tests.export.export_fixture import build_xmp, read_files


def test_export_sidecars_of_any_program_follow_renumbered_photo(export_fixture):
    export_fixture.write_photo("2019/IMG_0001.jpg")
    export_fixture.write_photo("2020/IMG_0001.jpg")
    expected_suffixes = {
        "IMG_0001.AAE": ".AAE",
        "IMG_0001.jpg.pp3": ".jpg.pp3",
        "IMG_0001.jpg.dop": ".jpg.dop",
        "img_0001.WAV": ".WAV",
        "IMG_0001.jpg.out.arp": ".jpg.out.arp",
        "IMG_O0001.AAE": ".jpg.AAE",
        "NKSC_PARAM/IMG_0001.jpg.nksc": ".jpg.nksc",
        "CaptureOne/Settings153/IMG_0001.jpg.cos": ".jpg.cos",
    }
    for name in (*expected_suffixes, "IMG_00012.AAE", "notes.txt", "IMG_0001.jpg.xmp.bak"):
        (path := export_fixture.root / "2020" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    layout = {"sea": ["2019/IMG_0001.jpg", "2020/IMG_0001.jpg"]}
    assert not export_fixture.run_export("folders", layout).problems
    sidecars = {
        name: data.decode()
        for name, data in read_files(export_fixture.output_directory / "sea").items()
        if name[-4:] != ".jpg"
    }
    assert sidecars == {f"IMG_0001 (2){suffix}": name for name, suffix in expected_suffixes.items()}
    assert not export_fixture.plan_export("folders", layout).steps


def test_export_sidecar_matching_two_stems_follows_longest(export_fixture):
    export_fixture.write_photo("a.jpg")
    export_fixture.write_photo("a.b.jpg")
    (export_fixture.root / "a.b.pp3").write_text("settings")
    export_fixture.run_export("folders", {"x": ["a.jpg"], "y": ["a.b.jpg"]})
    assert set(read_files(export_fixture.output_directory)) == {"x/a.jpg", "y/a.b.jpg", "y/a.b.pp3"}


@pytest.mark.parametrize("sidecar_name", ["IMG.jpg.xmp", "IMG.pp3", "img.XMP"])
@pytest.mark.parametrize("is_photo_deleted", [False, True])
def test_export_user_sidecar_never_pairs_with_other_photo(export_fixture, sidecar_name, is_photo_deleted):
    first, second = (export_fixture.write_photo(f"{year}/IMG.jpg").read_bytes() for year in (2019, 2020))
    export_fixture.run_export("folders", {"best": ["2019/IMG.jpg"], "other": ["2020/IMG.jpg"]})
    (export_fixture.output_directory / "best" / sidecar_name).write_bytes(build_xmp("note"))
    expected = {sidecar_name: build_xmp("note"), "IMG.jpg": first, "IMG (2).jpg": second}
    if is_photo_deleted:
        (export_fixture.output_directory / "best/IMG.jpg").unlink()
        del expected["IMG.jpg"]
    export_fixture.run_export("folders", {"family": ["2019/IMG.jpg"], "other": ["2020/IMG.jpg"]})
    outcome = export_fixture.run_export("folders", {"family": ["2019/IMG.jpg"], "best": ["2020/IMG.jpg"]})
    assert read_files(export_fixture.output_directory / "best") == expected
    assert read_files(export_fixture.output_directory / "family") == {"IMG.jpg": first}
    assert [problem.path for problem in outcome.problems] == ([] if is_photo_deleted else ["best/IMG.jpg"])


def test_export_photos_with_same_stem_from_two_directories_get_distinct_stems(export_fixture):
    export_fixture.write_photo("2019/IMG.jpg")
    export_fixture.write_photo("2020/IMG.png")
    (export_fixture.root / "2019/IMG.AAE").write_text("settings")
    export_fixture.run_export("folders", {"sea": ["2019/IMG.jpg", "2020/IMG.png"]})
    assert set(read_files(export_fixture.output_directory / "sea")) == {"IMG.jpg", "IMG.AAE", "IMG (2).png"}


def test_export_takeout_album_copy_includes_its_sidecars(export_fixture):
    for directory in ("Photos from 2019", "Lake"):
        export_fixture.write_photo(f"{directory}/a.jpg", image_seed="a")
    (export_fixture.root / "Lake" / "a.jpg.pp3").write_text("Exposure=1")
    export_fixture.run_export("folders", {"Water": ["Photos from 2019/a.jpg"]})
    assert read_files(export_fixture.output_directory).keys() == {"Water/a.jpg", "Water/a.jpg.pp3"}
    assert not export_fixture.plan_export("folders", {"Water": ["Photos from 2019/a.jpg"]}).steps
