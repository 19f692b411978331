"""The network and schedule of pytorch/examples' `word_language_model --tied`.

Only the training steps are timed: not reading, validation or the test.
"""

import argparse
import copy
import math
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks.peers.streams import State, Streams, evaluate, losses, read_streams, windows
from benchmarks.timing import finish

EPOCHS, ROWS, LENGTH = 6, 20, 35
WIDTH, DROPOUT, RATE, CLIP = 200, 0.2, 20.0, 0.25


class Network(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, num_layers=2, dropout=DROPOUT)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(WIDTH, words)
        self.output.weight = self.embedding.weight
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        nn.init.zeros_(self.output.bias)

    def forward(self, inputs: Tensor, targets: Tensor, state: State) -> tuple[Tensor, State]:
        outputs, state = self.lstm(self.dropout(self.embedding(inputs)), state)
        logits = self.output(self.dropout(outputs)).flatten(0, 1)
        return nn.functional.cross_entropy(logits, targets), state


def steps(model: Network, batches: list[tuple[Tensor, Tensor]], rate: float) -> Iterator[None]:
    optimizer = torch.optim.SGD(model.parameters(), rate)
    for loss in losses(model, batches):
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), CLIP)
        optimizer.step()
        yield


def train(model: Network, streams: Streams) -> dict[str, float]:
    batches = windows(streams.train, ROWS, LENGTH)
    rate, spent, lowest, best = RATE, 0.0, math.inf, model
    for _ in range(EPOCHS):
        started = time.perf_counter()
        for _ in steps(model, batches, rate):
            pass
        if streams.train.is_cuda:  # its steps are only queued
            torch.cuda.synchronize()
        spent += time.perf_counter() - started
        if (perplexity := evaluate(model, streams.validation)["perplexity"]) < lowest:
            lowest, best = perplexity, copy.deepcopy(model)
        else:
            rate /= 4
    return {"seconds": spent, **evaluate(best, streams.test)}


def sample(model: Network, streams: Streams, budget: float) -> dict[str, float]:
    """Every step does the same work, so some of them give the time of all."""
    batches = windows(streams.train, ROWS, LENGTH)
    stepping = steps(model, batches, RATE)
    list(islice(stepping, 3))  # the first steps set up kernels
    started, taken = time.perf_counter(), 0
    for _ in stepping:
        taken += 1
        if time.perf_counter() - started > budget:
            break
    spent = time.perf_counter() - started
    return {
        "seconds": spent / taken * len(batches) * EPOCHS,
        "sampled_steps": taken,
        "tokens": sum(len(targets) for _, targets in windows(streams.test, 10, LENGTH)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=3, help="train, validation and test")
    parser.add_argument("--sample", type=float, help="time this many seconds of steps, and scale")
    parser.add_argument("--device", default="cpu", help="with cuda, nn.LSTM runs on cuDNN")
    given = parser.parse_args()
    torch.manual_seed(1111)
    *splits, words = read_streams(*given.files)
    streams = Streams(*(split.to(given.device) for split in splits), words)
    model = Network(streams.words).to(given.device)
    figures = sample(model, streams, given.sample) if given.sample else train(model, streams)
    finish(**figures, epochs=EPOCHS, words=streams.words, torch=torch.__version__)


if __name__ == "__main__":
    main()
