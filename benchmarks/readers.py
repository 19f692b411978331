"""Times each reader on a small and a large file, and reads a 500 MB mailbox.

python -m benchmarks.readers [FILE_NAME...]

Each file is read by a new process, so the figures include loading its library.
"""

import base64
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import finish
from textmill.corpus.discovery import find_sources
from textmill.corpus.inspection import inspect
from textmill.schemas.settings import Settings

RECORDS = {"small": 100, "large": 100_000}
MAILBOX_MEGABYTES = (50, 500)


def _read(path: str) -> None:
    started = time.process_time()
    found = inspect(find_sources([path], Settings()), Settings())
    seconds = time.process_time() - started
    # Unlike getrusage's figure, this one doesn't start from the parent's.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    finish(records=found.records, seconds=seconds, megabytes=int(peak) * 1024 / 1e6)


def _measure(path: Path, records: int) -> None:
    command = [sys.executable, "-m", "benchmarks.readers", "--read", str(path)]
    figures = json.loads(subprocess.check_output(command))
    if figures["records"] != records:
        sys.exit(f"{path.name}: {figures['records']:,} records were read, not {records:,}.")
    sizes = f"{records:,} | {path.stat().st_size / 1e6:.2f}"
    costs = f"{figures['seconds']:.2f} | {figures['megabytes']:.0f}"
    print(f"| {path.name} | {sizes} | {costs} |", flush=True)
    path.unlink()


def _sentences(count: int) -> list[str]:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 8))) for _ in range(5000)]
    texts = (" ".join(chance.choices(words, k=chance.randint(4, 16))) for _ in range(count))
    return [f"{text.capitalize()}." for text in texts]


def _write_mailbox(path: Path, megabytes: int) -> int:
    """Replies of twenty lines. Every tenth has a 100 kB attachment."""
    from tests.corpus import samples

    texts, count = _sentences(1000), 0
    attachment = base64.encodebytes(random.Random(0).randbytes(100_000)).decode()
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            text = "\n".join(texts[count % 980 :][:20])
            parts = f"--b\n\n{text}\n--b\nContent-Type: image/png\n\n{attachment}--b--"
            start = "From ada@example.com Sat May  2 10:00:00 2026\n"
            with_file = start + samples.mail(parts, kind="multipart/mixed; boundary=b")
            file.write(samples.mbox([text]) if count % 10 else with_file.encode())
            count += 1
    return count


def main(names: list[str]) -> None:
    from tests.corpus import samples

    print(
        "| File | Records | MB | CPU seconds | Peak memory, MB |\n| --- | --- | --- | --- | --- |"
    )
    with tempfile.TemporaryDirectory() as folder:
        for count in RECORDS.values():
            texts = _sentences(count)
            paragraphs = [" ".join(texts[n : n + 5]) for n in range(0, count, 5)]
            files = {name: (write, texts) for name, write in samples.FORMATS.items()}
            files["wrapped.txt"] = lambda some: samples.wrapped(some).encode(), paragraphs
            for name, (write, records) in files.items():
                if name in names or not names:
                    Path(folder, name).write_bytes(write(records))
                    _measure(Path(folder, name), len(records))
        for megabytes in MAILBOX_MEGABYTES if "archive.mbox" in names or not names else []:
            mailbox = Path(folder, "archive.mbox")
            _measure(mailbox, _write_mailbox(mailbox, megabytes))


if __name__ == "__main__":
    _read(sys.argv[2]) if sys.argv[1:2] == ["--read"] else main(sys.argv[1:])
