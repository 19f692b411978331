"""Fits the network and schedule to the corpus, wherever the settings leave that open.

The constants were chosen on the validation splits of corpora from ten thousand to two million
words.
"""

import numpy as np

from textmill.schemas.card import Architecture, Schedule
from textmill.schemas.settings import Settings

_SAMPLES = 640
_FULL_SOFTMAX_UP_TO = 1_500  # words; sampling saves too little below this


def _between(targets: int, points: dict[float, float]) -> float:
    """Interpolate on the logarithm of the corpus's size, and stay level past the ends."""
    return float(np.interp(np.log(targets), np.log(list(points)), list(points.values())))


def _next_word(settings: Settings, targets: int, words: int) -> dict:
    by_character = settings.text.tokenizer == "character"
    size = targets // 4 + 1 if by_character else targets  # in words, roughly
    width = 32 * round(_between(size, {2e4: 4, 1e6: 8, 3e6: 8, 3e7: 16}))
    window = 40 if by_character else 20
    rows = 8 * round(_between(size, {1e4: 1, 2e5: 4, 1e6: 8}))
    rows = min(rows, max(1, targets // (window * 10)))
    return {
        "embedding": width,
        "layers": [width],
        "dropout": 0.1 if by_character else _between(size, {2e5: 0.35, 1e6: 0.15, 1e7: 0.0}),
        "epochs": round(_between(size, {1e3: 20, 2e4: 12, 2e5: 6, 1e6: 4, 2e6: 3, 1e7: 1})),
        "batch_size": rows * 4 if settings.model.bidirectional else rows,
        "window": window,
        "learning_rate": _between(size, {2e4: 0.012, 2e5: 0.007, 2e6: 0.007, 3e7: 0.003}),
        "momentum": 0.0,  # Adam's usual 0.9 costs a twelfth in perplexity after one epoch
        "weight_decay": _between(size, {2e4: 0.5, 2e5: 0.3, 1e6: 0.15, 3e6: 0.05, 3e7: 0.01}),
        "softmax_samples": _SAMPLES if words > _FULL_SOFTMAX_UP_TO else 0,
    }


def _classify(settings: Settings, records: int) -> dict:
    chosen = {
        "embedding": 64,
        "layers": [64] if settings.network in ("lstm", "gru") else [],
        "dropout": 0.3,
        "epochs": round(_between(records, {200: 30, 2e3: 12, 2e4: 3, 1e6: 2})),
        "batch_size": 16 * round(_between(records, {200: 1, 2e4: 4})),
        "window": 0,
        "learning_rate": 0.005,
        "momentum": 0.9,
        "weight_decay": 0.0,
        "softmax_samples": 0,
    }
    if settings.network == "ngrams":
        chosen |= {
            "embedding": 0,
            "dropout": 0.0,
            "epochs": round(_between(records, {200: 8, 2e3: 4, 2e4: 2, 1e5: 1})),
            "batch_size": 16 * round(_between(records, {200: 1, 2e4: 8, 1e5: 16})),
            "learning_rate": 0.05,
        }
    return chosen


def block_values(settings: Settings) -> int:
    """Ids in memory at once. Only n-grams train so fast that reading them again would show."""
    return 24_000_000 if settings.network == "ngrams" else 4_000_000


def fit_to_corpus(settings: Settings, targets: int, words: int) -> tuple[Architecture, Schedule]:
    if settings.task == "classify":
        chosen = _classify(settings, targets)
    else:
        chosen = _next_word(settings, targets, words)
        if settings.model.layers:
            chosen["embedding"] = settings.model.layers[-1]
    chosen |= settings.model.model_dump(exclude_none=True)
    chosen |= settings.training.model_dump(exclude_none=True)
    return Architecture.model_validate(chosen), Schedule.model_validate(chosen)
