"""The predict call's formats, against the real SavedModels."""

import json
import shutil
from base64 import b64encode

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from textmill.schemas.card import CARD_PATH
from textmill.schemas.errors import InputError, TooLargeError
from textmill.schemas.signatures import GENERATE_DEFAULTS, REFUSALS
from textmill.serving.rest import Servable

pytestmark = pytest.mark.xdist_group("server-protocol")

ROW = {"prompt": "The miller", **GENERATE_DEFAULTS}


@pytest.fixture(scope="module")
def next_word(writer):
    return Servable(writer.workspace / "serving" / "1")


@pytest.fixture(scope="module")
def classifier(critic):
    return Servable(critic.workspace / "serving" / "1")


def predict(servable, **request):
    return json.loads(servable.predict(servable.check(json.dumps(request).encode())))


def test_several_outputs_are_named(classifier):
    texts = ["It is lovely.", "It is awful."]
    rows = predict(classifier, instances=texts)["predictions"]
    assert [row["label"] for row in rows] == ["good", "bad"]
    expected = classifier.model.call("serving_default", text=texts)["probabilities"]
    assert [row["probabilities"] for row in rows] == [pytest.approx(row) for row in expected]
    assert predict(classifier, inputs=texts) == {
        "outputs": {name: [row[name] for row in rows] for name in ("label", "probabilities")}
    }


def test_a_single_output_is_not_named(next_word):
    row = ROW | {"temperature": 0, "max_words": 3, "stop_at_end": False}
    [text] = next_word.model.generate("The miller", temperature=0, words=3)
    assert predict(next_word, signature_name="generate", instances=[row]) == {"predictions": [text]}
    columns = {name: [value] * 2 for name, value in row.items()}
    assert predict(next_word, signature_name="generate", inputs=columns) == {"outputs": [text] * 2}


@given(st.lists(st.text(max_size=30), min_size=1, max_size=4))
def test_every_spelling_of_a_request_gets_the_same_answer(next_word, texts):
    encoded = [{"b64": b64encode(text.encode()).decode()} for text in texts]
    rows = predict(next_word, instances=texts)["predictions"]
    assert len(rows) == len(texts)
    for instances in (encoded, [{"text": text} for text in texts]):
        assert predict(next_word, signature_name="", instances=instances) == {"predictions": rows}
    columns = {name: [row[name] for row in rows] for name in ("words", "probabilities")}
    for inputs in (texts, {"text": encoded}):
        assert predict(next_word, inputs=inputs) == {"outputs": columns}


@pytest.mark.parametrize(
    "body",
    [
        b'{"inputs": {"text": ["A s"], "user": 7}}',
        b'{"inputs": ["A s"], "inputs": ["second"]}',
        b'\xef\xbb\xbf {"inputs": ["A s"]} and more',
    ],
)
def test_what_tensorflow_serving_lets_pass_is_answered(next_word, body):
    assert json.loads(next_word.predict(next_word.check(body))) == predict(
        next_word, inputs=["A s"]
    )


def test_base64_needs_no_padding(next_word):
    assert predict(next_word, inputs=[{"b64": "QSBz\nYQ"}]) == predict(next_word, inputs=["A sa"])


def test_columns_may_be_empty(next_word):
    assert predict(next_word, inputs=[]) == {"outputs": {"probabilities": [], "words": []}}


def columns_of(*rows):
    return {name: [(ROW | row)[name] for row in rows] for name in ROW}


@pytest.mark.parametrize(
    ("signature", "inputs", "refusal"),
    [
        ("serving_default", {"text": ["é" * 100_001]}, "text"),
        ("serving_default", {"text": [""] * 1_001}, "rows"),
        ("complete", {"text": [""] * 1_001, "after": [""] * 1_001}, "rows"),
        ("score", {"text": ["a" * 100_000] * 11}, "characters"),
        ("generate", columns_of({"max_words": 5_001}, {"max_words": 1}), "words"),
        ("generate", columns_of(*[{"max_words": 2**30}] * 4), "words"),
        ("generate", columns_of({}, {}) | {"seed": [1]}, "unequal"),
    ],
    ids=range(7),
)
def test_the_signatures_hold_the_limits_themselves(next_word, signature, inputs, refusal):
    """TensorFlow Serving answers this error with 400."""
    function = next_word.model.saved_model.signatures[signature]
    with pytest.raises(tf.errors.InvalidArgumentError, match=REFUSALS[refusal]):
        function(**{name: tf.constant(values) for name, values in inputs.items()})
    with pytest.raises(TooLargeError, match=REFUSALS[refusal]):
        next_word.model.call(signature, **inputs)


def test_the_python_api_stays_within_the_limits_of_a_call(next_word):
    assert len(next_word.model.generate(words=101, samples=100)) == 100
    assert next_word.model.score([f"The miller{' ' * 5_000}bakes"] * 220)["perplexity"] > 1


def generating(*rows):
    return {"signature_name": "generate", "instances": [ROW | row for row in rows]}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "not JSON"),
        (b'{"instances": ["\xff"]}', "not JSON"),
        (b'{"instances": ["\\ud800"]}', "is no string"),
        pytest.param(b"[" * 100_000, "not JSON", id="deep"),
        (["a"], "either `instances` or `inputs`"),
        ({"instances": ["a"], "inputs": ["a"]}, "either `instances` or `inputs`"),
        ({"instances": []}, "one or more rows"),
        ({"instances": "a"}, "one or more rows"),
        ({"inputs": "a"}, "must be a list"),
        ({"instances": ["a", {"text": "b"}]}, "the same inputs"),
        ({"instances": ["a", ["b"]]}, r"text\[1\] is no string"),
        ({"instances": [{"b64": "!"}]}, r"text\[0\] is no string"),
        ({"instances": [{"txt": "a"}]}, "Missing: text. Unknown: txt."),
        ({"signature_name": "sing", "instances": ["a"]}, "generate, score, serving_default"),
        ({"signature_name": "generate", "instances": ["a"]}, "Missing: max_words, prompt"),
        (generating({"seed": 2**31}), r"seed\[0\] is no int32"),
        (generating({"seed": True}), r"seed\[0\] is no int32"),
        (generating({}, {"top_k": 1.5}), r"top_k\[1\] is no int32"),
        (generating({"top_p": "1"}), r"top_p\[0\] is no float32"),
        (generating({"stop_at_end": 1}), r"stop_at_end\[0\] is no bool"),
        (
            {"signature_name": "generate", "inputs": {k: [ROW[k]] for k in ROW} | {"seed": [1, 2]}},
            "same number of rows",
        ),
    ],
)
def test_a_malformed_request_is_refused_with_the_reason(next_word, body, reason):
    with pytest.raises(InputError, match=reason):
        next_word.check(body if isinstance(body, bytes) else json.dumps(body).encode())


def test_generation_is_limited_by_its_longest_row(next_word):
    with pytest.raises(InputError, match="10,000"):
        predict(next_word, **generating({"max_words": 5_001}, {"max_words": 1}))


def test_a_long_row_among_short_ones_keeps_its_place_and_has_a_limit(next_word):
    texts = ["A sailor sings sad ", "The miller bakes apple pies. " * 400, "", "The old "]
    together = predict(next_word, signature_name="score", instances=texts)["predictions"]
    alone = [predict(next_word, signature_name="score", instances=[text]) for text in texts]
    assert together == [pytest.approx(one["predictions"][0], abs=1e-3, rel=1e-4) for one in alone]
    with pytest.raises(TooLargeError, match="100,000 characters"):
        predict(next_word, instances=["a" * 100_001])


NAMES = st.sampled_from(["text", "b64", "prompt", "x"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=6,
)
SAMPLING = st.fixed_dictionaries(
    {"max_words": st.integers(-(2**31), 5), "top_k": st.integers(-5, 2**31), "seed": st.integers()}
    | {"temperature": st.floats(), "top_p": st.floats()}
)


@given(st.dictionaries(st.sampled_from(["instances", "inputs"]), JSON) | SAMPLING.map(generating))
def test_any_request_is_answered_or_refused(next_word, body):
    try:
        answer = predict(next_word, **body)
    except InputError as error:
        assert str(error).strip().endswith(".")
    else:
        assert list(answer) == ["predictions" if "instances" in body else "outputs"]


def test_raw_text_is_split_for_a_model_of_morphemes(next_word, writer, tmp_path):
    """The model is a stand-in that echoes its input, so the test sees what the server sent."""
    pytest.importorskip("konlpy")
    if not shutil.which("java"):
        pytest.skip("Okt needs Java")

    def echo(function):
        return tf.function(function).get_concrete_function(tf.TensorSpec([None], tf.string))

    signatures = {
        "serving_default": echo(lambda morphemes: {"words": morphemes}),
        "generate": echo(lambda morphemes: {"text": morphemes + " 감사해요"}),
    }
    version = tmp_path / "1"
    tf.saved_model.save(tf.Module(), str(version), signatures)
    card = next_word.model.card.model_dump(mode="json")
    card["cleaning"]["morphemes"] = True
    (version / CARD_PATH).parent.mkdir()
    (version / CARD_PATH).write_text(json.dumps(card))
    korean, raw = Servable(version), "그대에게 난"

    for instances in ([raw], [{"text": raw}]):
        assert predict(korean, instances=instances) == {"predictions": ["그대 \x03에게 난"]}
    assert predict(korean, inputs={"morphemes": [raw]}) == {"outputs": [raw]}
    sample = predict(korean, signature_name="generate", instances=[{"prompt": raw}])
    assert sample == {"predictions": ["그대에게 난 감사해요"]}
