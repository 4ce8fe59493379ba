"""Checkpoints at which the partial result of a long stage is worth indexing."""

from collections.abc import Callable

from organizer.jobs import Job, Progress, StageId

_GROWTH_FACTOR = 4
_MAX_COMPLETED_FRACTION = 0.6  # Above it, the final index would follow too soon.


def add_progress_checkpoints(job: Job, stage_id: StageId, first_count: int, on_checkpoint: Callable[[], object]) -> Job:
    """Wrap `job` to call `on_checkpoint` after `first_count` items of `stage_id`, then at geometric intervals."""
    next_count = first_count

    def check_progress(progress: Progress) -> None:
        nonlocal next_count
        if progress.stage_id == stage_id and next_count <= progress.done < _MAX_COMPLETED_FRACTION * progress.total:
            next_count = _GROWTH_FACTOR * progress.done
            on_checkpoint()

    return job.with_observer(check_progress)
