"""Where each corpus lies in the data folder, and the copies that measurements make of them."""

import csv
import gzip
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

SPLITS = {
    "ptb": ("ptb/ptb.train.txt.gz", "ptb/ptb.valid.txt", "ptb/ptb.test.txt"),
    "wikitext2": tuple(
        f"wikitext2/wiki.{n}" for n in ("train.tokens.gz", "valid.tokens", "test.tokens")
    ),
    "imdb": ("imdb/train.csv.gz", "imdb/test.csv.gz"),
}
HEADLINES = "nyt/ArticlesApril2018.csv"
LYRICS = "lyrics"
# No default or recipe is meant for these two, so the table of commands uses them.
SONNETS = "sonnets/sonnets.txt"
NEWS = "bbc"
LAYOUT = [*(name for names in SPLITS.values() for name in names), HEADLINES, LYRICS, SONNETS, NEWS]

_CUT_LINES, _CUT_FILES = 400, 30


def open_text(path: Path, mode: str = "r") -> IO[str]:
    opener = gzip.open if path.suffix == ".gz" else open
    encoding = "utf-8-sig" if mode == "r" else "utf-8"
    return opener(path, f"{mode}t", encoding=encoding, errors="replace", newline="")


def lines(path: Path) -> Iterator[str]:
    """The lines that hold text, of a file or of all the files under a folder."""
    for file in sorted(path.rglob("*.txt")) if path.is_dir() else [path]:
        with open_text(file) as text:
            yield from filter(None, map(str.strip, text))


def write_csv(source: Path, target: Path) -> None:
    """What CsvExampleGen can read: a table unzipped, or else lines with a made-up label."""
    with open_text(target, "w") as table:
        if source.is_dir():
            rows = ((line, len(line) % 2) for line in lines(source))
            csv.writer(table, lineterminator="\n").writerows([("text", "label"), *rows])
        else:
            with open_text(source) as zipped:
                shutil.copyfileobj(zipped, table)


def write_rows(source: Path, target: Path, rows: int) -> None:
    """The header, and so many rows from all over the table."""
    with open_text(source) as whole, open_text(target, "w") as part:
        header, *every = csv.reader(whole)
        csv.writer(part).writerows([header, *every[:: max(1, len(every) // rows)]])


def write_copies(folder: Path, target: Path, copies: int) -> int:
    """Gives the number of words. A word of its own makes each copy's records distinct."""
    words = 0
    for path in folder.iterdir():
        for copy in range(copies):
            text = "\n".join(f"{line} copy{copy}" for line in lines(path))
            (target / f"{copy}-{path.name}").write_text(text, encoding="utf-8")
            words += len(text.split())
    return words


def write_nights(folder: Path, target: Path) -> None:
    """`earlier` has the files but for the last 2% of their lines, and `new` has those."""
    for path in folder.iterdir():
        whole = list(lines(path))
        cut = round(0.98 * len(whole))
        for name, some in (("earlier", whole[:cut]), ("new", whole[cut:])):
            (target / name).mkdir(exist_ok=True)
            (target / name / f"{name}-{path.name}").write_text("\n".join(some), encoding="utf-8")


def write_cuts(data: Path, target: Path) -> None:
    """The opening of every corpus, for checking the harness."""
    for name in LAYOUT:
        files = [data / name]
        if (data / name).is_dir():
            files = sorted((data / name).rglob("*.txt"))
            files = files[:: max(1, len(files) // _CUT_FILES)]
        for file in files:
            cut = target / file.relative_to(data)
            cut.parent.mkdir(parents=True, exist_ok=True)
            with open_text(file) as whole, open_text(cut, "w") as part:
                if ".csv" in file.suffixes:
                    csv.writer(part).writerows(islice(csv.reader(whole), _CUT_LINES))
                else:
                    part.writelines(islice(whole, _CUT_LINES // (10 if files[1:] else 1)))
