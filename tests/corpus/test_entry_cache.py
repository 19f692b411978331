from collections import Counter

import pytest

from tests import corpora
from textmill.corpus import entry_cache
from textmill.corpus.discovery import find_sources
from textmill.corpus.splitting import read_entries
from textmill.pipeline.config import load_settings
from textmill.pipeline.preflight import check_input

LINES = corpora.sentences(900)


@pytest.fixture
def night(tmp_path, monkeypatch):
    """Checks the input and reads it as ExampleGen does. Gives the files that were parsed."""
    (tmp_path / "in").mkdir()
    corpora.write_lines(tmp_path / "in/a.txt", [*LINES[:400], ""])
    corpora.write_lines(tmp_path / "in/b.txt", LINES[400:])

    def night(options=None, meanwhile=lambda: None):
        def parse(source, *rest):
            parsed.append(source.name)
            meanwhile()
            return read_entries(source, *rest)

        monkeypatch.setattr(entry_cache, "read_entries", parse)
        parsed, settings, cache = [], load_settings(None, None, options or {}), tmp_path / "cache"
        sources = find_sources([str(tmp_path / "in")], settings, str(tmp_path / "workspace"))
        entry_cache.write_cache(cache, check_input(sources, settings, cache))
        for source in sources:
            (part,) = entry_cache.parts_of(source, settings.for_data_steps())
            found, expected = Counter(), Counter()
            entries = entry_cache.read_part(part, settings, found, cache)
            assert [*entries] == [*read_entries(source, settings, expected)]
            assert found == expected
        return sorted(parsed)

    return night


def test_only_what_has_changed_is_parsed_and_removed_text_leaves(night, tmp_path):
    assert night() == ["a.txt", "b.txt"]
    assert night() == []
    assert LINES[-1].encode() in (tmp_path / "cache").read_bytes()
    corpora.write_lines(tmp_path / "in/b.txt", LINES[400:-1])
    assert night() == ["b.txt"]
    assert LINES[-1].encode() not in (tmp_path / "cache").read_bytes()
    assert night({"data.drop": [LINES[0]]}) == ["a.txt", "b.txt"]


@pytest.mark.parametrize("harm", [lambda b: b[:100], lambda b: b.replace(b"sailor", b"tailor")])
def test_a_damaged_cache_is_passed_over(night, tmp_path, harm):
    night()
    (tmp_path / "cache").write_bytes(harm((tmp_path / "cache").read_bytes()))
    assert night() == ["a.txt", "b.txt"]


def test_a_file_that_changes_as_it_is_read_is_not_remembered(night, tmp_path):
    whole = (file := tmp_path / "in/a.txt").read_bytes()
    night(meanwhile=lambda: file.write_bytes(whole.replace(b"sailor", b"tailor")))
    file.write_bytes(whole)
    assert night() == ["a.txt"]
