"""A stand-in for Cloud Storage's JSON API, on loopback.

`server.objects` holds each object's content by name. `server.history` holds a copy of it after
each change, which is every state that a reader could see or a killed writer could leave.
`server.requests` lists what was asked, and `server.fault` can make one of those requests fail.
"""

import base64
import hashlib
import json
import socket
import struct
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import unquote, urlencode

from tests.loopback import Handler, listening

_LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


RESET, ANSWER_LOST = "reset", "answer lost"


@dataclass
class Fault:
    """Fails the request at this place in `server.requests`, and its repeats, `times` in all.

    `how` is a status, RESET before the request is carried out, or ANSWER_LOST after it.
    """

    place: int
    how: int | str
    times: int = 1

    def strikes(self, requests):
        if self.times and len(requests) > self.place and requests[-1] == requests[self.place]:
            self.times -= 1
            return self.how
        return None


def serving():
    from gcsfs.core import GCSFileSystem

    assert "gs" in GCSFileSystem.protocol  # or the anonymous token would not apply
    state = {"objects": {}, "written": {}, "history": [], "uploads": {}, "downloads": 0}
    return listening(_Bucket, lock=threading.Lock(), requests=[], fault=None, **state)


class _Bucket(Handler):
    failing = None

    def parse_request(self):
        if not super().parse_request():
            return False
        with self.server.lock:
            self.server.requests.append(f"{self.command} {unquote(self.path)}")
            self.failing = self.server.fault and self.server.fault.strikes(self.server.requests)
        if self.failing in (None, ANSWER_LOST):
            return True
        self.body()
        self.refuse(self.failing, "Injected\nfault")
        return False

    def reply(self, *args, **headers):
        if self.failing in (RESET, ANSWER_LOST):
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        else:
            super().reply(*args, **headers)

    @property
    def name(self):
        return unquote(self.route.partition("/o/")[2].partition("/rewriteTo/")[0])

    def do_GET(self):
        if "/b/private" in self.route:
            self.refuse(403, "Access denied")
        elif "/b/absent" in self.route:
            self.refuse(404, "The specified bucket does not exist.")
        elif "/o" not in self.route.partition("/b/")[2]:
            self.reply(200, {"kind": "storage#bucket", "name": "corpus"})
        elif not self.name:
            self.reply(200, self.listing(self.query.get("prefix", ""), self.query.get("delimiter")))
        elif self.name not in self.server.objects:
            self.refuse(404, "Not found")
        elif self.query.get("alt") == "media":
            self.server.downloads += 1
            first, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")
            self.reply(206, self.server.objects[self.name][int(first) : int(last or 1 << 30) + 1])
        else:
            self.reply(200, self.about(self.name))

    def do_POST(self):
        body, kind = self.body(), self.query.get("uploadType")
        if "/rewriteTo/" in self.route:
            self.write(unquote(self.route.rpartition("/o/")[2]), self.server.objects[self.name])
        elif kind == "multipart":
            boundary = b"\n" + body.partition(b"\n")[0]
            about, content = (part.partition(b"\n\n")[2] for part in body.split(boundary)[:2])
            self.write(json.loads(about)["name"], content)
        elif "upload_id" in self.query:
            name = self.query["upload_id"]
            if name not in self.server.uploads:  # a finished upload repeats its answer
                return self.reply(200, self.about(name))
            first = self.headers["Content-Range"].removeprefix("bytes ").partition("-")[0]
            held = len(self.server.uploads[name]) - int(first) if first.isdigit() else 0
            self.server.uploads[name] += body[held:]  # bytes that are sent again are ignored
            if self.headers["Content-Range"].endswith("/*"):
                self.reply(308, Range=f"bytes=0-{len(self.server.uploads[name]) - 1}")
            else:
                self.write(name, self.server.uploads.pop(name))
        elif kind == "resumable":
            name = json.loads(body)["name"]
            self.server.uploads[name] = b""
            session = urlencode(self.query | {"upload_id": name})
            self.reply(200, Location=f"{self.server.url}{self.route}?{session}")
        else:
            self.refuse(400, "Only objects may be written")
        return None

    def do_DELETE(self):
        with self.server.lock:
            if self.name not in self.server.objects:
                return self.refuse(404, "No such object")
            if not self.meets_condition(self.name):
                return self.refuse(412, "Precondition failed")
            del self.server.objects[self.name]
            self.server.history.append(dict(self.server.objects))
        return self.reply(204)

    def meets_condition(self, name):
        generation = self.about(name)["generation"] if name in self.server.objects else "0"
        return self.query.get("ifGenerationMatch", generation) == generation

    def write(self, name, content):
        with self.server.lock:
            if not self.meets_condition(name):
                return self.refuse(412, "Precondition failed")
            self.server.objects[name], self.server.written[name] = content, datetime.now(UTC)
            self.server.history.append(dict(self.server.objects))
            about = self.about(name)
        return self.reply(200, {"done": True} if "/rewriteTo/" in self.route else about)

    def about(self, name):
        content, written = self.server.objects[name], self.server.written.get(name, _LONG_AGO)
        return {
            "kind": "storage#object",
            "bucket": "corpus",
            "name": name,
            "size": str(len(content)),
            "md5Hash": base64.b64encode(hashlib.md5(content).digest()).decode(),
            "generation": f"{written.timestamp() * 1e6:.0f}",
            "updated": f"{written:%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z",
        }

    def listing(self, prefix, delimiter):
        with self.server.lock:
            names = sorted(name for name in self.server.objects if name.startswith(prefix))
            below = [name.removeprefix(prefix) for name in names]
            nested = [name for name in below if delimiter and delimiter in name]
            return {
                "kind": "storage#objects",
                "items": [self.about(prefix + name) for name in below if name not in nested],
                "prefixes": sorted({f"{prefix}{name.partition('/')[0]}/" for name in nested}),
            }
