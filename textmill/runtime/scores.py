"""Metrics from the `score` signature's sums, so that any number of workers can add them up."""

import math
from collections.abc import Mapping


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
