"""Runs commands in the test's own process, so that TFX is imported once."""

from typer.testing import CliRunner

from textmill.cli import app
from textmill.pipeline.platforms.spec import Spec

INPUT, WORKSPACE, IMAGE = "gs://corpus/text", "gs://corpus/workspace", "example/textmill:1"


def command(*arguments, expect=0):
    done = CliRunner().invoke(app, [*map(str, arguments)])
    assert done.exit_code == expect, done.output
    return done


def refusal(*arguments):
    done = command(*arguments, expect=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1), done.output
    return done.stderr


def compiling(target, file, *options, text=INPUT):
    """A later option overrides an earlier one."""
    given = ["--target", target, "--image", IMAGE, "--workspace", WORKSPACE, "--output", file]
    return ["deploy", "compile", text, *given, *options]


def compiled(target, file, *options):
    command(*compiling(target, file, *options))
    return Spec.read(file)
