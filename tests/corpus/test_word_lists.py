import pytest

from textmill.corpus.word_lists import fingerprint_with_lists, listed_words, never_offered
from textmill.schemas import limits
from textmill.schemas.errors import InputError
from textmill.schemas.job import run_key
from textmill.schemas.settings import Settings


def settings(**completion):
    return Settings(completion={key: str(value) for key, value in completion.items()})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "list.txt"
    path.write_text("cafe\u0301 \n\n  Acme\u00a0 Cloud\ndon’t\ncafé", encoding, newline="\r\n")
    assert listed_words(settings(word_list=path)) == ["café", "Acme", "Cloud", "don't"]
    assert never_offered(settings(never_list=path, never="x")) == [
        "x",
        "café",
        "Acme Cloud",
        "don't",
    ]


def test_a_run_is_new_when_a_list_changes_and_not_when_it_moves(tmp_path):
    def key(**completion):
        chosen = settings(**completion)
        return run_key(fingerprint_with_lists([], chosen), chosen)

    for name, word in {"a": "one", "moved": "one", "b": "two"}.items():
        (tmp_path / name).write_text(word)
    assert key(never_list=tmp_path / "a") == key(never_list=tmp_path / "moved")
    others = key(never_list=tmp_path / "b"), key(word_list=tmp_path / "a"), key()
    assert len({key(never_list=tmp_path / "a"), *others}) == 4


def test_too_long_a_list_is_refused():
    with pytest.raises(InputError, match="50,000 characters"):
        never_offered(settings(never="x" * (limits.NEVER_CHARACTERS + 1)))
