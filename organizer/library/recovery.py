"""Recovery from corrupt stores. A store deletes or restores its file before it raises, so one retry suffices."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from organizer.jobs import Job
from organizer.model.photos import Photo
from organizer.storage.database import CorruptStoreError
from organizer.storage.photo_catalog import PhotoCatalog

Result = TypeVar("Result")
Value = TypeVar("Value")


def retry_after_corruption(work: Callable[[Job], Result], job: Job, recover: Callable[[Job], object]) -> Result:
    """Call `work`. If a store is corrupt, call `recover` and then `work` once more."""
    try:
        return work(job)
    except CorruptStoreError:
        recover(job)
        return work(job)


class Provider(Generic[Value]):
    """Read access to a cached value, such as the index: `load` returns it, and `recover` rebuilds its source."""

    def __init__(self, load: Callable[[Job], Value], recover: Callable[[Job], object]) -> None:
        self.load, self.recover = load, recover

    def read(self, function: Callable[[Value], Result], job: Job | None = None) -> Result:
        """Return `function(value)`. It is called again if either it or `load` encounters a corrupt store."""
        return retry_after_corruption(lambda job: function(self.load(job)), job or Job(), self.recover)


def iterate_photos(catalog: Provider[PhotoCatalog]) -> Iterator[Photo]:
    """Yield every photo in path order. After a corrupt read, recover and resume at the next path."""
    last_path = ""
    try:
        with catalog.load(Job()).open_snapshot() as (_, photos):
            for photo in photos:
                last_path = photo.path
                yield photo
    except CorruptStoreError:
        catalog.recover(Job())
        with catalog.load(Job()).open_snapshot() as (_, photos):
            yield from (photo for photo in photos if photo.path > last_path)
