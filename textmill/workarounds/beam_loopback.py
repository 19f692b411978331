"""Beam serves its workers on every interface, with no password and no option to change it."""

from contextlib import AbstractContextManager
from typing import Any
from unittest import mock

import grpc


def loopback_only() -> AbstractContextManager:
    create = grpc.server

    def server(*arguments: Any, **options: Any) -> grpc.Server:
        made = create(*arguments, **options)
        listen = made.add_insecure_port
        made.add_insecure_port = lambda address: listen(address.replace("[::]", "localhost"))
        return made

    return mock.patch.object(grpc, "server", server)
