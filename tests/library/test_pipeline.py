"""The events of `IndexPipeline`, with the stages run by the test instead of a window."""

import pytest

from organizer import Library
from organizer.jobs import Job
from organizer.library.executors import BACKGROUND_EXECUTOR, INLINE_EXECUTOR, Stage
from organizer.library.pipeline import StageEvent


@pytest.fixture
def background_library(sample_library, monkeypatch):
    """Yield a library with the window's scheduling, but without subprocesses."""
    executor = BACKGROUND_EXECUTOR._replace(run=INLINE_EXECUTOR.run, prepare_kernels=INLINE_EXECUTOR.prepare_kernels)
    monkeypatch.setattr("organizer.library.library.BACKGROUND_EXECUTOR", executor)
    with Library(sample_library, background=True) as library:
        yield library


def record_events(pipeline, action):
    events = []
    pipeline.listener = lambda *event: events.append(event)
    action()
    return events


def list_requests(pipeline, action):
    return [stage for event, stage in record_events(pipeline, action) if event is StageEvent.REQUESTED]


def test_scan_requests_index_each_time_and_watch_once(background_library):
    pipeline = background_library.pipeline
    assert list_requests(pipeline, background_library.scan) == [Stage.WATCH, Stage.INDEX, Stage.FEATURES]
    assert list_requests(pipeline, background_library.scan) == [Stage.INDEX, Stage.FEATURES]


def test_index_is_complete_only_after_scan_has_ended(background_library):
    pipeline, updated = background_library.pipeline, [(StageEvent.UPDATED, Stage.INDEX)]
    assert record_events(pipeline, background_library.refresh) == updated
    assert not pipeline.status.is_complete
    pipeline.record_interruption(Stage.SCAN, is_cancelled=True)
    assert record_events(pipeline, background_library.refresh) == updated
    assert pipeline.status.is_complete
    assert record_events(pipeline, background_library.refresh) == []


def test_tag_edit_of_other_library_requests_index_once(background_library, library):
    pipeline = background_library.pipeline
    index = pipeline.refresh_index(Job())
    library.labels.create("Pets")
    assert list_requests(pipeline, pipeline.request_stale_stages) == []
    library.tags.ignore("dog")
    assert list_requests(pipeline, pipeline.request_stale_stages) == [Stage.INDEX]
    assert list_requests(pipeline, pipeline.request_stale_stages) == []
    assert pipeline.index.load(Job()) is index


def test_extraction_paused_is_not_requested_until_resumed(background_library):
    pipeline = background_library.pipeline
    requests = list_requests(pipeline, lambda: background_library.remember(pixels="classic"))
    assert requests == [Stage.FEATURES, Stage.INDEX]
    pipeline.record_interruption(Stage.FEATURES, is_cancelled=True)
    assert Stage.FEATURES not in list_requests(pipeline, background_library.scan)
    assert list_requests(pipeline, pipeline.resume_extraction) == [Stage.FEATURES]
