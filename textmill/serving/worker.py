"""A process that loads one version, and makes the server's long predictions one at a time."""

import os
import sys
import tempfile
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

from textmill.schemas.errors import TextmillError
from textmill.workarounds.slow_imports import collect_seldom, import_tensorflow

if TYPE_CHECKING:
    from textmill.serving.rest import Servable


def _load(files: dict[Path, bytes]) -> "Servable":
    collect_seldom()
    import_tensorflow()
    from textmill.serving.rest import Servable

    with tempfile.TemporaryDirectory(prefix="textmill-") as scratch:
        for name, content in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        [version] = Path(scratch).iterdir()
        return Servable(version)


def _end_with_server() -> None:
    os.read(0, 1)  # returns when the server's end of the pipe closes, however the server died
    os._exit(0)


def main(descriptor: str) -> None:
    server = Connection(int(descriptor))
    try:
        servable = _load(server.recv())
        threading.Thread(target=_end_with_server, daemon=True).start()
        server.send(b"")
        while True:
            server.send(servable.predict(server.recv()))
    except TextmillError as error:
        server.send(error)
    except Exception as error:  # a library's own may not survive pickling
        server.send(TextmillError(f"{type(error).__name__}: {error}"))


if __name__ == "__main__":
    main(*sys.argv[1:])
