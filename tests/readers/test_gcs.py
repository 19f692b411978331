"""gs:// through the real client, against a stand-in for the JSON API on loopback."""

import base64
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import fsspec
import pytest

from tests.readers.helpers import pairs, refusal, sources, texts
from textmill.text.readers import fingerprint

pytestmark = pytest.mark.xdist_group("gcs")


class Bucket(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        bucket, _, name = url.path.partition("/b/")[2].partition("/o")
        name = unquote(name.lstrip("/"))
        if bucket == "private":
            self.reply(403, {"error": {"code": 403, "message": "Access denied"}})
        elif "/o" not in url.path.partition("/b/")[2]:
            self.reply(200, {"kind": "storage#bucket", "name": bucket})
        elif not name:
            self.reply(200, self.listing(query.get("prefix", ""), query.get("delimiter")))
        elif name not in self.server.objects:
            self.reply(404, {"error": {"code": 404, "message": "Not found"}})
        elif query.get("alt") == "media":
            self.server.downloads += 1
            first, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")
            self.reply(206, self.server.objects[name][int(first) : int(last or 1 << 30) + 1])
        else:
            self.reply(200, self.about(name))

    def about(self, name):
        content = self.server.objects[name]
        md5 = base64.b64encode(hashlib.md5(content).digest()).decode()
        place = {"kind": "storage#object", "bucket": "corpus", "name": name}
        return place | {"size": str(len(content)), "md5Hash": md5}

    def listing(self, prefix, delimiter):
        below = [
            name.removeprefix(prefix) for name in self.server.objects if name.startswith(prefix)
        ]
        nested = [name for name in below if delimiter and delimiter in name]
        return {
            "kind": "storage#objects",
            "items": [self.about(prefix + name) for name in below if name not in nested],
            "prefixes": sorted({f"{prefix}{name.partition('/')[0]}/" for name in nested}),
        }

    def reply(self, status, body):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def store(monkeypatch):
    from gcsfs.core import GCSFileSystem

    server = ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    server.downloads = 0
    server.objects = {
        "reviews/": b"",
        "reviews/neg/a [1].txt": b"dull",
        "reviews/pos/b.txt": "fine café".encode(),
        "reviews/pos/.DS_Store": b"\0\1",
        "reviews/runs/textmill-workspace.json": b"{}",
        "reviews/runs/log.txt": b"a log",
        "table.csv": b"text,label\nhello,1\n",
    }
    endpoint = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", endpoint)
    monkeypatch.setitem(fsspec.config.conf, "gs", {"token": "anon", "endpoint_url": endpoint})
    assert "gs" in GCSFileSystem.protocol  # or the anonymous token would not apply
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_file_folder_and_glob(store):
    assert pairs("gs://corpus/table.csv") == [("hello", "1")]
    assert pairs("gs://corpus/reviews/") == [("dull", "neg"), ("fine café", "pos")]
    assert texts("gs://corpus/reviews/*/*.txt") == ["dull", "fine café"]
    assert texts("gs://corpus/reviews/neg/a [1].txt") == ["dull"]
    assert texts("gs://corpus") == ["dull", "fine café", "hello"]


def test_the_fingerprint_sees_an_edit_without_downloading(store):
    before = fingerprint(sources("gs://corpus/reviews"))
    assert fingerprint(sources("gs://corpus/reviews")) == before
    store.objects["reviews/neg/a [1].txt"] = b"drab"
    assert fingerprint(sources("gs://corpus/reviews")) != before
    assert store.downloads == 0


def test_missing_and_forbidden_paths(store):
    assert "no such file or folder" in refusal("gs://corpus/absent")
    assert "your access" in refusal("gs://private/a.txt")
