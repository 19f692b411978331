import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.helpers import records, texts, write
from tests.corpus.samples import wrapped
from textmill.corpus.passages import passages
from textmill.corpus.readers.wrapping import unwrap

WORDS = [
    "a",
    "the",
    "of",
    "miller",
    "river",
    "carried",
    "slowly",
    "grain",
    "under",
    "Anna",
    "well-worn",
    "bridge",
    "evening",
]
VERSE = [
    "Down by the mill where the willows lean over the slow-moving water,",
    "Early one morning in May came the miller and with him his daughter,",
    "Carrying barley and rye from the fields on the side of the mountain",
    "Into the village, and on to the square with the broken-down fountain.",
] * 5


def sentences(count, seed=0):
    chance = random.Random(seed)
    middles = (" ".join(chance.choices(WORDS, k=chance.randint(3, 14))) for _ in range(count))
    return [f"Then {middle} again." for middle in middles]


def paragraphs(seed=0):
    return [" ".join(sentences(3 + n % 4, seed * 100 + n)) for n in range(12)]


@given(width=st.integers(60, 120), seed=st.integers(0, 1000))
def test_wrapped_paragraphs_are_read_back(tmp_path_factory, width, seed):
    path = write(tmp_path_factory.getbasetemp() / "book.txt", wrapped(paragraphs(seed), width))
    assert texts(path) == paragraphs(seed)


@given(st.lists(st.text("aB .-", max_size=30), max_size=8), st.integers(5, 30))
def test_unwrapping_loses_nothing(lines, width):
    assert "".join(unwrap(lines, width)).replace(" ", "") == "".join(lines).replace(" ", "")


def test_paragraphs_that_are_only_indented(tmp_path):
    book = wrapped(paragraphs(), between="\n", initial_indent="    ")
    assert texts(write(tmp_path / "a.txt", book)) == paragraphs()


def test_headings_and_verse_in_a_book_keep_their_lines(tmp_path):
    song = ["Row, brother, row,", "the stream runs low"]
    book = f"CHAPTER I\n\n{wrapped(paragraphs())}\n  {song[0]}\n  {song[1]}\n"
    assert texts(write(tmp_path / "a.txt", book)) == ["CHAPTER I", *paragraphs(), *song]


@pytest.mark.parametrize(
    "lines",
    [
        VERSE,
        sentences(200),
        [text.lower().rstrip(".") for text in sentences(200)],
        [
            f"worker {n:03} finished the nightly import of the customer table in time"
            for n in range(50)
        ],
    ],
    ids=["verse", "sentences", "queries", "log"],
)
def test_a_record_a_line_stays_so(tmp_path, lines):
    assert texts(write(tmp_path / "a.txt", "\n".join(lines))) == lines


def test_a_given_unit_is_obeyed(tmp_path):
    path = write(tmp_path / "a.txt", book := wrapped(paragraphs()))
    assert [record.text for record in records(path, unit="line")] == book.splitlines()


def test_lines_to_classify_are_never_joined(tmp_path):
    path = write(tmp_path / "a.txt", book := wrapped(paragraphs()))
    found = records(path, task="classify", labelled=False)
    assert [record.text for record in found] == book.splitlines()


def test_a_book_on_one_line_is_cut_at_sentences(tmp_path):
    book = ["Mr. Hale paid 3.50 for it.", *sentences(400)]
    path = write(tmp_path / "a.txt", "The Mill\n" + " ".join(book))
    assert texts(path) == ["The Mill", *book]
    assert len(texts(path, unit="line")) == 2
    cut = list(passages(" ".join(book)))
    assert " ".join(cut) == " ".join(book)
    assert {passage[-6:] for passage in cut} == {"again."}
