import pytest
from PIL import Image

from organizer.errors import Cancelled, OrganizerError
from tests.export.export_fixture import create_cancelling_job, read_files

LAYOUT = {"sea": ["private/a.jpg"], ("sea", "shore"): ["b.jpg"], "dog": ["c.jpg"]}


@pytest.fixture
def three_photos(export_fixture):
    exif = Image.Exif()
    exif[0x010F], exif[0x0112], exif[0x8825] = "Cameramaker", 6, {1: "N", 2: (48, 51, 30), 3: "E", 4: (2, 17, 40)}
    export_fixture.write_photo("private/a.jpg", "waves", "AC/DC", size=(2000, 1000), exif=exif, comment="Cameramaker")
    export_fixture.write_photo("b.jpg", "fish &amp; chips")
    export_fixture.write_photo("c.jpg", "terrier")
    return export_fixture


def test_export_images_are_upright_downscaled_and_without_metadata(three_photos, tmp_path):
    assert not three_photos.run_export("html", LAYOUT).problems
    sizes = set()
    for path in three_photos.output_directory.rglob("*.jpg"):
        with Image.open(path) as image:
            sizes.add(image.size)
            assert not image.getexif()
    assert sizes == {(800, 1600), (320, 320), (24, 16), (16, 16)}
    output = b"".join(path.read_bytes() for path in three_photos.output_directory.rglob("*") if path.is_file())
    assert b"AC/DC" in output
    for secret in ("Cameramaker", "private", tmp_path.name):
        assert secret.encode() not in output
    assert not three_photos.plan_export("html", LAYOUT).steps


def test_export_branch_over_whole_tree_removes_only_managed_files(three_photos):
    three_photos.run_export("html", LAYOUT)
    (three_photos.output_directory / "notes.txt").write_text("mine")
    three_photos.run_export("html", LAYOUT, branch="dog")
    output_files = read_files(three_photos.output_directory)
    assert len(output_files) == 4
    assert output_files["notes.txt"] == b"mine"
    assert b"terrier" in output_files["index.html"]
    assert b"waves" not in output_files["index.html"]
    (three_photos.output_directory / "index.html").write_text("my own design")
    with pytest.raises(OrganizerError, match="not as an export left it"):
        three_photos.plan_export("html", LAYOUT)


def test_export_after_cancellation_completes_without_corrupt_photo(three_photos):
    with pytest.raises(Cancelled):
        three_photos.plan_export("html", LAYOUT).run(create_cancelling_job("Making pictures", 0))
    plan = three_photos.plan_export("html", LAYOUT)
    (three_photos.root / "c.jpg").write_bytes(b"damaged")
    outcome = plan.run(create_cancelling_job("no stage", 0))
    assert [problem.path for problem in outcome.problems] == ["c.jpg"]
    assert "2 photos" in outcome.summary
    assert b"terrier" not in read_files(three_photos.output_directory)["index.html"]
