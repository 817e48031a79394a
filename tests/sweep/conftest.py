import pytest

from lightpass._sweep import job


@pytest.fixture
def rendered(monkeypatch):
    """The scenes that sweeps have sent to the core."""
    scenes, capture = [], job.capture_batch

    def recording(batch, *arguments, **options):
        scenes.extend(batch)
        return capture(batch, *arguments, **options)

    monkeypatch.setattr(job, "capture_batch", recording)
    return scenes


@pytest.fixture
def lazy(monkeypatch):
    """Makes even small results stay in their store."""
    monkeypatch.setattr("lightpass._sweep.store_reader.BATCH_BYTES", 0)
