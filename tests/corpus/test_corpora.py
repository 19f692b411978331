"""Published corpora, against the counts in their README."""

from pathlib import Path

import pytest

from tests.corpus.helpers import make_settings, records, sources, texts
from textmill.corpus.inspection import inspect

DATA = Path(__file__).parents[3] / "shared/data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the corpora in ../shared/data")


@pytest.mark.parametrize(
    ("folder", "options", "rows", "words"),
    [
        ("ptb", {}, 42_068 + 3_370 + 3_761, 887_521 + 70_390 + 78_669),
        ("imdb", {"task": "classify"}, 50_000, 11_443_073),  # without its <br /> tags
        ("wikitext2", {}, 36_718 + 3_760 + 4_358, 2_051_910 + 213_886 + 241_211),
        ("lanigan", {}, 64, 517),
        ("irish", {}, 1_692, 13_668),
        ("sonnets", {}, 2_158, 17_511),
        ("nyt", {"text_column": "headline"}, 2 * 1_324, 2 * 9_142),
        ("lyrics", {}, 187_088, 1_347_680),
        ("nsmc", {"task": "classify"}, 231_566, 380_472 + 241_680 + 1_135_889),
        ("korean", {}, 4_442, 37_878),
        ("shakespeare", {}, 40_000, 202_651),
        ("bbc", {"task": "classify"}, 2_225, 854_490),
    ],
)
def test_counts(folder, options, rows, words):
    report = inspect(sources(DATA / folder, **options), make_settings(**options))
    assert set(report.skipped) <= {"empty"}
    assert report.records + report.skipped.get("empty", 0) == rows
    assert report.words.total == words


@pytest.mark.parametrize(
    ("legacy", "twin"),
    [
        ("hongyeom.cp949.txt", "hongyeom.utf8.txt"),
        ("ready_made_insaeng.euckr.txt", "ready_made_insaeng.utf8bom.txt"),
    ],
)
def test_korean_code_pages(legacy, twin):
    assert records(DATA / "korean" / legacy) == records(DATA / "korean" / twin)


def test_the_garbled_upload_is_repaired():
    for column in ("headline", "snippet"):
        garbled = texts(DATA / "nyt/ArticlesApril2018.mojibake.csv", text_column=column)
        assert garbled == texts(DATA / "nyt/ArticlesApril2018.csv", text_column=column)


def test_a_lone_pound_sign_survives():
    assert "£15.8m" in texts(DATA / "bbc/sport/199.txt", unit="file")[0]
