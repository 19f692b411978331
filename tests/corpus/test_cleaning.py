import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.helpers import refusal, texts, write
from textmill.corpus.cleaning import clean

GERMAN = "Über den Fluss führt eine schöne Brücke, und wir müssen früh hinüber."
CZECH = "Šťastný řidič čekal u nádraží, až přijede žlutý vlak, a pak šel domů."
RUSSIAN = "Мой брат живёт в большом городе и каждый день ходит на работу пешком."
JAPANESE = "今日は朝から雨が降っているので、家で本を読みます。"


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        (GERMAN, "cp850"),
        (GERMAN, "mac-roman"),
        (CZECH, "iso-8859-2"),
        (CZECH, "cp1250"),
        (RUSSIAN, "cp866"),
        (RUSSIAN, "koi8-r"),
        (JAPANESE, "iso-2022-jp"),
    ],
)
def test_code_pages(tmp_path, line, encoding):
    assert texts(write(tmp_path / "a.txt", f"{line}\n".encode(encoding) * 3)) == [line] * 3


@pytest.mark.parametrize("line", [GERMAN, CZECH, RUSSIAN, JAPANESE])
def test_a_stray_byte_is_refused_at_its_line(tmp_path, line):
    content = f"{line}\n".encode() * 30 + b"only \xa35\n" + line.encode()
    assert "a.txt, line 31: is not valid utf-8" in refusal(write(tmp_path / "a.txt", content))


@pytest.mark.parametrize("page", ["latin-1", "cp1250", "cp1251", "mac-roman", "cp437"])
def test_text_that_came_garbled_is_repaired(page):
    line = "It’s the café’s crème brûlée – déjà vu"
    assert clean(line.encode().decode(page)) == line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("itâ€™s", "it’s"),
        ("it\x92s", "it’s"),
        (RUSSIAN.encode().decode("latin-1"), RUSSIAN),
        ("\x1b[1;31mfail\x1b[0m\x1b[?25h \x1b]8;;file:a\x07here\x1b]8;;\x1b\\", "fail here"),
        ("\u200fhy\xadphen\u200b \u2066x\u2069\ufeff", "hyphen x"),
        ("e\xad\u0301", "é"),
        ("one<br />two<br>\nthree", "one\ntwo\nthree"),
        ("<div>Fish &amp; <b>chips</b></div><p>now</p>", "Fish & chips\nnow"),
        ('See <a href="/x">this</a>', "See this"),
    ],
)
def test_what_the_author_never_saw_goes(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "NÃO, disse a IRMÃ de João: « l’été »",
        "می\u200cخواهم 👩\u200d🔬",
        "ไป\u200bกิน",
        "<unk> said a < b and c > d",
        "Why is <b>this</b> not bold?",
        "AT&T &amp; co",
    ],
)
def test_what_the_author_typed_stays(text):
    assert clean(text) == text


@given(st.lists(st.sampled_from(["", "\xad", "\u200b", "\u200e", "\x1b[0m", "\u2060"]), min_size=9))
def test_marks_anywhere_change_nothing(marks):
    assert (
        clean("".join(mark + c for mark, c in zip(marks, "Zoë ждёт", strict=False))) == "Zoë ждёт"
    )


def test_a_log_full_of_colour_is_text(tmp_path):
    assert texts(write(tmp_path / "a.log", "\x1b[33mwarn\x1b[0m low\n" * 5)) == ["warn low"] * 5


def test_a_no_break_space_is_a_space():
    assert clean("déjà\xa0vu") == "déjà vu"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Fish &amp; chips aren&#39;t here", "Fish & chips aren't here"),
        ("a &lt;p&gt;b&lt;/p&gt;<br>&amp;lt;", "a <p>b</p>\n&lt;"),
        ("Hi<div>there</div>", "Hi\nthere"),
        ("Hi,<ul><li><b>one</b></li></ul>", "Hi,\none"),
        ("Why is <div>this</div> not centred?", None),
        ("See /a?b=1&copy=2; thanks", None),
    ],
)
def test_cells_from_a_help_desk(tmp_path, cell, expected):
    assert texts(write(tmp_path / "a.csv", f'id,text\n1,"{cell}"\n')) == [expected or cell]
