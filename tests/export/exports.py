"""Real exports of small models, and the texts that they are tried on."""

import random
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.text.secret_cases import LOOK_ALIKES, SECRETS

_SPACED_OUT = """
the The café cafe\u0301 don't don’t İstanbul STRASSE Straße ΟΔΟΣ Яя e-mail 4.6.1 1,000 a_b
שָׁלוֹם צה"ל مرحبا می\u200cخواهم नमस्ते สวัสดี 中文 カタカナ 한국어 l·l ｆｕｌｌ 𝒜𝒷 𠀋
😀 👍🏽 👩\u200d👩\u200d👧 🇫🇷 🇫 ❤\ufe0f 1\ufe0f\u20e3 \u0301 \u200b \u00ad \ufeff \u200c
"""
_PIECES = [
    *_SPACED_OUT.split(),
    *".,;:!?()\"'“”$%。、\n\t\u00a0\u3000\x00\x04\x85",
    "\r\n",
    *" " * 40,
]
_LINES = [line.replace("«", "").replace("»", "") for line in SECRETS + LOOK_ALIKES]


def mixed_texts(count, words=()):
    """Many scripts, with emoji, combining marks and odd spaces. A fifth hold a secret."""
    chance = random.Random(0)
    for _ in range(count):
        pieces = chance.choices([*_PIECES, *words], k=chance.randrange(12))
        if chance.random() < 0.2:
            pieces.insert(chance.randrange(len(pieces) + 1), chance.choice(_LINES))
        yield "".join(pieces)


def write(files, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def npm_install(folder):
    command = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def static_server(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
