"""Measures textmill and its peers, one process at a time, and prints the tables."""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path

from benchmarks import corpora, results, tables
from benchmarks.bench import ROOT, Bench, FailedError
from benchmarks.measurements import MEASUREMENTS
from benchmarks.targets import ROWS

_CLOSE, _TURNS = 0.2, 3
_GROUPS = {
    group: {name for row in ROWS if row.group == group for name in (row.ours, row.theirs)}
    for group in dict.fromkeys(row.group for row in ROWS)
} | {"paths": {"commands", "calls"}}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add(
        "names", nargs="*", help="rows or single measurements; all but `gpu` and `large` by default"
    )
    add("--data", default="", help=f"a folder with {', '.join(corpora.LAYOUT)}")
    add("--peers", type=Path, default=ROOT / ".bench-venv", help="the peers' virtual environment")
    add("--results", type=Path, default=ROOT / "benchmarks" / "results", help="where to save")
    add("--list", action="store_true", help="list the names, and measure nothing")
    add("--table", action="store_true", help="print what is saved, and measure nothing")
    add("--resume", action="store_true", help="skip what is saved already")
    add("--sample-ptb", action="store_true", help="scale stock PyTorch's ptb time from a sample")
    add("--smoke", action="store_true", help="check the harness on cuts of the data, saved apart")
    return parser


def _listing(folder: Path) -> str:
    saved = results.load(folder)
    lines = ["Rows"]
    lines += [f"  {group:<20}{' '.join(sorted(names))}" for group, names in _GROUPS.items()]
    lines.append("Measurements")
    for name, measurement in MEASUREMENTS.items():
        last = f" (saved: took {saved[name][-1]['took']:.0f} s)" if name in saved else ""
        lines.append(f"  {name:<20}{measurement.about}{last}")
    return "\n".join(lines)


def _plan(names: list[str], folder: Path, resume: bool) -> list[str]:
    """What was asked for, after any run whose model it needs and that is not saved yet."""
    usual = [name for name, one in MEASUREMENTS.items() if one.by_default]
    wanted = {each for name in names or usual for each in _GROUPS.get(name, {name})}
    saved = set(results.load(folder))
    wanted -= saved if resume else set()
    wanted |= {model for name in wanted for model in MEASUREMENTS[name].models} - saved
    return [name for name in MEASUREMENTS if name in wanted]


def _close_calls(plan: list[str], folder: Path) -> list[str]:
    """Both sides of each row that one turn cannot decide."""
    saved, close = results.load(folder), set()
    for row in ROWS:
        if (sides := {row.ours, row.theirs}) <= {*plan} & {*saved}:
            ratio = row.outcomes(saved)[0].ratio
            close |= sides if abs(ratio / row.target - 1) <= _CLOSE else set()
    return [name for name in plan if name in close]


def _take(bench: Bench, name: str) -> bool:
    print(f"{name:<20}", end="", file=sys.stderr, flush=True)
    measurement, started = MEASUREMENTS[name], time.perf_counter()
    try:
        if missing := set(measurement.models) - set(results.load(bench.results)):
            raise FailedError(f"It needs the model of {' and '.join(sorted(missing))}.")
        figures = measurement.take(bench)
    except (FailedError, OSError) as error:
        print(f"failed. {error}", file=sys.stderr)
        return False
    took = time.perf_counter() - started
    results.save(bench.results, name, figures, took)
    print(f"{took:6.0f} s", file=sys.stderr)
    return True


def main() -> None:
    parser = _parser()
    given = parser.parse_intermixed_args()
    folder = given.results.resolve() / ("smoke" if given.smoke else "")
    if given.list or given.table:
        print(_listing(folder) if given.list else tables.render(results.load(folder)))
        return
    if unknown := set(given.names) - {*_GROUPS, *MEASUREMENTS}:
        parser.error(f"Nothing is called {', '.join(sorted(unknown))}.\n{_listing(folder)}")
    if not (given.data and Path(given.data).is_dir()):
        parser.error(f"Name a folder, as in `make bench DATA=folder`, with {corpora.LAYOUT}.")
    folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(
        data=Path(given.data).resolve(),
        results=folder,
        peers=given.peers.resolve(),
        sample_ptb=given.sample_ptb,
        smoke=given.smoke,
    )
    if bench.smoke:
        corpora.write_cuts(bench.data, cuts := bench.fresh("cuts"))
        bench = replace(bench, data=cuts)
    plan = _plan(given.names, folder, given.resume)
    for name in plan:
        results.path(folder, name).unlink(missing_ok=True)  # a failure must not show old figures
    taken = [_take(bench, name) for name in plan]
    again = [] if bench.smoke else _close_calls(plan, folder)
    taken += [_take(bench, name) for name in again * (_TURNS - 1)]
    print(tables.render(results.load(folder)))
    sys.exit(not all(taken))


if __name__ == "__main__":
    main()
