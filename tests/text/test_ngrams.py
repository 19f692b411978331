from itertools import pairwise

import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from textmill.schemas.settings import Settings
from textmill.text.marks import BOUNDARY
from textmill.text.ngrams import BUCKETS, at_least_one, hashed_ngrams

_hashed = tf.function(
    lambda text: hashed_ngrams(text, Settings(task="classify")),
    input_signature=[tf.TensorSpec([None], tf.string)],
    autograph=False,
)


def buckets(*texts):
    return _hashed(tf.constant(texts)).to_list()


@given(st.lists(st.text(max_size=20), min_size=1, max_size=4))
def test_a_texts_ngrams_are_distinct_and_its_own(texts):
    together = buckets(*texts)
    assert together == [buckets(text)[0] for text in texts]
    assert all(
        len(set(row)) == len(row) and 0 <= min(row) <= max(row) < BUCKETS for row in together
    )


def test_every_word_and_character_run_is_there():
    # Words: 2 + 1 runs. Characters of " ab cd ": 5 distinct singles, then 6 + 5 runs, and 2 of
    # four inside a word. Stems: 2, and 1 pair.
    assert len(buckets("Ab cd")[0]) == 3 + (5 + 6 + 5 + 2) + 3


def test_near_words_pair_in_any_order_and_by_their_stems():
    def shared(one, other):
        return len(set(buckets(one)[0]) & set(buckets(other)[0]))

    near, far = "lost 1 2 3 cards", "lost 1 2 3 1 cards"
    assert shared(near, "card lost") == shared(far, "card lost") + 1


def test_words_count_to_the_end_of_a_long_text():
    filler = "word " * 1000
    assert buckets(filler + "good") != buckets(filler + "bad")


def test_no_length_is_a_cliff():
    assert buckets("shares fell" + " " * 900) == buckets("shares fell")
    text = "".join(chr(0x400 + n * n % 61) for n in range(700))
    counts = [len(row) for row in buckets(*(text[:length] for length in range(1, 700)))]
    assert max(abs(more - fewer) for fewer, more in pairwise(counts)) <= 8


def test_an_empty_record_is_a_boundary():
    assert at_least_one(tf.ragged.constant([[5], [], [6, 7]])).to_list() == [
        [5],
        [BOUNDARY],
        [6, 7],
    ]
