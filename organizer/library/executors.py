"""The stages of the index pipeline, and the two ways to execute them."""

from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import NamedTuple

from organizer.jobs import Job, Runner
from organizer.library import jit_warmup
from organizer.runtime.background_process import run_in_subprocess
from organizer.scanning.identity_recorder import IdentityRecorder
from organizer.storage.stores import Stores


class Stage(Enum):
    SCAN = "scan"  # Root directory to catalog.
    FEATURES = "features"  # Catalog to feature store.
    INDEX = "index"  # Catalog, feature store and tag rules to index.
    WATCH = "watch"  # Requests a scan after each change in the root directory. Runs until it is cancelled.


class Executor(NamedTuple):
    run: Runner  # For work that holds the GIL.
    blocking_stages: tuple[Stage, ...]  # A query runs these first if they are stale. Others run only on request.
    prepare_kernels: Callable[[Job], object]
    create_recorder: Callable[[Stores], IdentityRecorder]


# For scripts and the command line: results are never stale, and numba compiles each kernel on first use.
INLINE_EXECUTOR = Executor(
    run=lambda work, job: work(job),
    blocking_stages=(Stage.SCAN, Stage.FEATURES, Stage.INDEX),
    prepare_kernels=lambda _: None,
    create_recorder=partial(IdentityRecorder, is_background=False),
)
# For a window: queries use the last index, and nothing holds the GIL for long.
BACKGROUND_EXECUTOR = Executor(
    run=run_in_subprocess,
    blocking_stages=(),
    prepare_kernels=jit_warmup.compile_kernels_in_subprocess,
    create_recorder=partial(IdentityRecorder, is_background=True),
)
