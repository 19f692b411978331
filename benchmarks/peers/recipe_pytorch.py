"""PyTorch tuned for two cores: one LSTM, an adaptive softmax and fused Adam.

It looks for its fastest precision and its shortest schedule that reaches a test perplexity. Only
that schedule's training steps are timed, so the search costs it nothing.
"""

import argparse
import time
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.peers.streams import State, Streams, evaluate, losses, read_streams, windows
from benchmarks.timing import finish

WIDTH, ROWS, LENGTH, WARM_UP_STEPS = 256, 64, 20, 50
CUTOFFS = [500, 2_500]
FIRST_EPOCHS, EPOCH_STRIDE, MOST_EPOCHS = 3.25, 0.25, 6.0
# Whether the LSTM and the softmax run in bfloat16. One can gain from it while the other loses.
PRECISIONS = {
    "float32": (False, False),
    "bfloat16 LSTM": (True, False),
    "bfloat16 softmax": (False, True),
    "bfloat16": (True, True),
}


class Network(nn.Module):
    def __init__(self, words: int, dropout: float, precision: str) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, WIDTH)
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        self.lstm = nn.LSTM(WIDTH, WIDTH)
        self.dropout = nn.Dropout(dropout)
        cutoffs = [cutoff for cutoff in CUTOFFS if cutoff < words]
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(WIDTH, words, cutoffs, 2.0, head_bias=True)
        self.short_lstm, self.short_softmax = PRECISIONS[precision]

    def forward(self, inputs: Tensor, targets: Tensor, state: State) -> tuple[Tensor, State]:
        """Evaluation is always in float32."""
        with torch.autocast("cpu", enabled=self.training and self.short_lstm):
            outputs, state = self.lstm(self.dropout(self.embedding(inputs)), state)
        short = self.training and self.short_softmax
        outputs = self.dropout(outputs).flatten(0, 1).to(torch.bfloat16 if short else torch.float32)
        with torch.autocast("cpu", enabled=short):
            return self.softmax(outputs, targets).loss, state


def train(streams: Streams, epochs: float, precision: str) -> tuple[Network, float]:
    torch.manual_seed(0)
    # A shorter schedule overfits less, so it takes less dropout and a higher rate.
    dropout = float(np.interp(epochs, [2, 4], [0.1, 0.25]))
    rate = float(np.interp(epochs, [2, 4], [0.006, 0.005]))
    model = Network(streams.words, dropout, precision)
    optimizer = torch.optim.Adam(model.parameters(), rate, fused=True)
    batches = windows(streams.train, ROWS, LENGTH)
    steps = round(epochs * len(batches))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(1, (step + 1) / WARM_UP_STEPS, 2 * (1 - step / steps))
    )
    passes = chain.from_iterable(losses(model, epoch) for epoch in repeat(batches))
    started = time.perf_counter()
    for loss in islice(passes, steps):
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return model, time.perf_counter() - started


def step_ms(streams: Streams, steps: int = 10) -> dict[str, float]:
    """The best of three turns each, so that neither setting up kernels nor a hiccup decides."""
    opening = streams._replace(train=streams.train[: ROWS * (LENGTH * steps + 1)])
    # Where oneDNN has no bfloat16 kernels at all, only float32 runs.
    names = list(PRECISIONS) if torch.ops.mkldnn._is_mkldnn_bf16_supported() else ["float32"]
    turns = [[train(opening, 1, name)[1] for name in names] for _ in range(3)]
    return dict(zip(names, (1000 * np.min(turns, axis=0) / steps).tolist(), strict=True))


def search(
    streams: Streams, precision: str, target: float, epochs: float, walk: bool
) -> list[dict]:
    """Shorten the schedule until it misses the target, or lengthen it until it gets there."""
    attempts: list[dict] = []
    while EPOCH_STRIDE <= epochs <= MOST_EPOCHS:
        model, spent = train(streams, epochs, precision)
        attempt = {"epochs": epochs, "seconds": spent, **evaluate(model, streams.test)}
        attempts.append(attempt | {"reached": attempt["perplexity"] <= target})
        if not walk or attempts[-1]["reached"] != attempts[0]["reached"]:
            break
        epochs += -EPOCH_STRIDE if attempts[0]["reached"] else EPOCH_STRIDE
    return attempts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=3, help="train, validation and test")
    parser.add_argument("--target", type=float, required=True, help="the test perplexity to reach")
    parser.add_argument("--epochs", type=float, help="try this schedule alone")
    given = parser.parse_args()
    torch.set_flush_denormal(True)  # Adam's moments for rare words decay into slow denormals
    streams = read_streams(*given.files)
    speeds = step_ms(streams)
    precision = min(speeds, key=speeds.__getitem__)
    attempts = search(
        streams, precision, given.target, given.epochs or FIRST_EPOCHS, walk=not given.epochs
    )
    reached = [attempt for attempt in attempts if attempt["reached"]]
    best = min(reached, key=lambda attempt: attempt["seconds"], default=attempts[-1])
    finish(**best, precision=precision, step_ms=speeds, attempts=attempts, torch=torch.__version__)


if __name__ == "__main__":
    main()
