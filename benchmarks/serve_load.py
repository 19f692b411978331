"""Loads `textmill serve` on loopback while a version is pushed and then rolled back.

    python -m benchmarks.serve_load WORKSPACE TEXTS.txt [--seconds 60] [--clients 4]

It serves a copy of the workspace's model. Each client keeps one connection, and sends its next
request when the last is answered: one row, the opening of a line of TEXTS.
"""

import argparse
import http.client
import json
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tests.command import textmill
from tests.server import MODEL, push_copy, serving


class Reply(NamedTuple):
    seconds: float
    version: str | None
    """None if the request failed."""


def request_bodies(texts: Path) -> list[bytes]:
    chance = random.Random(0)
    lines = [line for line in texts.read_text(encoding="utf-8").splitlines() if line.strip()]
    openings = (line[: chance.randint(1, len(line))] for line in chance.choices(lines, k=2_000))
    return [json.dumps({"instances": [opening]}).encode() for opening in openings]


def keep_asking(address: str, bodies: list[bytes], deadline: float, seed: int) -> list[Reply]:
    connection, chance = http.client.HTTPConnection(address, timeout=30), random.Random(seed)
    replies = []
    while (start := time.perf_counter()) < deadline:
        try:
            connection.request("POST", f"{MODEL}:predict", chance.choice(bodies))
            response = connection.getresponse()
            answered = "predictions" in json.loads(response.read()) and response.status == 200
            version = response.headers["Model-Version"] if answered else None
        except (OSError, ValueError, http.client.HTTPException):
            connection.close()
            version = None
        replies.append(Reply(time.perf_counter() - start, version))
    return replies


def measure(workspace: Path, bodies: list[bytes], seconds: float, clients: int) -> dict:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(workspace, Path(folder)) as server,
        ThreadPoolExecutor(clients) as pool,
    ):
        address, deadline = server.client.base_url.netloc.decode(), time.perf_counter() + seconds
        running = [pool.submit(keep_asking, address, bodies, deadline, n) for n in range(clients)]
        time.sleep(seconds / 3)
        push_copy(workspace, server.workspace)
        time.sleep(seconds / 3)
        textmill("rollback", "--workspace", server.workspace)
        each = [client.result() for client in running]
    replies = [reply for own in each for reply in own]
    milliseconds = [1000 * reply.seconds for reply in replies]
    percentiles = statistics.quantiles(milliseconds, n=100)
    return {
        "requests": len(replies),
        "failed": sum(reply.version is None for reply in replies),
        "versions": [version for version, _ in groupby(reply.version for reply in each[0])],
        "per_second": round(len(replies) / seconds),
        "p50_ms": round(percentiles[49], 1),
        "p99_ms": round(percentiles[98], 1),
        "max_ms": round(max(milliseconds)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace", type=Path)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=4)
    given = parser.parse_args()
    found = measure(given.workspace, request_bodies(given.texts), given.seconds, given.clients)
    print(json.dumps(found))
    sys.exit(found["failed"] > 0 or found["versions"] != ["1", "2", "1"])


if __name__ == "__main__":
    main()
