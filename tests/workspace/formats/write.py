"""Writes a stored format's fixture. Run it once, at the commit that releases the format.

python -m tests.workspace.formats.write tests/workspace/formats/1.tar.xz

For each task the archive holds a workspace of two versions, its corpus, the command that wrote
it, and each version's answers. Logs, curves and cached artifacts name the machine, so they go.
"""

import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from tests import corpora
from tests.command import textmill_json

NIGHTS = (600, 700)  # records
COMMANDS = {
    "next-word": ["run", "corpus.txt", "--set=model.layers=24", "--set=training.epochs=20"],
    "classify": ["run", "corpus.csv", "--task=classify"],
}


def write_corpus(task, folder, records):
    if task == "classify":
        corpora.write_table(folder / "corpus.csv", corpora.reviews(records, list(corpora.MOODS)))
    else:
        corpora.write_lines(folder / "corpus.txt", corpora.sentences(records))


def answers(task, model):
    if task == "classify":
        return {"classify": model.classify(["It is LOVELY.", "Dreary, by the river", "plain", ""])}
    return {
        "suggest": [model.suggest(text) for text in ("A sailor sings ", "The old fox b", "")],
        "generate": model.generate("My sister", words=15, seed=1),
        "samples": model.generate(samples=3, seed=2),
        "score": model.score(["A sailor mends wet boots at the café, at noon.", "A zebra!"]),
    }


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(archive):
    import textmill

    with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive, "w:xz") as tar:
        for task, command in COMMANDS.items():
            folder = Path(scratch, task)
            folder.mkdir()
            for records in NIGHTS:
                write_corpus(task, folder, records)
                assert textmill_json(*command, cwd=folder)["status"] == "pushed"
            workspace = folder / "textmill-workspace"
            for name in ("logs", "tensorboard", "pipelines"):
                shutil.rmtree(workspace / name)
            (workspace / "entries.sqlite").unlink()
            found = {number: answers(task, textmill.load(workspace, number)) for number in (1, 2)}
            (folder / "answers.json").write_text(json.dumps(found, indent=1))
            (folder / "command.json").write_text(json.dumps(command))
            tar.add(folder, task, filter=_anonymous)


if __name__ == "__main__":
    main(*sys.argv[1:])
