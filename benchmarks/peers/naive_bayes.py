"""Hashed word 1-3-grams, scaled by naive-Bayes ratios, into logistic regression.

After Wang and Manning, "Baselines and Bigrams" (2012). It goes from the files to the test score,
and exports nothing.
"""

import argparse
import csv
import gzip
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import finish


def vectorize(path: Path) -> tuple[csr_matrix, np.ndarray]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    hashing = HashingVectorizer(
        token_pattern=r"[\w']+|[^\w\s]",
        ngram_range=(1, 3),
        n_features=2**24,
        binary=True,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    )
    labels = np.array([row["label"] == "1" for row in rows])
    return hashing.transform(row["text"] for row in rows), labels


def ratios(features: csr_matrix, labels: np.ndarray) -> np.ndarray:
    positive, negative = (features.T @ side.astype(np.float32) for side in (labels, ~labels))
    seen = positive + negative > 0  # smoothing must not count the empty buckets
    totals = [side.sum(dtype=float) + seen.sum() for side in (positive, negative)]
    return seen * np.log((positive + 1) / totals[0] / ((negative + 1) / totals[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=2, help="train and test, as gzipped CSV")
    with ProcessPoolExecutor(2) as pool:  # hashing is most of the work, so each file gets a core
        (train, labels), (test, answers) = pool.map(vectorize, parser.parse_args().files)
    scale = ratios(train, labels)
    for features in (train, test):
        features.data = scale[features.indices]
    # The dual is the small problem when features outnumber rows.
    model = LogisticRegression(solver="liblinear", dual=True, tol=0.1, random_state=0)
    finish(accuracy=model.fit(train, labels).score(test, answers), records=len(answers))


if __name__ == "__main__":
    main()
