"""Text as one stream of ids, and its perplexity, the way pytorch/examples has them."""

import gzip
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

State = tuple[Tensor, Tensor] | None


class Streams(NamedTuple):
    train: Tensor
    validation: Tensor
    test: Tensor
    words: int


def read_streams(train: Path, validation: Path, test: Path) -> Streams:
    """Every word of the three files has an id, commonest first. Each line ends with a token."""
    ids: dict[str, int] = {}
    streams = []
    for path in (train, validation, test):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            tokens = [token for line in lines for token in (*line.split(), "<eos>")]
        streams.append(torch.tensor([ids.setdefault(token, len(ids)) for token in tokens]))
    rank = streams[0].bincount(minlength=len(ids)).argsort(descending=True).argsort()
    return Streams(*(rank[stream] for stream in streams), words=len(ids))


def windows(stream: Tensor, rows: int, length: int) -> list[tuple[Tensor, Tensor]]:
    """Inputs [length, rows] and their flat targets. Each window continues the one before."""
    grid = stream[: len(stream) // rows * rows].view(rows, -1).t().contiguous()
    pairs = zip(grid[:-1].split(length), grid[1:].split(length), strict=True)
    return [(inputs, targets.flatten()) for inputs, targets in pairs]


def losses(model: nn.Module, batches: list[tuple[Tensor, Tensor]]) -> Iterator[Tensor]:
    """Each window's mean loss. State carries over, and gradients stop at the window's start."""
    state: State = None
    for inputs, targets in batches:
        loss, (hidden, cell) = model(inputs, targets, state)
        state = hidden.detach(), cell.detach()
        yield loss


@torch.no_grad()
def evaluate(model: nn.Module, stream: Tensor) -> dict[str, float]:
    """Ten rows, as in pytorch/examples, which leaves up to 19 tokens unscored."""
    model.eval()
    batches = windows(stream, rows=10, length=35)
    sizes = [len(targets) for _, targets in batches]
    total = sum(
        size * loss.item() for size, loss in zip(sizes, losses(model, batches), strict=True)
    )
    model.train()
    return {"perplexity": math.exp(total / sum(sizes)), "tokens": sum(sizes)}
