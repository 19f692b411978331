import pytest

from tests.browser import chromium
from tests.conftest import _train_once
from tests.report import planted


@pytest.fixture(scope="session")
def planted_words(tmp_path_factory):
    # With min_count=1, a secret that occurs once would be learned too.
    return _train_once(tmp_path_factory, "planted-words", planted.write, "--set=text.min_count=1")


@pytest.fixture(scope="session")
def planted_characters(tmp_path_factory):
    settings = ["text.tokenizer=character", "text.min_count=1", "training.max_steps=150"]
    options = [f"--set={setting}" for setting in settings]
    return _train_once(tmp_path_factory, "planted-characters", planted.write, *options)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started
