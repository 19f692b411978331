"""Small made-up corpora with structure that a model learns in seconds."""

import csv
import random

SUBJECTS = ["The miller", "A sailor", "My sister", "The old fox", "Her teacher", "Our neighbour"]
DEEDS = {
    "bakes": ["fresh bread", "apple pies", "small cakes"],
    "sings": ["sad songs", "old ballads", "loud hymns"],
    "paints": ["blue doors", "tall ships", "green hills"],
    "mends": ["torn sails", "wet boots", "broken carts"],
}
PLACES = ["by the river", "in the market", "near the church", "under the bridge", "at the café"]
TIMES = ["every morning", "on Sundays", "after dark", "all winter", "before dawn", "at noon"]

CHORUS = "Heigh ho and up she rises!"  # its hash would hold it out

MOODS = {
    "good": ["lovely", "superb", "charming", "moving", "clever"],
    "bad": ["dreary", "awful", "clumsy", "tedious", "shallow"],
    "so-so": ["passable", "middling", "uneven", "adequate", "plain"],
}


def sentences(count, seed=0):
    """Distinct sentences. A larger count only adds to those of a smaller one."""
    every = [
        f"{subject} {verb} {thing} {place}, {time}."
        for subject in SUBJECTS
        for verb, things in DEEDS.items()
        for thing in things
        for place in PLACES
        for time in TIMES
    ]
    random.Random(seed).shuffle(every)
    return every[:count]


def reviews(count, labels=("good", "bad")):
    """Pairs of a text and its label."""
    chance = random.Random(0)
    chosen = (chance.choice(labels) for _ in range(count))
    return [
        (f"{sentence} It is {chance.choice(MOODS[label])}.", label)
        for sentence, label in zip(sentences(count), chosen, strict=True)
    ]


def tagged(count):
    """Pairs of a text and its labels. A fifth have none."""
    chance = random.Random(0)
    chosen = ([mood for mood in MOODS if chance.random() < 0.4] for _ in range(count))
    return [
        (" ".join([sentence, *(f"It is {chance.choice(MOODS[mood])}." for mood in moods)]), moods)
        for sentence, moods in zip(sentences(count), chosen, strict=True)
    ]


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path
