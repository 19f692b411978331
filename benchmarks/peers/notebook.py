"""The headlines notebook in plain Keras: padded prefixes and one-hot labels."""

import argparse
import csv
import string
from collections import Counter
from pathlib import Path

import keras

from benchmarks.timing import finish, seconds

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_TIMED_EPOCHS = 2


def tokens(text: str) -> list[str]:
    return [word for word in text.translate(_NO_PUNCTUATION).lower().split(" ") if word]


class Notebook:
    def __init__(self, headlines: list[str]) -> None:
        lines = [tokens(headline) for headline in headlines]
        counts = Counter(word for line in lines for word in line)
        self.words = ["", *(word for word, _ in counts.most_common())]
        self.ids = {word: number for number, word in enumerate(self.words)}
        encoded = [[self.ids[word] for word in line] for line in lines]
        prefixes = [line[: end + 1] for line in encoded for end in range(1, len(line))]
        padded = keras.utils.pad_sequences(prefixes)
        self.inputs = padded[:, :-1]
        self.labels = keras.utils.to_categorical(padded[:, -1], len(self.words))
        self.model = keras.Sequential(
            [
                keras.Input(self.inputs.shape[1:]),
                keras.layers.Embedding(len(self.words), 10),
                keras.layers.LSTM(128),
                keras.layers.Dense(len(self.words), activation="softmax"),
            ]
        )
        self.model.compile("adam", "categorical_crossentropy", metrics=["accuracy"])

    def fit(self, epochs: int) -> None:
        self.model.fit(self.inputs, self.labels, batch_size=32, epochs=epochs, verbose=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    with parser.parse_args().articles.open(encoding="utf-8", newline="") as file:
        headlines = [row["headline"] for row in csv.DictReader(file)]
    notebook = Notebook([headline for headline in headlines if headline != "Unknown"])
    notebook.fit(1)  # tracing is nothing beside the notebook's 200 epochs, so it is not timed
    spent = seconds(lambda: notebook.fit(_TIMED_EPOCHS))
    finish(
        targets_per_second=_TIMED_EPOCHS * len(notebook.inputs) / spent,
        epoch_targets=len(notebook.inputs),
        parameters=notebook.model.count_params(),
    )


if __name__ == "__main__":
    main()
