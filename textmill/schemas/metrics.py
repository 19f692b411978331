"""Metrics from sums, so that any number of workers can share the adding up."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any


def language_metrics(sums: Mapping[str, float]) -> dict[str, float]:
    """`sums` adds up the outputs of the `score` signature."""
    tokens = max(sums["tokens"], 1)
    spelling_bits = sums["bits"] + sums["log_probability"] / math.log(2)
    trivial_bits = spelling_bits - sums["trivial_log_probability"] / math.log(2)
    return {
        "perplexity": math.exp(-sums["log_probability"] / tokens),
        "bits_per_byte": sums["bits"] / sums["bytes"],
        "top1": sums["top1"] / tokens,
        "top3": sums["top3"] / tokens,
        "tokens": sums["tokens"],
        "trivial_perplexity": math.exp(-sums["trivial_log_probability"] / tokens),
        "trivial_bits_per_byte": trivial_bits / sums["bytes"],
    }


def score_metrics(sums: Mapping[str, float]) -> dict[str, float]:
    """What `score` reports."""
    whole = {"tokens": int(sums["tokens"]), "log_probability": sums["log_probability"]}
    return language_metrics(sums) | whole


def classification_metrics(confusion: Mapping[str, Mapping[str, int]]) -> dict[str, Any]:
    """`confusion[true][predicted]` counts records."""
    actual = {label: sum(row.values()) for label, row in confusion.items()}
    predicted: Counter[str] = sum(map(Counter, confusion.values()), Counter())
    right = {label: confusion.get(label, {}).get(label, 0) for label in {*actual, *predicted}}
    classes = {
        label: {
            "precision": right[label] / max(predicted[label], 1),
            "recall": right[label] / max(actual.get(label, 0), 1),
            "f1": 2 * right[label] / (predicted[label] + actual.get(label, 0)),
            "records": actual.get(label, 0),
        }
        for label in sorted(right)
    }
    return {
        "accuracy": sum(right.values()) / predicted.total(),
        "macro_f1": sum(scores["f1"] for scores in classes.values()) / len(classes),
        "trivial_accuracy": max(actual.values()) / predicted.total(),
        "classes": classes,
        "confusion": confusion,
    }


def area_under_curve(negatives: Mapping[int, int], positives: Mapping[int, int]) -> float:
    """The chance that a positive outscores a negative, from counts by band of score."""
    wins, below = 0.0, 0
    for band in sorted({*negatives, *positives}):
        wins += positives.get(band, 0) * (below + negatives.get(band, 0) / 2)
        below += negatives.get(band, 0)
    return wins / (below * sum(positives.values()))
