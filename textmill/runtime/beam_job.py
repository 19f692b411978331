"""The Beam job of `score` and `classify`.

Each share's answers go to a numbered file in a scratch folder. Reading those in turn restores the
input's order with no shuffle, which Beam's local runner would hold in memory.
"""

import json
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions

from textmill.corpus.archives import files_in
from textmill.corpus.source import Source
from textmill.runtime.answers import Answers, Question, Results, answer_share
from textmill.runtime.beam_options import LOCAL_RUNNER, validate
from textmill.runtime.model import Model
from textmill.schemas.errors import InputError
from textmill.schemas.settings import Settings
from textmill.storage.filesystem import filesystem
from textmill.workarounds.beam_cancel import cancelling_jobs


class _AnswerShares(beam.DoFn):
    def __init__(
        self, scratch: str, question: Question, settings: Settings, keep_text: bool
    ) -> None:
        self._scratch, self._question = scratch, question
        self._settings, self._keep_text = settings, keep_text

    def process(self, numbered: tuple[int, list[Source]]) -> None:
        number, share = numbered
        store = filesystem(self._scratch)
        draft = f"{self._scratch}/draft-{uuid.uuid4().hex}"  # a runner may try a share twice
        files: Any = files_in(share, self._settings)
        carried: dict[str, None] = {}
        try:
            with store.open(draft, "wb") as file:
                for answers in answer_share(self._model(), self._question, files, self._settings):
                    for row in [] if self._keep_text else answers.rows:
                        del row["text"]
                    carried |= dict.fromkeys(answers.carried)
                    file.write(json.dumps(answers).encode() + b"\n")
        except InputError as error:  # as data too, since a worker's exception loses its type
            store.pipe(f"{self._scratch}/error-{number:09}", json.dumps(str(error)).encode())
            raise
        store.pipe(f"{self._scratch}/carried-{number}", json.dumps([*carried]).encode())
        store.mv(draft, f"{self._scratch}/answers-{number}")

    def _model(self) -> Model:
        if not hasattr(self, "_loaded"):
            with tempfile.TemporaryDirectory() as folder:
                filesystem(self._scratch).get(f"{self._scratch}/model", f"{folder}/model", True)
                self._loaded = Model(Path(folder, "model"))
        return self._loaded


@contextmanager
def run_job(
    version: Path,
    question: Question,
    shares: list[list[Source]],
    settings: Settings,
    beam_args: Sequence[str],
    keep_text: bool,
) -> Iterator[Results]:
    options = [LOCAL_RUNNER, *beam_args]
    validate(options)
    pipeline = beam.Pipeline(argv=options)
    with _scratch(pipeline.options.view_as(GoogleCloudOptions).temp_location) as scratch:
        store = filesystem(scratch)
        # Workers may not see the workspace, and a rollback may rename the version meanwhile.
        for file in filter(Path.is_file, version.rglob("*")):
            copy = f"{scratch}/model/{file.relative_to(version)}"
            store.makedirs(copy.rpartition("/")[0], exist_ok=True)
            store.put_file(str(file), copy)
        try:
            with cancelling_jobs(), pipeline:
                work = _AnswerShares(scratch, question, settings, keep_text)
                _ = pipeline | beam.Create(enumerate(shares)) | "Answer" >> beam.ParDo(work)
        except Exception as error:
            if str(error).startswith("KeyboardInterrupt"):  # Beam wraps even that
                raise KeyboardInterrupt from None
            if errors := sorted(store.glob(f"{scratch}/error-*")):
                raise InputError(json.loads(store.cat_file(errors[0]))) from None
            raise
        carried = (json.loads(store.cat_file(f"{scratch}/carried-{n}")) for n in range(len(shares)))
        yield Results(_read_answers(scratch, len(shares)), [*dict.fromkeys(chain(*carried))])


@contextmanager
def _scratch(temp_location: str | None) -> Iterator[str]:
    if temp_location and "://" in temp_location:
        if not temp_location.startswith("gs://"):
            raise InputError("--temp_location must be a folder or a gs:// path.")
        scratch = f"{temp_location.rstrip('/')}/textmill-{uuid.uuid4().hex}"
    else:
        try:
            parent = Path(temp_location).absolute() if temp_location else None
            scratch = tempfile.mkdtemp(prefix="textmill-", dir=parent)
        except OSError as error:
            raise InputError(f"Cannot write to {temp_location}: {error.strerror}.") from None
    try:
        yield scratch
    finally:
        with suppress(OSError):
            filesystem(scratch).rm(scratch, recursive=True)


def _read_answers(scratch: str, shares: int) -> Iterator[Answers]:
    for number in range(shares):
        with filesystem(scratch).open(f"{scratch}/answers-{number}", "rt") as file:
            yield from (Answers(*json.loads(line)) for line in file)
