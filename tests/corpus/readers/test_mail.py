import tracemalloc
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus import samples
from tests.corpus.helpers import make_settings, pairs, refusal, skips, sources, texts, write
from tests.corpus.samples import mail
from textmill.corpus.inspection import inspect
from textmill.corpus.readers import unpacking
from textmill.corpus.readers.replies import own_words

START = "From ada@example.com Sat May  2 10:00:00 2026\n"
OWN = "Hi Ben,\n\nThe roof is mended."


@pytest.mark.parametrize(
    "rest",
    [
        "On Sat, 2 May 2026 at 10:00, Ben Reed <\nben@example.com> wrote:\n\n> Is it?\n>> Old",
        "W dniu 2.05.2026 o 10:00, Ben pisze:\n> Is it?",
        "-----Original Message-----\nFrom: Ben\nSent: Saturday\n\nIs it?",
        "From: Ben Reed\nSent: Saturday, May 2\nTo: Ada\nSubject: Roof\n\nIs it?",
        "Von: Ben Reed\nGesendet: Samstag\nAn: Ada\n\nIs it?",
        "---------- Forwarded message ---------\nFrom: Ben\nDate: May 2\n\nIs it?",
        "Begin forwarded message:\n\nFrom: Ben\nDate: May 2\n\nIs it?",
        "From: Ben\n\nSent: Saturday\n\nTo: Ada\n\nIs it?",
        "-- \nAda Quill, roofer",
        "Sent from my phone",
        "Kind regards,\n\nA. Quill\nQuill & Co.\n\nThis message is confidential.",
        "Ada Quill\nHead of Roofs\n555 0100",
    ],
)
def test_quotes_and_signatures_go(tmp_path, rest):
    assert texts(write(tmp_path / "a.eml", mail(f"{OWN}\n\n{rest}"))) == [OWN]


@pytest.mark.parametrize(
    "sign_off",
    [
        "Freundliche Grüße",
        "Bien cordialement,",
        "Atentamente,",
        "Saludos cordiales,",
        "Cordiali saluti,",
        "Atenciosamente,",
        "Met vriendelijke groet,",
        "Med vänliga hälsningar",
        "Z poważaniem,",
        "С уважением,",
    ],
)
def test_a_name_and_address_go_with_their_sign_off(sign_off):
    text = f"{OWN}\n\n{sign_off}\nMarco Rossi\nVia Garibaldi 14, Torino"
    assert own_words(text, "Support").strip() == OWN


@pytest.mark.parametrize(
    "text",
    [
        "Hi Ben,\n\nThanks!",
        "We need:\n- nails\n- tar\n\nThanks!\nThat is all for now.",
        "From what I hear, it is late.\nNote: bring a ladder.",
    ],
)
def test_own_words_stay(tmp_path, text):
    assert texts(write(tmp_path / "a.eml", mail(text))) == [text]


@given(st.lists(st.tuples(st.text("ab >:", max_size=9), st.text("cd", min_size=1)), max_size=5))
def test_answers_between_quotes_stay(exchanges):
    text = "On 2 May 2026, Ben wrote:\n> ?\n" + "".join(f"> {q}\n{a}\n" for q, a in exchanges)
    assert own_words(text, "Ada").split() == [answer for _, answer in exchanges]


def test_wrapped_and_flowed_lines_are_joined(tmp_path):
    text = "The slates came on Monday and we laid them before the rain began, so all is dry now."
    assert texts(write(tmp_path / "a.eml", mail(samples.wrapped([text])))) == [text]
    flowed = mail("A short \nline.\nAnother.", kind="text/plain; format=flowed")
    assert texts(write(tmp_path / "a.eml", flowed)) == ["A short line.\nAnother."]


def test_mime(tmp_path):
    message = EmailMessage()
    message["From"] = "Zoë Marsh <Zoe@example.com>"
    message.set_content("Привет, Бен", charset="koi8-r", cte="base64")
    message.add_alternative("<p>The same again</p>", subtype="html")
    message.add_attachment("An attached note")
    message.add_attachment(EmailMessage())
    path = write(tmp_path / "a.eml", message.as_bytes().replace(b"\n", b"\r\n"))
    found = inspect(sources(path), make_settings())
    assert (found.sample, found.authors) == (["Привет, Бен"], {"Zoë Marsh <zoe@example.com>": 1})
    assert "a.eml, line 1: is not mail, or is" in refusal(write(path, message.as_bytes()[:-60]))


def test_html_mail(tmp_path):
    page = """<div>It is <b>done</b>.</div><div class="gmail_signature">Ada, roofer</div>
    <div class="gmail_quote">On May 2, Ben wrote:<blockquote>Is it?</blockquote></div>"""
    assert texts(write(tmp_path / "a.eml", mail(page, kind="text/html"))) == ["It is done."]


def test_each_message_has_its_own_encoding(tmp_path):
    text = "Schöne Grüße aus München, wir müssen früh los"
    wrong = (START + mail(text, kind="text/plain; charset=us-ascii")).encode("cp1252")
    assert texts(write(tmp_path / "Sent", wrong + samples.mbox([text]))) == [text, text]


@given(
    bodies=st.lists(st.sampled_from(["One.", "Two.\n\nFrom here on.", "é\n" + START[:-1]])),
    chunk=st.integers(1, 200),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_chunk_borders_change_nothing(tmp_path_factory, bodies, chunk, end):
    bodies = ["First.", *bodies]
    content = "".join(START + mail(body.replace("\nFrom a", "\n>From a")) for body in bodies)
    path = write(tmp_path_factory.getbasetemp() / "a.mbox", content.replace("\n", end))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unpacking, "CHUNK_BYTES", chunk)
        assert texts(path) == bodies


def test_a_mailbox_is_read_in_level_memory(tmp_path):
    photo = f"--b\n\nLook.\n--b\nContent-Type: image/png\n\n{'A' * 200_000}\n--b--"
    path = write(
        tmp_path / "a.mbox", (START + mail(photo, kind="multipart/mixed; boundary=b")) * 150
    )
    tracemalloc.start()
    found = texts(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == ["Look."] * 150
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize("packed", [False, True])
def test_maildir(tmp_path, packed):
    files = {
        "Mail/cur/1777716000.M1.host:2,S": mail("Read"),
        "Mail/new/1777716001.M2.host": mail("Unread"),
        "Mail/tmp/1777716002.M3.host": mail("Half written"),
        "Mail/.Sent/cur/1777716003.M4.host:2,S": mail("Mine"),
        "Mail/.Sent/dovecot-uidlist": "3 V1 N2",
        "Mail/.Trash/cur/1777716004.M5.host:2,S": mail("Thrown away"),
        "Mail/.notmuch/index": "words",
        "Mail/subscriptions": "Sent",
    }
    for name, content in ({"a.zip": samples.zipped(files)} if packed else files).items():
        write(tmp_path / name, content)
    assert sorted(texts(tmp_path)) == ["Mine", "Read", "Unread"]


def test_maildir_folders_are_classes(tmp_path):
    write(tmp_path / "bills/cur/1777716000.M1.host", mail("Pay"))
    write(tmp_path / "friends/new/1777716000.M2.host", mail("Come"))
    assert pairs(tmp_path) == [("Pay", "bills"), ("Come", "friends")]
    assert pairs(tmp_path / "bills", tmp_path / "friends") == pairs(tmp_path)


@pytest.mark.parametrize("author", ["ada quill", "ADA@example.com", "Ada Quill <ada@example.com>"])
def test_chosen_authors(tmp_path, author):
    others = (START + mail("Theirs", "ben@example.com")) * 2
    write(tmp_path / "a.mbox", START + mail("Mine") + others)
    write(tmp_path / "b.txt", "Nobody's")
    assert texts(tmp_path, authors=author) == ["Mine"]
    assert skips(tmp_path, authors=author) == {"not by one of data.authors": 3}
    listed = inspect(sources(tmp_path), make_settings(authors=author)).authors
    assert list(listed.items()) == [("ben@example.com", 2), ("Ada Quill <ada@example.com>", 1)]


@pytest.mark.parametrize(
    "rest",
    [
        "De\xa0: Ben\nEnvoyé\xa0: samedi\nÀ\xa0: Ada\nObjet\xa0: Toit\n\nIs it?",
        "Da: Ben <ben@example.com>\nInviato: sabato 2 maggio 2026 10:00\nA: Ada\n\nIs it?",
        "_" * 32
        + "\n发件人: <ben@example.com>\n发送时间: 2026年5月2日 10:00\n收件人: Ada\n\nIs it?",
        "Ben wrote:\n> Is it?",
        "[cid:image001.png@01D9A2B3.4C5D6E70]\n[image: roof.png]",
        "Ada Quill\nHead of Roofs",
    ],
)
def test_what_mail_programs_add_goes(rest):
    assert own_words(f"{OWN}\n\n{rest}", "Quill, Ada").strip() == OWN


@pytest.mark.parametrize(
    "text",
    [
        "It is on.\n\nDate: 4 May\nSubject: slates\n\nPlease come.",
        "Hi,\n\nOn Monday the owner wrote:\nthat it leaks. I mended it.",
        "Hi Ben,\n\nGot it.\n\nThanks.\n\nAlso, the gutter is loose.",
        "Coming:\nBen\nAda\nCarol\n\nBring food.",
    ],
)
def test_what_only_looks_like_a_quote_or_signature_stays(text):
    earlier = "From: Ben\nSent: Saturday\nSubject: Roof\n\nIs it?"
    assert own_words(f"{text}\n\n{earlier}", "Ada Quill").strip() == text


def test_own_words_above_a_quote_and_in_a_link_stay():
    own = "I ran the plan{} in 2026 and\nit says:\n\n"
    text = own.format("<https://example.com/plan>") + "> no\nWhy?"
    assert own_words(text, "Ada") == own.format("") + "Why?"


def test_deleted_mail_and_spam_are_skipped(tmp_path):
    headers = ["X-Mozilla-Status: 0009", "X-Gmail-Labels: Unread,Spam", "X-Mozilla-Status: 0001"]
    box = "".join(f"{START}{one}\nFrom: a@example.com\n\n{n}\n\n" for n, one in enumerate(headers))
    assert texts(write(tmp_path / "a.mbox", box)) == ["2"]
    assert skips(tmp_path) == {"deleted mail or spam": 2}


def test_the_folders_of_apple_mail_and_thunderbird(tmp_path):
    message = f"From: ada@example.com\n\n{OWN}\n"
    write(tmp_path / "1.emlx", f"{len(message):<10}\n{message}<plist><dict/></plist>\n")
    write(tmp_path / "Sent.mbox/mbox", START + message)
    write(tmp_path / "Sent.mbox/table_of_contents", b"\0\r\xbb\xa0\0\0\0\1" * 20)
    write(tmp_path / "Inbox", START + message)
    write(tmp_path / "Inbox.msf", '// <!-- <mdb:mork:z v="1.4"/> -->\n')
    assert texts(tmp_path) == [OWN] * 3


@pytest.mark.parametrize(
    "trip", ["From: Leeds\nTo: York\nDate: 4 May 2026", "Date: 4 May\nFrom: Leeds\nTo: York"]
)
@pytest.mark.parametrize("earlier", ["", "From: ben@example.com\nTo: Ada\nDate: 2 May\n\nWhen?"])
def test_an_itinerary_stays(trip, earlier):
    text = f"My train:\n\n{trip}\n\nPlease meet me."
    assert own_words(f"{text}\n\n{earlier}", "Ada").strip() == text


@pytest.mark.parametrize(
    "rest",
    [
        "Best,\nAda\n\n{}",
        "Ada\n{}\n\nThis message is confidential.",
        "-- \nAda, roofer\n\n{}\nSent from my phone",
        "Regards,\nP.S. Rao\n\n{}",
        "{}\n\n-- \nAda",
    ],
)
@pytest.mark.parametrize("postscript", ["P.S. Bring nails.", "PS: Tar\ntoo\n\np.p.s. and tea"])
def test_a_postscript_stays(rest, postscript):
    text = own_words(f"{OWN}\n\n{rest.format(postscript)}", "Ada Quill")
    assert text.strip() == f"{OWN}\n\n{postscript}"


def test_automatic_mail_is_skipped(tmp_path):
    kinds = ["auto-replied", "Auto-Generated; by=desk", "no"]
    box = "".join(f"{START}Auto-Submitted: {kind}\n{mail(kind)}" for kind in kinds)
    assert texts(write(tmp_path / "a.mbox", box)) == ["no"]
    assert skips(tmp_path) == {"notice, attachment or forwarded message": 2}
