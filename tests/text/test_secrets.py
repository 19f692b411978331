import random
import re
import string
import time

import pytest
import re2
import tensorflow as tf

from tests.text.secret_cases import LOOK_ALIKES, SECRETS
from textmill.schemas.settings import Settings
from textmill.text.marks import MASKED
from textmill.text.redaction import HIDDEN, hide, mask
from textmill.text.secrets import KINDS
from textmill.text.tokenization import clean

FRAMES = ["{}", "So {} then", "It was:\n{}\nThanks"]


def written(case):
    return re.sub("[«»]", "", case)


def in_the_graph(texts):
    return [text.decode() for text in clean(tf.constant(texts), Settings()).numpy()]


@pytest.mark.parametrize("case", SECRETS)
def test_a_secret_is_masked_and_its_surroundings_stay(case):
    for text in (frame.format(case) for frame in FRAMES):
        assert hide(written(text)) == re.sub("«.*?»", HIDDEN, text)


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_a_look_alike_is_left_alone(case):
    for text in (frame.format(case) for frame in [*FRAMES, "See ({}). Then"]):
        assert mask(text) == text


def test_the_graph_masks_the_same():
    texts = [*map(written, SECRETS), *LOOK_ALIKES]
    assert in_the_graph(texts) == [*map(mask, texts)]


@pytest.mark.parametrize("secret", ["203.0.113.42", "9123 4567", "415-555-0173", "2001:db8::7"])
def test_a_look_alike_beside_a_secret_does_not_uncover_it(secret):
    texts = [text for one in LOOK_ALIKES for text in (f"{one} {secret}", f"{secret} {one}")]
    assert [text for text in in_the_graph(texts) if secret in text] == []


def test_a_private_key_is_masked_to_its_last_line():
    lines = ["-----BEGIN EC PRIVATE KEY-----", "Zq7X" * 16, "Vb4=", "-----END EC PRIVATE KEY-----"]
    assert mask("\n".join(lines)) == MASKED


@pytest.mark.parametrize("extra", ["", string.ascii_uppercase, string.ascii_uppercase + "+/"])
def test_random_keys_are_not_taken_for_words(extra):
    chance, alphabet = random.Random(0), string.ascii_lowercase + string.digits + extra
    keys = ["".join(chance.choices(alphabet, k=32)) for _ in range(500)]
    assert in_the_graph(keys).count(MASKED) >= 495


def test_no_pattern_has_a_group_of_its_own():
    assert {re2.compile(pattern).groups for kind in KINDS for pattern in kind} == {0}


@pytest.mark.parametrize(
    "unit", ["://a:b&pwd=x;", "555-0173%", "pass:pwd=a;", "a:b%40c.de,", "a1" * 8 + "'", "a/", "1 "]
)
def test_time_grows_with_the_length_and_no_faster(unit):
    def seconds(characters):
        start = time.process_time()
        in_the_graph([unit * (characters // len(unit))])
        return time.process_time() - start

    assert seconds(400_000) < 20 * seconds(50_000)
