"""What holds for every format."""

import random
import subprocess
import sys

import pytest

from tests.corpus import samples
from tests.corpus.helpers import pairs, refusal, texts, write
from tests.corpus.samples import FORMATS
from textmill.schemas.errors import InputError

TEXTS = ["The ferry leaves at noon.", "Zoë paid £5 for the café’s pie!", "Is 3 more than 2?"]
# In the others, any bytes are somebody's text.
STRUCTURED = sorted(
    set(FORMATS) - {"lines.txt", "fasttext.txt", "whatsapp.txt", "page.html", "notes.md"}
)


@pytest.mark.parametrize("name", FORMATS)
def test_the_same_records_alone_compressed_and_in_an_archive(tmp_path, name):
    content = FORMATS[name](TEXTS)
    assert texts(write(tmp_path / name.upper(), content)) == TEXTS
    if not name.startswith("files."):
        archive = samples.gzipped(samples.tarred({f"a/{name}": content}))
        assert texts(write(tmp_path / "a.tgz", archive)) == TEXTS
    if not name.startswith(("files.", "lines.")):
        assert texts(write(tmp_path / f"{name}.gz", samples.gzipped(content))) == TEXTS


@pytest.mark.parametrize(
    "name", ["page.html", "letter.rtf", "film.srt", "talk.vtt", "sent.mbox", "letter.pdf"]
)
def test_a_format_is_known_without_its_name(tmp_path, name):
    assert texts(write(tmp_path / "download", FORMATS[name](TEXTS))) == TEXTS


@pytest.mark.parametrize(
    "name", ["page.html", "letter.docx", "book.epub", "letter.pdf", "film.srt"]
)
def test_in_a_class_folder_a_document_is_one_record(tmp_path, name):
    write(tmp_path / "kept" / name, FORMATS[name](TEXTS))
    write(tmp_path / "lost/a.txt", "other")
    assert pairs(tmp_path) == [("\n\n".join(TEXTS), "kept"), ("other", "lost")]
    assert "has no labels" in refusal(tmp_path / "kept" / name, task="classify")


@pytest.mark.parametrize("name", [*FORMATS, "one.eml"])
def test_noise_and_zeros_are_refused_by_name(tmp_path, name):
    for content in (random.Random(0).randbytes(3000), bytes(1500) + b"x"):
        assert refusal(write(tmp_path / name, content)).startswith(name)


@pytest.mark.parametrize("name", STRUCTURED)
def test_a_file_that_is_cut_off_is_refused_by_name(tmp_path, name):
    content = FORMATS[name](TEXTS)
    # Where these are cut inside their text, nothing shows it.
    marks = {"film.srt": b"-->", "talk.vtt": b"-->", "sent.mbox": b"Content-Type"}
    end = content.rindex(marks[name]) if name in marks else len(content.rstrip(b"\0")) * 2 // 3
    assert refusal(write(tmp_path / name, content[:end])).startswith(name)


@pytest.mark.parametrize("name", FORMATS)
def test_random_damage_never_crashes(tmp_path, name):
    chance, whole = random.Random(0), FORMATS[name](TEXTS)
    for _ in range(25):
        content = bytearray(whole)
        for _ in range(chance.randint(1, 4)):
            content[chance.randrange(len(content))] = chance.randrange(256)
        try:
            found = texts(write(tmp_path / name, bytes(content)))
        except InputError as error:
            assert str(error).startswith(name)
        else:
            assert len("".join(found).encode()) < 3 * len(whole)


def test_a_library_loads_only_when_its_format_is_met(tmp_path):
    libraries = ["cmarkgfm", "docx", "ftfy", "lxml", "pypdfium2", "quotequail"]
    libraries += ["python_calamine", "sentencex", "striprtf", "webvtt"]
    program = f"""
import sys
from tests.corpus.helpers import texts
texts({str(write(tmp_path / "a.txt", samples.lines(TEXTS)))!r})
print([name for name in {libraries} if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
