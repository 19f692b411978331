"""The classifiers that a user would write instead. Each chooses its settings on validation data.

python -m benchmarks.peers.labelled PEER FOLDER [--time]

FOLDER has train.jsonl and test.jsonl, and may have validation.jsonl and unrelated.jsonl.
"""

import argparse
import random
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from benchmarks.labelled_sets import ENCODER, Rows, figures, indicators, read, texts_of
from benchmarks.timing import finish, speeds

_VALIDATION_SHARE = 0.2  # where a corpus has no validation file


class ScikitLearn:
    """TF-IDF of word 1-2-grams and character 2-5-grams, under an SVM."""

    choices = (0.25, 1.0, 4.0)

    def __init__(self, train: Rows, classes: list[str]) -> None:
        self.several = isinstance(train[0]["label"], list)
        self.truth = indicators(train, classes)
        self.features = self.learn_features(texts_of(train))
        self.vectorize = cache(self.features_of)

    def learn_features(self, texts: list[str]):
        self.union = make_union(
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        )
        return self.union.fit_transform(texts)

    def features_of(self, texts: tuple[str, ...]):
        return self.union.transform(texts)

    def classifier(self, cost: float):
        if self.several:
            return LogisticRegression(C=cost, solver="liblinear", dual=True, tol=0.1)
        return LinearSVC(C=cost, tol=0.1, dual=True)

    def fit(self, choice: float, rows: slice) -> None:
        model, truth = self.classifier(choice), self.truth[rows]
        self.model = OneVsRestClassifier(model) if self.several else model
        self.model.fit(self.features[rows], truth if self.several else truth.argmax(axis=1))

    def scores(self, texts: list[str], fresh: bool = False) -> np.ndarray:
        features = (self.features_of if fresh else self.vectorize)(tuple(texts))
        scores = self.decide(features)
        whole = np.full((len(texts), self.truth.shape[1]), -np.inf)
        whole[:, self.model.classes_] = np.c_[-scores, scores] if scores.ndim == 1 else scores
        return whole

    def decide(self, features) -> np.ndarray:
        return self.model.decision_function(features)


class SentenceTransformers(ScikitLearn):
    """The frozen encoder, under logistic regression."""

    choices = (3.0, 30.0, 100.0)

    def learn_features(self, texts: list[str]) -> np.ndarray:
        from sentence_transformers import SentenceTransformer

        self.encoder = SentenceTransformer(ENCODER, device="cpu")
        return self.features_of(tuple(texts))

    def features_of(self, texts: tuple[str, ...]) -> np.ndarray:
        return self.encoder.encode(list(texts), batch_size=64)

    def classifier(self, cost: float):
        return LogisticRegression(C=cost, max_iter=300)

    def decide(self, features) -> np.ndarray:
        return self.model.predict_proba(features)


class FastText:
    choices = ((0.2, 10, 0), (1.0, 40, 0), (1.0, 40, 5))  # rate, epochs, longest subword

    def __init__(self, train: Rows, classes: list[str]) -> None:
        self.several, self.count = isinstance(train[0]["label"], list), len(classes)
        labels = (
            " ".join(f"__label__{n}" for n in row.nonzero()[0])
            for row in indicators(train, classes)
        )
        self.lines = [
            f"{own} {self.clean(row['text'])}" for own, row in zip(labels, train, strict=True)
        ]
        if sum(map(len, self.lines)) > 3e6:  # there the long schedules overfit, and take minutes
            self.choices = ((0.2, 10, 0), (0.5, 10, 0))

    @staticmethod
    def clean(text: str) -> str:
        return " ".join("".join(c if c.isalnum() else f" {c} " for c in text.lower()).split())

    def fit(self, choice: tuple[float, int, int], rows: slice) -> None:
        import fasttext

        (rate, epochs, longest), loss = choice, "ova" if self.several else "softmax"
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            print(*self.lines[rows], sep="\n", file=file, flush=True)
            options = {"dim": 50, "wordNgrams": 2, "minn": min(longest, 3), "maxn": longest}
            self.model = fasttext.train_supervised(
                file.name, lr=rate, epoch=epochs, loss=loss, thread=1, verbose=0, **options
            )

    def scores(self, texts: list[str], fresh: bool = False) -> np.ndarray:
        scores = np.zeros((len(texts), self.count))
        for row, text in zip(scores, texts, strict=True):
            # Under NumPy 2, the public `predict` fails for one text and is wrong for several.
            for share, label in self.model.f.predict(f"{self.clean(text)}\n", -1, 0, "strict"):
                row[int(label.removeprefix("__label__"))] = share
        return scores


PEERS = {
    "scikit-learn": ScikitLearn,
    "fastText": FastText,
    "sentence-transformers": SentenceTransformers,
}


def _thresholds(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each label, that of the best F1."""
    curves = (precision_recall_curve(*columns) for columns in zip(truth.T, scores.T, strict=True))
    return np.array([cuts[(p * r / (p + r + 1e-9))[:-1].argmax()] for p, r, cuts in curves])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--time", action="store_true", help="time predictions instead")
    given = parser.parse_args()
    train, validation, test, unrelated = read(given.folder)
    random.Random(0).shuffle(train)
    classes = sorted({one for row in train for one in np.ravel(row["label"]).tolist()})
    peer = PEERS[given.peer](train, classes)
    if given.time:
        peer.fit(peer.choices[1], slice(None))
        finish(**speeds(lambda texts: peer.scores(texts, fresh=True), texts_of(test)))
    held = 0 if validation else int(_VALIDATION_SHARE * len(train))
    validation = validation or train[:held]

    def answer(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        scores = peer.scores(texts_of(rows))
        if not peer.several:
            return scores == scores.max(axis=1, keepdims=True), scores.max(axis=1)
        cuts = _thresholds(peer.scores(texts_of(validation)), indicators(validation, classes))
        return scores >= cuts, scores.max(axis=1)

    def merit(choice: object) -> float:
        peer.fit(choice, slice(held, None))
        return figures(validation, classes, *answer(validation))["score"]

    peer.fit(max(peer.choices, key=merit), slice(None))
    finish(**figures(test, classes, *answer(test), answer(unrelated)[1] if unrelated else None))


if __name__ == "__main__":
    main()
