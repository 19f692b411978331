import numpy as np
import pytest

from tests import corpora
from textmill.corpus.keys import record_id
from textmill.corpus.splitting import Entry, Splitter
from textmill.evaluation.drift import flooded
from textmill.evaluation.label_drift import relabelled
from textmill.evaluation.ledger import Ledger

ROWS = corpora.reviews(400, list(corpora.MOODS))


def ledger(rows, added=()):
    files = {"old.csv": rows, "new.csv": added}
    entries = (
        Entry(record_id(text), record_id(text), text, label, name, "train")
        for name, some in files.items()
        for text, label in some
    )
    return Ledger.of(Splitter(0.05, 0.05, False, False).divide(entries))


def renamed(rows, **names):
    return [(text, names.get(label, label)) for text, label in rows]


def test_what_was_added_removed_and_relabelled():
    first, grown = ledger(ROWS[:300]), ledger(ROWS[:300], ROWS[300:])
    assert grown.only_adds_to(first)
    assert not first.holds_text_missing_from(grown)
    assert grown.new_sources(first, ["old.csv", "new.csv"]) == ["new.csv"]
    assert not first.only_adds_to(grown)
    assert grown.holds_text_missing_from(first)
    assert not ledger(renamed(ROWS, good="fine")).only_adds_to(first)
    assert first.holds_text_missing_from(ledger(renamed(ROWS, good="fine")))


def test_a_flood_of_one_record_is_traced_to_its_file():
    names, flood = ["old.csv", "new.csv"], ledger(ROWS, [("Again.", "good")] * 150)
    (found,) = flooded(flood, ledger(ROWS), names)
    assert "new.csv" in found
    assert not list(flooded(flood, flood, names))


def test_swapped_classes_are_named_and_corrections_are_not():
    swapped = ledger(renamed(ROWS, good="bad", bad="good"))
    found = " ".join(relabelled(swapped, ledger(ROWS), corpora.MOODS))
    assert "of 'good' are now labelled 'bad'" in found
    assert "of 'bad' are now labelled 'good'" in found
    corrected = ledger(renamed(ROWS[:30], good="bad") + ROWS[30:])
    assert not list(relabelled(corrected, ledger(ROWS), corpora.MOODS))


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_ledger_holds_no_text_and_a_cut_one_is_not_read(tmp_path, kept):
    ledger(ROWS).save(tmp_path)
    assert all(map(np.array_equal, Ledger.load(tmp_path), ledger(ROWS)))
    [file] = tmp_path.iterdir()
    content = file.read_bytes()
    assert not any(word in content for word in (b"miller", b"so-so", b"old.csv"))
    file.write_bytes(content[: int(kept * len(content))])
    assert Ledger.load(tmp_path) is None
