"""Write a file, and read it as a run would."""

from collections import Counter

import pytest

from textmill.corpus.discovery import find_sources
from textmill.corpus.records import read_records
from textmill.schemas.errors import InputError
from textmill.schemas.settings import Settings


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def make_settings(task="next-word", **data):
    return Settings(task=task, data=data)


def sources(*inputs, workspace=None, **options):
    return find_sources([str(path) for path in inputs], make_settings(**options), workspace)


def records(*inputs, labelled=True, **options):
    settings = make_settings(**options)
    return [
        record
        for source in sources(*inputs, **options)
        for record in read_records(source, settings, labelled=labelled)
    ]


def texts(*inputs, **options):
    return [record.text for record in records(*inputs, **options) if not record.skipped]


def pairs(*inputs, **options):
    found = records(*inputs, task="classify", **options)
    return [(record.text, record.label) for record in found if not record.skipped]


def skips(*inputs, **options):
    return Counter(record.skipped for record in records(*inputs, **options) if record.skipped)


def refusal(*inputs, **options):
    with pytest.raises(InputError) as raised:
        records(*inputs, **options)
    return str(raised.value)
