"""The album steps of the window's session scenario."""

import numpy as np

from organizer.model.photos import PhotoSet

_MAX_PHOTO_COUNT = 50_000
_NAME = "Benchmark"


def edit_large_album(driver, time_step):
    """Time an album of half the library, or of 50,000 photos if that is less."""
    navigator, session = driver.page.navigator, driver.page.session
    albums, table = session.library.albums, session.tree.table
    rows = np.random.default_rng(0).permutation(len(table)).astype(np.int32)
    photos = PhotoSet(table, rows[: min(len(table) // 2, _MAX_PHOTO_COUNT)])
    with time_step("make an album of half the photos"):
        session.submit_edit(lambda: albums.create(_NAME, photos))
    with time_step("open that album"):
        navigator.go_to(driver.view.sections["albums"].folders[0])
    last_photo = PhotoSet(table, rows[-1:])
    with time_step("add one photo to it"):
        session.submit_edit(lambda: albums.add(_NAME, last_photo))
    with time_step("move that photo to its start"):
        session.submit_edit(lambda: albums.move(_NAME, last_photo, PhotoSet(table, rows[:1])))
    with time_step("undo that move"):
        session.undo()
    with time_step("delete the album"):
        session.submit_edit(lambda: albums.delete(_NAME))
