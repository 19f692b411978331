"""Streams Transform's output in blocks, so that memory is level however large the corpus is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import tensorflow as tf

from textmill.schemas import features

_SHUFFLED_PACKS = 256


@dataclass(frozen=True)
class Block:
    """Records in memory, their ids end to end."""

    ids: np.ndarray
    counts: np.ndarray
    keys: np.ndarray
    labels: np.ndarray
    prefixes: np.ndarray  # [ids, width]; the width is 0 unless the network reads windows
    texts: np.ndarray = field(default_factory=lambda: np.zeros(0, object))  # if kept

    @classmethod
    def of(cls, packs: Sequence[dict[str, np.ndarray]]) -> "Block":
        joined = {name: np.concatenate([pack[name] for pack in packs]) for name in packs[0]}
        ids, prefixes = joined[features.IDS], joined[features.PREFIXES]
        return cls(
            ids=ids,
            counts=joined[features.COUNTS],
            keys=joined[features.KEY],
            labels=joined[features.LABEL],
            prefixes=prefixes.reshape(len(ids), len(prefixes) // max(len(ids), 1)),
            texts=joined[features.TEXT],
        )

    def take(self, records: np.ndarray) -> "Block":
        counts = self.counts[records]
        shifts = np.cumsum(self.counts)[records] - np.cumsum(counts)
        positions = np.repeat(shifts.astype(np.int32), counts)
        positions += np.arange(len(positions), dtype=np.int32)
        return Block(
            self.ids[positions],
            counts,
            self.keys[records],
            self.labels[records],
            self.prefixes[positions]
            if self.prefixes.size
            else np.zeros((len(positions), 0), np.int32),
            self.texts[records] if len(self.texts) else self.texts,
        )


def _parse(example: tf.Tensor) -> dict[str, tf.Tensor]:
    kinds = dict.fromkeys([features.IDS, features.COUNTS, features.PREFIXES], tf.int64)
    kinds |= {features.KEY: tf.int64, features.LABEL: tf.string, features.TEXT: tf.string}
    # Transform stores a ragged tensor's values under this suffix.
    wanted = {n: tf.io.RaggedFeature(kind, f"{n}$ragged_values") for n, kind in kinds.items()}
    pack = tf.io.parse_single_example(example, wanted)
    return pack | {n: tf.cast(pack[n], tf.int32) for n in (features.IDS, features.PREFIXES)}


class Dataset:
    def __init__(self, patterns: Sequence[str], block_ids: int) -> None:
        self._block_ids = block_ids
        self._files = sorted(path for pattern in patterns for path in tf.io.gfile.glob(pattern))
        self._whole: Block | None = None

    def blocks(self, seed: int = 0) -> Iterator[Block]:
        """The seed orders the packs. A corpus that fits in one block is read only once."""
        if self._whole is None:
            for index, (block, last) in enumerate(self._read(seed)):
                if index == 0 and last:
                    self._whole = block.take(np.argsort(block.keys, kind="stable"))
                else:
                    yield block
        if self._whole is not None:
            yield self._whole

    def sample(self, values: int) -> Block | None:
        """The same random records every time, with about this many ids in all."""
        block = next(self.blocks(), None)
        if block is None:
            return None
        order = np.argsort(block.keys, kind="stable")
        return block.take(order[: np.searchsorted(np.cumsum(block.counts[order]), values) + 1])

    def _read(self, seed: int) -> Iterator[tuple[Block, bool]]:
        files = np.random.default_rng(seed).permutation(np.array(self._files, dtype=str))
        examples = tf.data.TFRecordDataset(files, compression_type="GZIP")
        packs: list[dict[str, np.ndarray]] = []
        size = 0
        for pack in examples.shuffle(_SHUFFLED_PACKS, seed).map(_parse, 2).as_numpy_iterator():
            if size >= self._block_ids:
                yield Block.of(packs), False
                packs, size = [], 0
            packs.append(pack)
            size += len(pack[features.IDS]) + len(pack[features.PREFIXES])
        if packs:
            yield Block.of(packs), True


class InMemory(Dataset):
    def __init__(self, *blocks: Block) -> None:
        self._blocks = blocks

    def blocks(self, seed: int = 0) -> Iterator[Block]:
        return iter(self._blocks)


class Subset(Dataset):
    """The records whose keys `keep` chooses."""

    def __init__(self, whole: Dataset, keep: Callable[[np.ndarray], np.ndarray]) -> None:
        self._all, self._keep = whole, keep

    def blocks(self, seed: int = 0) -> Iterator[Block]:
        for block in self._all.blocks(seed):
            if len(rows := np.flatnonzero(self._keep(block.keys))):
                yield block.take(rows)
