"""`serve`."""

import gc
import ipaddress
import os
import re
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from typer import Option

from textmill.cli import options
from textmill.cli.output import messages, quietly, show, show_json, tell
from textmill.schemas.errors import InputError
from textmill.workarounds.slow_imports import import_tensorflow
from textmill.workspace.formats import read_card
from textmill.workspace.layout import Workspace
from textmill.workspace.versions import Versions

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_SECONDS_TO_FINISH = 10


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8501,
    host: Annotated[
        str, Option(help="The address to listen on. 0.0.0.0 is open to the network.")
    ] = "127.0.0.1",
    allowed: Annotated[
        list[str] | None,
        Option("--allow-host", help="A host name that clients use, as behind a proxy. Repeatable."),
    ] = None,
    origins: Annotated[
        list[str] | None,
        Option("--allow-origin", help="A site whose pages may call the server. Repeatable."),
    ] = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Answer TensorFlow Serving's REST calls, with a playground page at /."""
    versions, origins = Versions(Workspace(workspace)), [*map(_origin, origins or [])]
    read_card(versions.served_path())
    with _listen(host, port) as listener, _messages_only():
        import_tensorflow()
        import uvicorn

        from textmill.serving.follower import Follower
        from textmill.serving.scheduler import reserve_threads
        from textmill.serving.server import create_app

        reserve_threads()
        gc.freeze()  # or each collection stalls requests to scan TensorFlow's own objects
        follower = Follower(versions, tell)
        address, port = listener.getsockname()[:2]
        private = ipaddress.ip_address(address).is_loopback
        names = {name.lower() for name in (*_LOOPBACK_NAMES, host, address, *(allowed or []))}
        config = uvicorn.Config(
            create_app(follower, names if private or allowed else None, origins),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        if not private:
            tell(
                "Anyone who can reach this address can use the model: there is no login.", "yellow"
            )
        if as_json:
            show_json({"url": url, "version": follower.current.version})
        else:
            show(f"Serving version {follower.current.version} at {url}", "bold")
            tell("Open it in a browser for the playground. Ctrl-C stops the server.")
        sys.stdout.flush()
        with follower.following(), suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _origin(given: str) -> str:
    """As a browser sends it."""
    origin = given.lower().removesuffix("/")
    if origin != "*" and not re.fullmatch(r"[a-z][a-z0-9+.-]*://[^/?#*\s]+", origin):
        raise InputError(
            f"--allow-origin {given}: write it like https://example.com, with no path."
        )
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)


def _listen(host: str, port: int) -> socket.socket:
    """Before the model loads, so that a port in use is reported at once."""
    if not host.strip():  # to a socket, that means every address
        raise InputError("--host is empty. Give an address, such as 127.0.0.1.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    # Or the body of each answer would wait 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _messages_only() -> Iterator[None]:
    """TensorFlow makes noise at every load, so it stays silenced while `tell` gets through."""
    with os.fdopen(os.dup(2), "w", errors="backslashreplace") as terminal, quietly():
        messages.file = terminal
        try:
            yield
        finally:
            messages.file = None  # type: ignore[assignment]
