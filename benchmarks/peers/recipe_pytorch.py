"""textmill's own `ptb-quick` recipe in PyTorch: the same network, softmax, optimiser and schedule.

It tries each precision, with and without `torch.compile`, and trains in the fastest way. Only those
training steps are timed, so compiling costs it nothing.
"""

import argparse
import time
from itertools import product
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.peers.streams import State, Streams, evaluate, read_streams, windows
from benchmarks.timing import finish

WIDTH, ROWS, LENGTH, SAMPLES = 288, 32, 24, 768
RATE, WEIGHT_DECAY, BETA_2, WARM_UP_STEPS = 0.008, 0.2, 0.999, 30
ALWAYS_SCORED = int(0.4 * SAMPLES)
TRIAL_STEPS = 15


class Network(nn.Module):
    """The table and the bias have no gradients of their own: a step takes the rows that it uses."""

    def __init__(self, counts: Tensor) -> None:
        super().__init__()
        self.table = torch.empty(len(counts), WIDTH).uniform_(-0.1, 0.1)
        self.bias = (counts.clamp(min=1e-6) / counts.sum()).log()
        self.lstm = nn.LSTM(WIDTH, WIDTH)
        nn.init.xavier_uniform_(self.lstm.weight_ih_l0)
        nn.init.orthogonal_(self.lstm.weight_hh_l0)
        nn.init.zeros_(self.lstm.bias_hh_l0).requires_grad_(False)
        self.lstm.bias_ih_l0.data = torch.tensor([0.0, 1, 0, 0]).repeat_interleave(WIDTH)
        chances = functional.normalize(counts[ALWAYS_SCORED:].clamp(min=1) ** 0.6, p=1, dim=0)
        self.cumulative = chances.cumsum(0)[:-1]
        expected = torch.cat([torch.ones(ALWAYS_SCORED), chances * (SAMPLES - ALWAYS_SCORED)])
        self.corrections = -expected.log()

    def draw(self) -> Tensor:
        draws = SAMPLES - ALWAYS_SCORED
        points = (torch.arange(draws) + torch.rand(draws)) / draws
        drawn = ALWAYS_SCORED + torch.searchsorted(self.cumulative, points)
        return torch.cat([torch.arange(ALWAYS_SCORED), drawn])

    def forward(self, inputs: Tensor, targets: Tensor, state: State) -> tuple[Tensor, State]:
        """With the full softmax, for the test."""
        hidden, state = self.lstm(self.table[inputs], state)
        logits = functional.linear(hidden.flatten(0, 1), self.table, self.bias)
        return functional.cross_entropy(logits, targets), state


def sampled_loss(
    hidden: Tensor, rows: Tensor, offsets: Tensor, targets: Tensor, words: Tensor
) -> Tensor:
    """`rows` and `offsets` are those of the targets, and then of the drawn words."""
    count = len(targets)
    own = (hidden * rows[:count]).sum(1) + offsets[:count]
    others = (hidden @ rows[count:].T).float() + offsets[count:]
    others = others.masked_fill(targets[:, None] == words, -1e9)
    return functional.softplus(others.logsumexp(1) - own).mean()


def adam(
    weight: Tensor, square: Tensor, gradient: Tensor, clip: Tensor, kept: Tensor, size: Tensor
) -> None:
    """With no momentum, and in place."""
    gradient = gradient * clip
    square.mul_(BETA_2).addcmul_(gradient, gradient, value=1 - BETA_2)
    weight.mul_(kept).sub_(gradient.mul_(size).mul_((square + 1e-16).rsqrt_()))


class Trainer:
    def __init__(self, streams: Streams, bfloat16: bool, compiled: bool) -> None:
        torch.manual_seed(0)
        self.model = Network(streams.train.bincount(minlength=streams.words).float())
        self.batches, self.bfloat16 = windows(streams.train, ROWS, LENGTH), bfloat16
        self.tables = [self.model.table, self.model.bias]
        self.dense = [weight for weight in self.model.parameters() if weight.requires_grad]
        self.squares = [torch.zeros_like(weight) for weight in self.tables + self.dense]
        self.loss = torch.compile(sampled_loss) if compiled else sampled_loss
        self.adam = torch.compile(adam, dynamic=True) if compiled else adam

    def train(self, steps: int | None = None) -> float:
        state, started = None, time.perf_counter()
        for step, (inputs, targets) in enumerate(self.batches[:steps]):
            state = self._learn(step, inputs, targets, state)
        return time.perf_counter() - started

    def _learn(self, step: int, inputs: Tensor, targets: Tensor, state: State) -> State:
        words, count = self.model.draw(), len(targets)
        used, places = torch.cat([inputs.flatten(), targets, words]).unique(return_inverse=True)
        rows, biases = (table.index_select(0, used).requires_grad_() for table in self.tables)
        read, scored = rows.index_select(0, places).split([count, count + SAMPLES])
        corrections = functional.pad(self.model.corrections[words], (count, 0))
        offsets = biases.index_select(0, places[count:]) + corrections
        with torch.autocast("cpu", enabled=self.bfloat16):
            hidden, (last, cell) = self.model.lstm(read.view(*inputs.shape, WIDTH), state)
            loss = self.loss(hidden.flatten(0, 1), scored, offsets, targets, words)
        self._update(step, used, torch.autograd.grad(loss, [rows, biases, *self.dense]))
        return last.detach(), cell.detach()

    @torch.no_grad()
    def _update(self, step: int, used: Tensor, gradients: tuple[Tensor, ...]) -> None:
        done = step / len(self.batches)
        rate = RATE * max(0.01, min(1, max((step + 1) / WARM_UP_STEPS, 10 * done), 2 * (1 - done)))
        size = torch.tensor(rate * (1 - BETA_2 ** (step + 1)) ** 0.5)
        clip = 1 / nn.utils.get_total_norm(gradients).clamp(min=1)
        every = zip(self.tables + self.dense, self.squares, gradients, strict=True)
        for place, (weight, square, gradient) in enumerate(every):
            kept = torch.tensor(1 - rate * WEIGHT_DECAY * (weight.ndim > 1))
            if place >= len(self.tables):
                self.adam(weight.detach(), square, gradient, clip, kept, size)
                continue
            rows, squares = weight.index_select(0, used), square.index_select(0, used)
            self.adam(rows, squares, gradient, clip, kept, size)
            weight.index_copy_(0, used, rows)
            square.index_copy_(0, used, squares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=3, help="train, validation and test")
    torch.set_flush_denormal(True)  # Adam's moments for rare words decay into slow denormals
    streams = read_streams(*parser.parse_args().files)
    streams = streams._replace(train=streams.train[: _whole_windows(len(streams.train))])
    precisions = {False, torch.ops.mkldnn._is_mkldnn_bf16_supported()}
    trials = {way: Trainer(streams, *way) for way in product(precisions, (False, True))}
    turns = [{way: one.train(TRIAL_STEPS) for way, one in trials.items()} for _ in range(4)]
    step_ms = {way: 1000 * min(turn[way] for turn in turns) / TRIAL_STEPS for way in trials}
    fastest = min(step_ms, key=step_ms.__getitem__)
    trainer = Trainer(streams, *fastest)
    finish(
        seconds=trainer.train(),
        **evaluate(trainer.model, streams.test),
        way=_name(*fastest),
        step_ms={_name(*way): ms for way, ms in step_ms.items()},
        torch=torch.__version__,
    )


def _whole_windows(tokens: int) -> int:
    """A last, shorter window would be compiled again."""
    return ROWS * ((tokens // ROWS - 1) // LENGTH * LENGTH + 1)


def _name(bfloat16: bool, compiled: bool) -> str:
    return ("bfloat16" if bfloat16 else "float32") + (", compiled" if compiled else "")


if __name__ == "__main__":
    main()
