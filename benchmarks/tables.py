"""Markdown tables of whatever measurements have been saved."""

from collections.abc import Iterable, Iterator, Sequence

from benchmarks.bench import Figures, Saved
from benchmarks.targets import ROWS, Row

_SIZES = {"once": "lyrics", "ten-times": "Ten times lyrics", "large": "100 million words"}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _distinct(results: Iterable[Figures], key: str) -> str:
    return "; ".join(sorted({result[key] for result in results}))


def _target_row(row: Row, saved: Saved) -> list[str]:
    target = f"{'at most' if row.at_most else 'at least'} {row.target:g}×"
    target += f", with {row.condition}" if row.condition else ""
    command = f"`{row.group}`"
    if row.ours not in saved or row.theirs not in saved:
        sides = (
            "" if name in saved else f"`{name}` not measured" for name in (row.ours, row.theirs)
        )
        return [row.work, *sides, "", target, "", command]
    turns = sorted(row.outcomes(saved), key=lambda outcome: outcome.ratio)
    found = turns[len(turns) // 2]
    met = "yes" if row.met(found) else "**no**"
    ratio = f"{found.ratio:.2f}×"
    ratio += f" ({', '.join(f'{turn.ratio:.2f}' for turn in turns)})" if turns[1:] else ""
    return [row.work, found.ours, found.theirs, ratio, target, met, command]


def _duration(about: str, seconds: float) -> str:
    time = f"{1000 * seconds:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"
    return f"{time} ({about})" if about else time


def _path_rows(saved: Saved) -> Iterator[list[str]]:
    for name, start in (("commands", "cold"), ("calls", "loaded")):
        for row in saved[name][0]["rows"] if name in saved else []:
            tiny, large, *_ = *(_duration(*each) for each in row["times"]), ""
            yield [row["name"], start, tiny, large]


def _step_rows(*runs: Figures) -> Iterator[list[str]]:
    for step in runs[0]["steps"]:
        costs = (run["steps"][step] for run in runs)
        yield [step, *(f"{cost['seconds']:.1f} s, {cost['megabytes']:,.0f} MB" for cost in costs)]


def render(saved: Saved) -> str:
    header = "Work", "textmill", "Peer", "Ratio", "Target", "Met", "`ONLY=`"
    parts = [_table(header, (_target_row(row, saved) for row in ROWS))]
    if paths := list(_path_rows(saved)):
        parts.append(_table(("Path", "Start", "Tiny input", "Large input"), paths))
    if sizes := {title: saved[name][0] for name, title in _SIZES.items() if name in saved}:
        parts.append(_table(("Step", *sizes), _step_rows(*sizes.values())))
    if saved:
        turns = [turn for some in saved.values() for turn in some]
        commits, hardware = (_distinct(turns, key) for key in ("commit", "hardware"))
        parts.append(f"Measured at commit {commits}, on {hardware}.")
    return "\n\n".join(parts)
