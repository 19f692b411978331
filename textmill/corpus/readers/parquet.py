"""Parquet, by row group."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from textmill.corpus.readers.cells import (
    UnreadableCellError,
    as_any_text,
    as_text,
    label_in,
    unreadable,
)
from textmill.corpus.readers.columns import choose_columns, join_cells
from textmill.corpus.readers.decoding import too_long
from textmill.corpus.readers.reader import Reader
from textmill.corpus.readers.unpacking import check_expansion, open_seekable
from textmill.corpus.reading import Reading, Row
from textmill.corpus.source import Source
from textmill.schemas import limits

BATCH_ROWS = 256


class ParquetReader(Reader):
    name = "parquet"
    extensions = (".parquet", ".pq")

    def read(self, reading: Reading) -> Iterator[Row]:
        return _rows(reading)

    def split(self, reading: Reading, part_bytes: int) -> list[Source]:
        """Runs of row groups, each of about `part_bytes` when unpacked."""
        with _open(reading) as file:
            sizes = [file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)]
        parts, start, size = [], 0, 0
        for stop, group_size in enumerate(sizes, 1):
            size += group_size
            if size >= part_bytes or stop == len(sizes):
                share = reading.source.size * size // max(sum(sizes), 1)
                parts.append(replace(reading.source, span=(start, stop), size=share))
                start, size = stop, 0
        return parts if len(parts) > 1 else [reading.source]


def _rows(reading: Reading) -> Iterator[Row]:
    with _open(reading) as file:
        names = file.schema_arrow.names
        texts, labels = columns = choose_columns(names, reading)
        others = columns.others(names) if reading.origin else {}
        places = list(dict.fromkeys([*texts, *labels, *others]))
        wanted = [names[i] for i in places]
        groups = range(*reading.source.span or (0, file.num_row_groups))
        _check_expansion(file.metadata, groups, wanted, reading)
        number = sum(file.metadata.row_group(group).num_rows for group in range(groups.start))
        unpacked = 0
        for group in groups:
            for batch in file.iter_batches(BATCH_ROWS, [group], wanted, use_threads=False):
                unpacked += batch.nbytes  # a dictionary expands further than the footer says
                check_expansion(reading, reading.source.size, unpacked)
                for values in zip(*(batch[name].to_pylist() for name in wanted), strict=True):
                    number, cells = number + 1, dict(zip(places, values, strict=True))
                    if reading.origin:
                        reading.origin.cells = {n: as_any_text(cells[i]) for i, n in others.items()}
                    try:
                        named = label_in({names[i]: cells[i] for i in labels}, reading)
                        row = join_cells([as_text(cells[i]) for i in texts]), named, None
                    except UnreadableCellError as error:
                        raise reading.error(f"in row {number}, {unreadable(error)}") from None
                    if len(row[0]) > limits.RECORD_CHARACTERS:
                        raise too_long(reading, None, f"Split row {number}.")
                    yield row


@contextmanager
def _open(reading: Reading) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    with open_seekable(reading) as file:
        try:
            yield pyarrow.parquet.ParquetFile(file, page_checksum_verification=True)
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise reading.error(
                f"is not Parquet, or is damaged or cut off ({str(error).strip()}). Copy or export "
                "it again."
            ) from None


def _check_expansion(metadata: Any, groups: range, wanted: list[str], reading: Reading) -> None:
    packed = unpacked = 0
    for group in groups:
        for index in range(metadata.num_columns):
            column = metadata.row_group(group).column(index)
            if column.path_in_schema in wanted:
                packed += column.total_compressed_size
                unpacked += column.total_uncompressed_size
    check_expansion(reading, packed, unpacked)
