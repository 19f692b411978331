from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import metrics as reference

from textmill.components.evaluator import _Sums
from textmill.evaluation.rules import judge
from textmill.schemas.settings import Settings
from textmill.tasks.classify.task import Classify


def evaluate(labels, chances, classes):
    combiner = _Sums(Classify())
    parts = [combiner.create_accumulator() for _ in range(3)]
    for label in classes:
        own = np.array(chances)[np.array(labels) == label]
        for part, rows in zip(parts, np.array_split(own, 3), strict=True):
            predicted = [classes[best].encode() for best in rows.argmax(axis=1)]
            outputs = {"label": predicted, "probabilities": rows}
            outputs = Classify().grade(outputs, [label] * len(rows), Counter(sorted(labels)))
            group = SimpleNamespace(label=np.array([label.encode()]), prediction=outputs)
            combiner.add_input(part, group)
    return Classify().metrics(combiner.merge_accumulators(parts))


@pytest.mark.parametrize("classes", [["neg", "pos"], ["a", "b", "c", "d"]])
def test_metrics_match_scikit_learns(classes):
    random = np.random.default_rng(0)
    chances = random.dirichlet(np.ones(len(classes)), 400)
    labels = [str(random.choice(classes, p=row)) for row in chances]
    predicted = [classes[best] for best in chances.argmax(axis=1)]
    found, _ = evaluate(labels, chances, classes)

    assert found["accuracy"] == pytest.approx(reference.accuracy_score(labels, predicted))
    assert found["macro_f1"] == pytest.approx(
        reference.f1_score(labels, predicted, average="macro")
    )
    assert found["log_loss"] == pytest.approx(reference.log_loss(labels, chances))
    precision, recall, _, _ = reference.precision_recall_fscore_support(labels, predicted)
    assert [found["classes"][name]["precision"] for name in classes] == pytest.approx(precision)
    assert [found["classes"][name]["recall"] for name in classes] == pytest.approx(recall)
    confusion = [[found["confusion"][row][column] for column in classes] for row in classes]
    assert confusion == reference.confusion_matrix(labels, predicted).tolist()
    if len(classes) == 2:
        assert found["auc"] == pytest.approx(
            reference.roc_auc_score(labels, chances[:, 1]), abs=1e-3
        )


@pytest.mark.parametrize("answer", [[0.9, 0.1], [0.1, 0.9]])
def test_a_model_with_one_answer_never_passes(answer):
    labels = ["common"] * 990 + ["rare"] * 10
    _, against_trivial = evaluate(labels, [answer] * 1000, ["common", "rare"])
    assert not judge(Settings(task="classify"), against_trivial).passed


def test_a_model_that_finds_a_rare_class_passes():
    labels = ["common"] * 990 + ["rare"] * 10
    _, against_trivial = evaluate(labels, [[1, 0]] * 992 + [[0, 1]] * 8, ["common", "rare"])
    assert judge(Settings(task="classify"), against_trivial).passed


def test_margins_match_the_spread_between_samples():
    random, classes, samples = np.random.default_rng(0), ["a", "b", "c"], []
    for _ in range(150):
        chances = random.dirichlet([0.6, 0.3, 0.15], 300)
        places = (random.random((300, 1)) > chances.cumsum(axis=1)).sum(axis=1)
        samples.append(evaluate([classes[place] for place in places], chances, classes)[0])
    for name in ("accuracy", "macro_f1", "log_loss"):
        spread = 1.96 * np.std([one[name] for one in samples])
        assert samples[0][f"{name}_margin"] == pytest.approx(spread, rel=0.25)
