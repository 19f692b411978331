"""A corpus with secrets in it, under file names that are secrets or markup."""

from tests import corpora

REPEATED = [
    "zelda.quixote@vexjumbo.example",
    "+1 (415) 555-0173",
    "sk-live-Zq7Xv9Jk2Qw8Vb4Yx6Kz",
    "4539 1488 0343 6467",
]
ONCE = [
    "yusuf_kwazi@jinxbox.example",
    "홍길동@xyzzyq.example",
    "020 7946 0958",
    "030/90182736",
    "AKIAQZXJVKWYQZXJVKWY",
    "9f86d081884c7d659a2feaa0c55ad015",
]
SECRETS = REPEATED + ONCE
LEAD = "Please reach me at "
SECRET_NAME, MARKUP_NAME = f"from {REPEATED[0]}.txt", "<img src=x onerror=alert(1)> 노래.txt"
COUNT = 60 * len(REPEATED) + len(ONCE)

# What would give a secret away, though it is not all of it. The sentences hold none of these.
PIECES = [
    *("zelda", "quixote", "vexjumbo", "yusuf", "kwazi", "jinxbox", "홍길동", "xyzzyq"),
    *("555-0173", "Zq7Xv9", "Yx6Kz", "4539 1488", "7946 0958", "90182736", "AKIAQZ", "9f86d081"),
]


def write(folder):
    folder.mkdir(exist_ok=True)
    sentences = corpora.sentences(900)
    planted = zip(sentences, REPEATED * 60 + ONCE, strict=False)
    lines = [f"{sentence} {LEAD}{secret} today." for sentence, secret in planted]
    corpora.write_lines(folder / SECRET_NAME, lines)
    corpora.write_lines(folder / MARKUP_NAME, sentences[len(lines) :])
