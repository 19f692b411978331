"""Copying: the share of generated words that lie in a long run of the training text."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from textmill.evaluation.comparison import Estimate
from textmill.text.words import bare_words

RUN = 8  # words; shorter runs are mostly stock phrases
WHOLE_RECORD = 5  # a shorter record counts too, from this many words, when all of it is copied

Words = tuple[bytes, ...]


def _runs(words: Sequence[bytes], length: int) -> Iterator[Words]:
    return zip(*[words[start:] for start in range(length)], strict=False)


def copying(
    prompts: Sequence[str], samples: Sequence[str], training: Iterable[Iterable[str]]
) -> dict[str, float]:
    """Each sample starts with its prompt, whose words may open a run but are not counted.

    `training` streams past in batches, so only the samples' runs are held.
    """
    generated, lengths = list(bare_words(samples)), range(WHOLE_RECORD, RUN + 1)
    wanted = {run for words in generated for length in lengths for run in _runs(words, length)}
    found: set[Words] = set()
    for batch in training:
        for words in bare_words(batch):
            if len(words) > RUN:
                found.update(wanted.intersection(_runs(words, RUN)))
            elif tuple(words) in wanted:
                found.add(tuple(words))

    counts = []
    for prompt, words in zip(bare_words(prompts), generated, strict=True):
        is_copied = np.zeros(len(words), bool)
        for length in lengths:
            for start, run in enumerate(_runs(words, length)):
                is_copied[start : start + length] |= run in found
        own = is_copied[len(prompt) :]
        counts.append((own.sum(), len(own)))
    copied, written = np.array(counts).T
    share = Estimate.of_ratio(copied, written)
    return {
        "copying": share.value,
        "copying_margin": share.margin,
        "generated_words": int(written.sum()),
    }
