"""The HTTP routes: TensorFlow Serving's REST calls, and the playground."""

import zlib
from collections.abc import Collection, Sequence
from http import HTTPMethod
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect

from textmill.schemas.errors import InputError
from textmill.schemas.limits import REQUEST_BYTES
from textmill.schemas.signatures import GENERATE_DEFAULTS, MODEL_NAME
from textmill.serving.follower import Follower
from textmill.serving.pool import AbandonedError, PooledServable
from textmill.serving.rest import Servable, encode, status
from textmill.serving.scheduler import Scheduler
from textmill.serving.urls import Address, parse_path

_PLAYGROUND = Path(__file__).with_name("playground")
_GZIP = 16 + zlib.MAX_WBITS
_PAGES = {
    "/": ("index.html", "text/html"),
    "/editor.js": ("editor.js", "text/javascript"),
    "/playground.css": ("playground.css", "text/css"),
    "/playground.js": ("playground.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(
    follower: Follower, hosts: Collection[str] | None, origins: Sequence[str] = ()
) -> FastAPI:
    """`hosts` are the names that a request may call this server by. None allows any.

    Pages from `origins` may read its answers.
    """

    async def check_host(request: Request) -> None:
        # Or any web page could read a loopback server, by pointing a name of its own at it.
        if hosts is not None and request.url.hostname not in hosts:
            raise HTTPException(403, "This host name is not allowed. Add it with --allow-host.")

    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(openapi_url=None, redirect_slashes=False, dependencies=[Depends(check_host)])
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_private_network=True,
            expose_headers=["Model-Version"],
        )
    scheduler = Scheduler()

    def find(address: Address) -> PooledServable:
        servable, (name, version, _) = follower.current, address
        if name != MODEL_NAME or version not in (None, servable.version):
            wanted = f"Latest({name})" if version is None else f"Specific({name}, {version})"
            raise HTTPException(404, f"Servable not found for request: {wanted}")
        return servable

    def report_status(address: Address) -> Response:
        servable, (name, version, _) = follower.current, address
        known = {one for one in (servable.version, *follower.earlier) if version in (None, one)}
        if name != MODEL_NAME or not known:
            wanted = "any versions" if version is None else f"version {version}"
            raise HTTPException(404, f"Could not find {wanted} of model {name}")
        return _answer(encode(status(known, servable.version)), servable)

    async def dispatch(request: Request) -> Response:
        query = request.scope["query_string"].decode("latin-1")
        address = parse_path(request.method, request.scope["path"] + (query and f"?{query}"))
        if address.call == "status":
            return report_status(address)
        if address.call == "metadata":
            servable = find(address)
            return _answer(encode(servable.metadata()), servable)
        body, servable = await _read_body(request), find(address)
        call = servable.check(body)
        return _answer(await scheduler.predict(servable, call, request.receive), servable)

    async def page(request: Request) -> Response:
        name, kind = _PAGES[request.scope["route"].path]
        return Response((_PLAYGROUND / name).read_bytes(), headers=_HEADERS, media_type=kind)

    async def describe() -> Response:
        servable = follower.current
        card = servable.model.card
        about = {
            "version": servable.version,
            "task": card.task,
            "actions": card.task_spec.actions,
            "noun": card.task_spec.noun,
            "classes": card.training.classes,
            "parameters": card.training.parameters,
            "generate": GENERATE_DEFAULTS,
        }
        return _answer(encode(about), servable)

    for prefix in ("/v1", "/V1"):
        app.api_route(prefix + "/{rest:path}", methods=[*HTTPMethod])(dispatch)
    for path in _PAGES:
        app.get(path)(page)
    app.get("/playground.json")(describe)

    async def refuse(request: Request, error: Exception) -> Response:
        match error:
            case HTTPException():
                return _error(error.detail, error.status_code, error.headers)
            case InputError():
                return _error(str(error), 400)
            case AbandonedError():
                return _error("The client has gone.", 499)
        follower.notify(f"A request failed with {type(error).__name__}: {error}"[:300])
        return _error(f"textmill failed with {type(error).__name__}.", 500)

    for kind in (HTTPException, InputError, AbandonedError, Exception):
        app.add_exception_handler(kind, refuse)
    return app


async def _read_body(request: Request) -> bytes:
    """Whatever its Content-Type, since `curl -d` calls JSON a form."""
    too_large = HTTPException(413, f"A request's body may be {REQUEST_BYTES:,} bytes at most.")
    if int(request.headers.get("content-length", 0)) > REQUEST_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > REQUEST_BYTES:
                raise too_large
    except ClientDisconnect:
        raise InputError("The body was cut off.") from None
    if "gzip" not in request.headers.get("content-encoding", ""):
        return bytes(body)
    try:
        unpacked = zlib.decompressobj(_GZIP).decompress(body, REQUEST_BYTES + 1)
    except zlib.error:
        raise InputError("The body is not gzip, as its Content-Encoding says.") from None
    if len(unpacked) > REQUEST_BYTES:
        raise too_large
    return unpacked


def _answer(body: bytes, servable: Servable) -> Response:
    return _json(body, 200, {"Model-Version": str(servable.version)})


def _error(reason: str, code: int, headers: Any = None) -> Response:
    return _json(encode({"error": reason}), code, headers)


def _json(body: bytes, code: int, headers: Any) -> Response:
    return Response(body, code, _HEADERS | dict(headers or {}), "application/json")
