from collections import Counter

import pytest

from organizer import Library
from organizer.demo import generate_demo
from organizer.demo.photo_specs import generate_photo_specs
from organizer.demo.writer import write_photo
from organizer.errors import Cancelled, OrganizerError
from organizer.jobs import Job
from organizer.runtime import app_directories


def test_generate_demo_runs_once_and_scans_without_problems():
    progress = []
    directory = generate_demo(Job(progress.append))
    assert directory.name == "Demo"
    assert progress[-1].done == progress[-1].total == len(generate_photo_specs())
    assert generate_demo(Job(lambda _: pytest.fail("drawn again"))) == directory

    with Library(directory) as library:
        assert not library.scan().problems
        photos = {photo.path: photo for photo in library.photos()}
        tree = library.tree()
    for spec in generate_photo_specs():
        photo = photos[spec.path]
        assert set(photo.keywords) == set(spec.keywords)
        assert photo.taken == spec.taken.isoformat()
        assert photo.position == (spec.position and pytest.approx(spec.position, abs=0.001))
    assert Counter(Counter(photo.fingerprint for photo in photos.values()).values()).keys() == {1, 2}
    trails = {" > ".join(node.name for node in trail) for trail in tree.trails()}
    assert {"Animals > Birds > Flamingos", "Animals > Elephants", "Plants > Flowers > Tulips"} <= trails


def test_write_photo_is_deterministic(tmp_path):
    spec = generate_photo_specs()[0]
    write_photo(tmp_path / "first", spec)
    write_photo(tmp_path / "second", generate_photo_specs()[0])
    assert (tmp_path / "first" / spec.path).read_bytes() == (tmp_path / "second" / spec.path).read_bytes()


def test_generate_demo_cancelled_leaves_no_files():
    job = Job(lambda progress: progress.done and job.cancel())
    with pytest.raises(Cancelled):
        generate_demo(job)
    assert not list(app_directories.get_cache_directory().glob("*/*"))


def test_generate_demo_unwritable_cache_raises_organizer_error():
    app_directories.get_cache_directory().write_text("a file in the way")
    with pytest.raises(OrganizerError, match="cannot be written"):
        generate_demo(Job())
