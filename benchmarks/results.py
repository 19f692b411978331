"""Saved measurements: a file each, with a line for each turn and what it was taken on."""

import json
import os
import platform
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import psutil

from benchmarks.bench import ROOT, Figures, Saved

_CPU_INFO = Path("/proc/cpuinfo")


def hardware() -> str:
    info = _CPU_INFO.read_text() if _CPU_INFO.exists() else ""
    named = re.search(r"model name\s*: (.+)", info)
    cores = len(os.sched_getaffinity(0)) if info else os.cpu_count()
    bfloat16 = ", bfloat16" if re.search(r"\b(avx512|amx)_bf16\b", info) else ""
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{cores} cores of {named[1] if named else platform.machine()}{bfloat16}, {memory:.0f} GB"
    )


def commit() -> str:
    command = ["git", "describe", "--always", "--dirty"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()


def path(folder: Path, name: str) -> Path:
    return folder / f"{name}.jsonl"


def save(folder: Path, name: str, figures: Figures, took: float) -> None:
    context = {
        "commit": commit(),
        "hardware": hardware(),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "took": round(took, 1),
    }
    with path(folder, name).open("a", encoding="utf-8") as file:
        print(json.dumps(figures | context), file=file)


def load(folder: Path) -> Saved:
    files = folder.glob("*.jsonl")
    return {file.stem: [*map(json.loads, file.read_bytes().splitlines())] for file in files}
