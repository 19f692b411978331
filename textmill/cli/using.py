"""The commands that ask a pushed model one question."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textmill.cli import options
from textmill.cli.output import (
    quietly,
    show,
    show_json,
    show_table,
    tell,
)
from textmill.runtime.model import load
from textmill.runtime.word_vectors import WordVectors
from textmill.schemas.signatures import GENERATE_DEFAULTS as DEFAULTS

_WORTH_COMPILING = 1_000  # words, in a process that makes one call


def generate(
    prompt: Annotated[str, Argument(help="The text to continue.")] = "",
    words: Annotated[
        int | None, Option(help="Add exactly this many words. Default: to the end of a record.")
    ] = None,
    samples: Annotated[int, Option(help="How many texts to write.")] = 1,
    temperature: Annotated[float, Option(help="Higher is bolder, and 0 is greedy.")] = DEFAULTS[
        "temperature"
    ],
    top_k: Annotated[int, Option(help="Choose among this many tokens; 0 for all.")] = DEFAULTS[
        "top_k"
    ],
    top_p: Annotated[float, Option(help="And among those that hold this share.")] = DEFAULTS[
        "top_p"
    ],
    seed: Annotated[int | None, Option(help="The same seed gives the same text.")] = None,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Write text."""
    with quietly():
        texts = load(workspace, version, compiled=(words or 0) > _WORTH_COMPILING).generate(
            prompt,
            words=words,
            samples=samples,
            temperature=temperature,
            top_k=top_k,
            top_p=top_p,
            seed=seed,
        )
    between = "\n\n" if any("\n" in text for text in texts) else "\n"
    show_json({"samples": texts}) if as_json else show(between.join(texts))


def complete(
    text: Annotated[str, Argument(help="What stands before the cursor.")],
    after: Annotated[str, Option(help="What follows it.")] = "",
    top: Annotated[int, Option(help="How many completions to offer.")] = 3,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Offer words and phrases for a cursor, as edits."""
    with quietly():
        found = load(workspace, version).complete(text, after, top)
    if as_json:
        show_json({"completions": [completion._asdict() for completion in found]})
    elif found:
        show_table((one.text.strip(), f"{one.probability:.1%}") for one in found)
    else:
        tell("The model has no completion for that place.")


def suggest(
    text: Annotated[str, Argument(help="End with a space for the next word.")],
    top: Annotated[int, Option(help="How many words to offer.")] = 5,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Offer the next word, or complete the last one."""
    with quietly():
        found = load(workspace, version).suggest(text, top)
    if as_json:
        show_json({"suggestions": [suggestion._asdict() for suggestion in found]})
    elif found:
        show_table((word, f"{probability:.1%}") for word, probability in found)
    else:
        tell("No known word begins that way. End the text with a space to ask for the next word.")


def embeddings(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write the two files.")],
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Write vecs.tsv and meta.tsv for the TensorFlow Embedding Projector."""
    with quietly():
        vectors = WordVectors(load(workspace, version))
    files = vectors.write(folder)
    if as_json:
        return show_json({"words": len(vectors.words), "files": [str(file) for file in files]})
    return show(f"Wrote {len(vectors.words):,} words to {files[0]} and {files[1]}.")


def neighbours(
    word: str,
    top: Annotated[int, Option(min=1, help="How many words to list.")] = 10,
    version: options.Version = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """List the words whose vectors are nearest to a word's."""
    with quietly():
        found = WordVectors(load(workspace, version)).neighbours(word, top)
    if as_json:
        return show_json({"neighbours": [neighbour._asdict() for neighbour in found]})
    return show_table((near, f"{similarity:.3f}") for near, similarity in found)
