"""The mapping that keeps records in a temporary file."""

import random
import tracemalloc

from organizer.export import record_store
from organizer.export.manifest import ManifestEntry
from organizer.export.record_store import RecordStore


def test_record_store_equals_dict_and_keeps_only_keys_in_memory(monkeypatch):
    monkeypatch.setattr(record_store, "_MAX_MEMORY_BYTES", 5000)
    rng, expected, store = random.Random(0), {}, RecordStore(ManifestEntry._make)
    for index in range(2000):
        path = f"{rng.randrange(100)}\udcff.jpg"
        assert store.get(path) == expected.get(path)
        if index % 3 and path in expected:
            del store[path], expected[path]
        expected[path] = ManifestEntry(path, "copy", "é" * rng.randrange(50), index, -(2**70), path)
        store.add(expected[path])
    assert list(store.items()) == list(expected.items())

    tracemalloc.start()
    for index in range(1000):
        store.add(ManifestEntry(str(index), "copy", f"{index:01000}", 0, 0))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 300 * 1000
