"""Starts Beam workers for a Flink task manager, on a machine that has textmill as a package.

Run `python -m textmill.pipeline.worker_pool PORT` beside each task manager.
"""

import signal
import sys

from textmill.workarounds.beam_worker_pool import WorkerPool
from textmill.workarounds.gpu_memory import hide_gpus


def main(port: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    hide_gpus()
    address, server = WorkerPool.start(use_process=True, port=int(port), host="localhost")
    print(address, flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main(*sys.argv[1:])
