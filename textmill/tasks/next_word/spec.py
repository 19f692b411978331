"""The next-word task's networks, metrics and commands."""

from pathlib import Path

from textmill.schemas import limits
from textmill.schemas.metrics import Metric
from textmill.schemas.task import NetworkSpec, TaskSpec

_BITS_PER_BYTE = Metric(
    "bits_per_byte",
    "Bits per byte",
    "{:.3f}",
    "Lower is better",
    "{} bits per byte",
    trend=True,
    is_cost=True,
)
# `generate` has no counts to lean on, and on repetitive text they can hide a broken network.
_OF_THE_NETWORK = Metric(
    "network_bits_per_byte",
    "The network's own bits per byte",
    "{:.3f}",
    "Lower is better",
    is_cost=True,
    wide=True,
)
_KEYSTROKES = Metric(
    "keystrokes_saved",
    "Keystrokes saved",
    "{:.1%}",
    "With three completions",
    "saves {} of keystrokes",
    trend=True,
)
_COPYING = Metric("copying", "Copying", "{:.1%}", "Of generated words", "copies {} of its words")
_TOP3 = Metric("top3", "Top-3", "{:.1%}", "Of next tokens", "top-3 {}", by_slice=True)
_TOP1 = Metric("top1", "Top-1", "{:.1%}", "Of next tokens", "top-1 {}")
_PERPLEXITY = Metric(
    "perplexity", "Perplexity", "{:,.1f}", "Depends on the vocabulary", "perplexity {}"
)

_RECURRENT = NetworkSpec(
    "textmill.models.networks.forward:ForwardNetwork",
    bidirectional=NetworkSpec(
        "textmill.models.networks.prefix:PrefixNetwork",
        feature_settings=("bidirectional", "context"),
    ),
    portable=True,
)

NEXT_WORD = TaskSpec(
    path="textmill.tasks.next_word.task:NextWord",
    noun="next-word model",
    labelled=False,
    networks={"lstm": _RECURRENT, "gru": _RECURRENT},
    actions=("complete", "suggest", "generate", "score"),
    example="generate",
    metrics=(_BITS_PER_BYTE, _KEYSTROKES, _COPYING, _TOP3, _TOP1, _PERPLEXITY),
    summary={
        "Test": (_PERPLEXITY, _BITS_PER_BYTE, _TOP1, _TOP3),
        "In use": (_KEYSTROKES, _COPYING),
    },
    gated=(_BITS_PER_BYTE, _OF_THE_NETWORK),
    trivial_model="plain word frequencies",
    longest_text=limits.CONTEXT_CHARACTERS,
    template=Path(__file__).with_name("report.html"),
)
