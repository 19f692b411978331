"""The next-word task's networks, metrics and commands."""

from pathlib import Path

from textmill.schemas import limits
from textmill.schemas.metrics import Metric
from textmill.schemas.task import NetworkSpec, TaskSpec

_BITS_PER_BYTE = Metric(
    "bits_per_byte",
    "Bits per byte",
    "{:.3f}",
    "The bits it takes the model to store a byte of text. Lower is better, and 8 is no saving.",
    "{} bits per byte",
    trend=True,
    is_cost=True,
)
# `generate` has no counts to lean on, and on repetitive text they can hide a broken network.
_OF_THE_NETWORK = Metric(
    "network_bits_per_byte",
    "The network's own bits per byte",
    "{:.3f}",
    "The same for the neural network alone, which writes the samples without the word counts.",
    is_cost=True,
    wide=True,
)
_KEYSTROKES = Metric(
    "keystrokes_saved",
    "Keystrokes saved",
    "{:.1%}",
    "The keys that a typist need not press, given three completions to choose from.",
    "saves {} of keystrokes",
    trend=True,
    claim="saves a typist {} of keystrokes",
    sample="{typed_words:,.0f} words of the {tested}",
)
_COPYING = Metric(
    "copying",
    "Copying",
    "{:.1%}",
    "How much of what the model writes repeats a long run of its training text.",
    "copies {} of its words",
    sample="{generated_words:,.0f} generated words",
)
_TOP3 = Metric(
    "top3",
    "Top-3",
    "{:.1%}",
    "How often the next token (a word, a mark or a letter) is among the first three guesses.",
    "top-3 {}",
    by_slice=True,
)
_TOP1 = Metric("top1", "Top-1", "{:.1%}", "How often the first guess is right.", "top-1 {}")
_PERPLEXITY = Metric(
    "perplexity",
    "Perplexity",
    "{:,.1f}",
    "The model is as unsure as if it chose among so many tokens. Lower is better, but only "
    "between models with the same vocabulary.",
    "perplexity {}",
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
