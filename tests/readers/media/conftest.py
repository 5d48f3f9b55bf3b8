import pytest

from surefoot.readers.media import ocr, whisper


@pytest.fixture
def no_extras(monkeypatch):
    monkeypatch.setattr(ocr, "installed", lambda: False)
    monkeypatch.setattr(whisper, "installed", lambda: False)
