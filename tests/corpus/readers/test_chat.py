import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus import samples
from tests.corpus.helpers import texts, write

STAMPS = [
    "5/2/26, 9:05\u202fPM - ",
    "02.05.26, 21:05 - ",
    "2026-05-02 21:05 - ",
    "02/05/2026 à 21:05 - ",
    "2/5/26 9:05 p. m. - ",
    "2026. 5. 2. 오후 9:05 - ",
    "[02/05/2026, 21:05:59] ",
    "[5/2/26, 9:05:59 PM] ",
    "[21:05, 02/05/2026] ",
]


@given(
    stamp=st.sampled_from(STAMPS),
    said=st.lists(st.from_regex(r"[aé]([a1 :/\n-]{0,12}b)?", fullmatch=True), min_size=1),
)
def test_whatsapp_messages_are_read_back(tmp_path_factory, stamp, said):
    chat = "".join(f"{stamp}Ada Q: {text}\n{stamp}+1 555 0100: ok\n" for text in said)
    path = write(tmp_path_factory.getbasetemp() / "chat.txt", chat)
    assert texts(path, authors="Ada Q") == said


def test_whatsapp_notices_and_attachments(tmp_path):
    android = [
        'Ada changed the subject to "Plans: May"',
        "Ada: <Medien ausgeschlossen>",
        "Ada: IMG-20260502-WA0001.jpg (file attached)\nOur roof",
        "Ada: This message was deleted",
        "Ada: Soon <This message was edited>",
        "Ada: Open notes.txt (the new one)",
    ]
    write(tmp_path / "a/chat.txt", samples.lines(STAMPS[0] + line for line in android))
    write(tmp_path / "a/DOC-20260502-WA0002.txt", "Attached")
    assert texts(tmp_path / "a") == ["Our roof", "Soon", "Open notes.txt (the new one)"]
    iphone = [
        "Roofers: \u200eMessages and calls are end-to-end encrypted.",
        "Ada: \u200eimage omitted",
        "Ada: plan.pdf • 2 pages \u200e<attached: 00000002-plan.pdf>",
        "Ada: Soon \u200e<This message was edited>",
    ]
    chat = samples.lines("\u200e" + STAMPS[6] + line for line in iphone)
    export = samples.zipped({"_chat.txt": chat, "00000002-plan.pdf": samples.pdf(["Attached"])})
    assert texts(write(tmp_path / "b.zip", export)) == ["Soon"]


def test_android_notices_in_other_languages(tmp_path):
    notices = [
        "Diese Nachricht wurde gelöscht.",
        "Verpasster Sprachanruf",
        "Vous avez supprimé ce message",
        "Se eliminó este mensaje",
        "Mensagem apagada",
        "Standort: https://maps.google.com/?q=52.52,-13.40",
        "Ben Reed.vcf (Datei angehängt)",
        "live location shared",
    ]
    typed = ["Bald <Diese Nachricht wurde bearbeitet.>", "location shared with you was wrong"]
    chat = samples.lines(f"{STAMPS[1]}Ada: {line}" for line in notices + typed)
    assert texts(write(tmp_path / "chat.txt", chat)) == ["Bald", typed[1]]


@pytest.mark.parametrize(
    "line",
    [
        "02/05/2026, 21:05 - Walked to the mill",
        "2026-05-02 21:05:59 - INFO: started",
        "[2026-05-02 21:05:59] app.ERROR: disk full",
    ],
)
def test_a_diary_or_log_is_no_chat(tmp_path, line):
    assert texts(write(tmp_path / "a.txt", f"{line}\n" * 3)) == [line] * 3


def test_a_telegram_account(tmp_path):
    quoting = [{"type": "blockquote", "text": "Theirs"}, "See ", {"type": "italic", "text": "this"}]
    messages = [
        {"type": "service", "actor": "Ada", "text": ""},
        {"type": "message", "from": "Ada", "from_id": "user1", "text": quoting},
        {"type": "message", "from": "Ada", "forwarded_from": "News", "text": "Theirs"},
        {"type": "message", "from": None, "from_id": "user2", "text": "Seen"},
    ]
    export = {"about": "Your Telegram data", "chats": {"list": [{"messages": messages}] * 2}}
    write(tmp_path / "result.json", json.dumps(export))
    write(tmp_path / "chats/chat_01/files/notes.txt", "Attached")
    assert texts(tmp_path) == ["See this", "Seen"] * 2
    assert texts(tmp_path, authors="user2") == ["Seen"] * 2


def test_telegram_html(tmp_path):
    def message(inside, joined=""):
        date = '<div class="pull_right date details">21:05</div>'
        body = f'<div class="body">{date}{inside}</div>'
        return f'<div class="message default clearfix{joined}">{body}</div>'

    page = (
        '<html><div class="history"><div class="message service">2 May</div>'
        + message('<div class="from_name">Ada</div><div class="text">One<br>two</div>')
        + message('<div class="forwarded body"><div class="text">Theirs</div></div>', " joined")
        + message('<div class="text"><strong>Three</strong></div>', " joined")
        + message('<div class="from_name">Ben</div><div class="text">Four</div>')
    )
    write(tmp_path / "messages.html", page)
    write(tmp_path / "css/style.css", "body { margin: 0 }")
    assert texts(tmp_path) == ["One\ntwo", "Three", "Four"]
    assert texts(tmp_path, authors="Ada") == ["One\ntwo", "Three"]


def test_a_slack_export(tmp_path):
    messages = [
        {"subtype": "channel_join", "text": "<@U1> has joined the channel"},
        {"text": "<@U2> *read* <https://example.com|this> in <#C1|roofs> &amp; my_own_notes"},
        {"text": "&gt; Theirs\nYes:\n```\nmake\n```", "user_profile": None},
        {"text": "Deployed", "bot_id": "B1"},
        {"text": "Fine", "user": "U2", "user_profile": {"real_name": "Ben"}},
    ]
    about = {"type": "message", "ts": "1777716000.000100", "user": "U1"}
    day = [about | {"user_profile": {"real_name": "Ada"}} | message for message in messages]
    files = {"users.json": '[{"id": "U1", "name": "ada", "tz": "UTC"}]', "channels.json": "[]"}
    path = write(tmp_path / "a.zip", samples.zipped(files | {"roofs/1.json": json.dumps(day)}))
    own = ["read this in #roofs & my_own_notes", "Yes:"]
    assert texts(path) == [*own, "Fine"]
    assert texts(path, authors="Ada") == own


@pytest.mark.parametrize("stamp", ["[02/05/2026, 21:05] ", "\u200f٢\u200f/٥\u200f/٢٠٢٦، ٩:٠٥ م - "])
def test_whatsapp_stamps_without_seconds_and_in_arabic(tmp_path, stamp):
    assert texts(write(tmp_path / "a.txt", f"{stamp}Ada: One\n{stamp}Ben: Two\n")) == ["One", "Two"]


def test_whatsapp_captions_stay(tmp_path):
    said = [
        "Our roof \u200eimage omitted",
        "Our roof \u200e<attached: 00000012-PHOTO.jpg>",
        "<Media omitted>\nOur roof",
        "plan.pdf • \u200e3 Seiten \u200e<Anhang: 00000013-plan.pdf>",
    ]
    chat = samples.lines(f"{STAMPS[6]}Ada: {text}" for text in said)
    assert texts(write(tmp_path / "a.txt", chat)) == ["Our roof"] * 3


def test_slack_styles_nest_and_mentions_leave_no_gap(tmp_path):
    text = "<!subteam^S1> *ask _now_* <@U2>, please"
    day = [{"type": "message", "ts": "1777716000.000100", "user": "U1", "text": text}]
    assert texts(write(tmp_path / "a.json", json.dumps(day))) == ["ask now, please"]
