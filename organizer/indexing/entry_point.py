"""The function that an index subprocess runs. Its caller need not import the builder, nor it the library's API."""

from organizer.indexing.index import IndexInputs, RefitPolicy
from organizer.indexing.index_store import IndexRecord
from organizer.jobs import Job


def run_index_build(inputs: IndexInputs, policy: RefitPolicy, job: Job) -> tuple[str, IndexRecord]:
    from organizer.indexing.builder import build_index

    return build_index(inputs, policy, job)
