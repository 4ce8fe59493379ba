"""Progress reporting and cancellation for long-running operations."""

from collections.abc import Callable
from enum import Enum, auto
from threading import Event
from typing import NamedTuple, Protocol, TypeVar

from organizer.errors import Cancelled

Result = TypeVar("Result")


class StageId(Enum):
    """The stages that code reacts to. Compare these, never the captions."""

    READ_METADATA = auto()
    EXTRACT_FEATURES = auto()


class Progress(NamedTuple):
    """The state of one stage: `stage` is its caption, such as "Reading photos", and `total` is 0 while unknown."""

    stage: str
    done: int = 0
    total: int = 0
    stage_id: StageId | None = None
    directories: tuple[str, ...] = ()  # From the watcher: the catalog prefixes of the directories that changed.


class Job:
    """A progress callback and a cancellation token. Any thread may cancel; the callback runs on the working thread."""

    def __init__(self, on_progress: Callable[[Progress], object] | None = None) -> None:
        self._on_progress = on_progress
        self._cancel_event = Event()

    @property
    def cancelled(self) -> bool:
        return self._cancel_event.is_set()

    def cancel(self) -> None:
        self._cancel_event.set()

    def with_observer(self, observer: Callable[[Progress], object]) -> "Job":
        """Return a job that shares this job's cancellation state and also reports its progress to `observer`."""

        def notify_both(progress: Progress) -> None:
            self.report_progress(*progress)
            observer(progress)

        job = Job(notify_both)
        job._cancel_event = self._cancel_event
        return job

    def sleep(self, seconds: float) -> None:
        """Block for `seconds`, or raise `Cancelled` as soon as the job is cancelled."""
        self._cancel_event.wait(seconds)
        self.raise_if_cancelled()

    def raise_if_cancelled(self) -> None:
        """Raise `Cancelled` if the job has been cancelled."""
        if self.cancelled:
            raise Cancelled

    def report_progress(
        self,
        stage: str,
        done: int = 0,
        total: int = 0,
        stage_id: StageId | None = None,
        directories: tuple[str, ...] = (),
    ) -> None:
        """Pass a `Progress` with these fields to the callback, then raise `Cancelled` if the job has been cancelled."""
        if self._on_progress:
            self._on_progress(Progress(stage, done, total, stage_id, directories))
        self.raise_if_cancelled()


class Runner(Protocol):
    """Calls `work` with `job`, possibly in another process, so `work` and its result must be picklable."""

    def __call__(self, work: Callable[[Job], Result], job: Job) -> Result: ...
