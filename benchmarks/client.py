"""`textmill serve` on loopback, with a client that adds little time of its own."""

import http.client
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tests.server import MODEL, serving

Predict = Callable[[str, list], list]


@contextmanager
def served(workspace: Path) -> Iterator[Predict]:
    """Gives `predict(signature, rows)`, which keeps one connection."""
    with tempfile.TemporaryDirectory() as folder, serving(workspace, Path(folder)) as server:
        address = server.client.base_url.netloc.decode()
        with closing(http.client.HTTPConnection(address, timeout=120)) as connection:

            def predict(signature: str, rows: list) -> list:
                body = json.dumps({"signature_name": signature, "instances": rows})
                connection.request("POST", f"{MODEL}:predict", body.encode())
                answer = json.load(connection.getresponse())
                if "error" in answer:
                    raise RuntimeError(answer["error"])
                return answer["predictions"]

            yield predict
