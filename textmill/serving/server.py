"""The HTTP routes: TensorFlow Serving's REST calls, and the playground."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect

from textmill.schemas.errors import InputError, TooLargeError
from textmill.schemas.limits import REQUEST_BYTES
from textmill.schemas.signatures import GENERATE_DEFAULTS, MODEL_NAME
from textmill.serving.follower import Follower
from textmill.serving.pool import AbandonedError, PooledServable
from textmill.serving.rest import Servable, encode
from textmill.serving.scheduler import Scheduler

_PLAYGROUND = Path(__file__).with_name("playground")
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

    def find(request: Request) -> PooledServable:
        servable = follower.current
        name, version = request.path_params["name"], request.path_params.get("version")
        if name != MODEL_NAME or version not in (None, str(servable.version)):
            wanted = f"Specific({name}, {version})" if version else f"Latest({name})"
            raise HTTPException(404, f"Servable not found for request: {wanted}")
        return servable

    async def predict(request: Request) -> Response:
        body, servable = await _read_body(request), find(request)
        call = servable.check(body)
        return _answer(await scheduler.predict(servable, call, request.receive), servable)

    async def metadata(request: Request) -> Response:
        servable = find(request)
        return _answer(encode(servable.metadata()), servable)

    async def status(request: Request) -> Response:
        servable = find(request)
        return _answer(encode(servable.status()), servable)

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

    for model in ("/v1/models/{name}", "/v1/models/{name}/versions/{version}"):
        app.post(f"{model}:predict")(predict)
        app.get(f"{model}/metadata")(metadata)
        app.get(model)(status)
    for path in _PAGES:
        app.get(path)(page)
    app.get("/playground.json")(describe)

    async def refuse(request: Request, error: Exception) -> Response:
        match error:
            case HTTPException():
                return _error(error.detail, error.status_code, error.headers)
            case InputError():
                return _error(str(error), 413 if isinstance(error, TooLargeError) else 400)
            case AbandonedError():
                return _error("The client has gone.", 499)
        follower.notify(f"A request failed with {type(error).__name__}: {error}"[:300])
        return _error(f"textmill failed with {type(error).__name__}.", 500)

    for kind in (HTTPException, InputError, AbandonedError, Exception):
        app.add_exception_handler(kind, refuse)
    return app


async def _read_body(request: Request) -> bytes:
    """Whatever its Content-Type, since `curl -d` calls JSON a form."""
    too_large = TooLargeError(f"A request's body may be {REQUEST_BYTES:,} bytes at most.")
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
    return bytes(body)


def _answer(body: bytes, servable: Servable) -> Response:
    return _json(body, 200, {"Model-Version": str(servable.version)})


def _error(reason: str, status: int, headers: Any = None) -> Response:
    return _json(encode({"error": reason}), status, headers)


def _json(body: bytes, status: int, headers: Any) -> Response:
    return Response(body, status, _HEADERS | dict(headers or {}), "application/json")
