"""`evaluate`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

from typer import Option

from textmill.cli import options
from textmill.cli.output import describe_tally, quietly, show, show_json, show_table, tell
from textmill.schemas.evaluation import Against, Evaluation, Scored
from textmill.schemas.registry import TASKS


def evaluate(
    inputs: options.Inputs,
    given: options.InputOptions,
    label_column: options.LabelColumn = None,
    version: options.Version = None,
    against: Annotated[int | None, Option(help="Compare it with this version.")] = None,
    workspace: options.Workspace = options.WORKSPACE,
    as_json: options.Json = False,
) -> None:
    """Measure a version on the input, alone or beside another."""
    from textmill.pipeline import evaluating

    data = asdict(given) | {"label_column": label_column}
    with quietly():
        found = evaluating.evaluate(inputs, workspace, version=version, against=against, **data)
    both: list[Scored] = [found, *filter(None, [found.against])]
    if as_json:
        show_json(found.model_dump(mode="json"))
    else:
        show(f"On {found.metrics['records']:,} records:")
        show_table((f"Version {s.version}", TASKS[found.task].describe(s.metrics)) for s in both)
        if found.against:
            show_table(_differences(found, found.against))
    for one in both:
        if one.trained_on:
            tell(f"Version {one.version} trained on {one.trained_on:,} of them, which flatters it.")
        if one.unknown_labels:
            tell(f"Version {one.version} has no class for {describe_tally(one.unknown_labels)}.")
    if found.against and not found.against.same_cleaning:
        tell("The two clean their text in different ways, so they are not scoring the same thing.")
    if found.skipped:
        tell(f"Skipped: {describe_tally(found.skipped)}")


def _differences(found: Evaluation, other: Against) -> Iterator[tuple[str, str, str]]:
    for metric in TASKS[found.task].metrics:
        if (gap := other.differences.get(metric.key)) is not None:
            margin = other.margins[metric.key]
            better = found.version if (gap < 0) == metric.is_cost else other.version
            verdict = f"version {better} is better" if abs(gap) > margin else "within noise"
            # Whichever masks or drops more of the text would win.
            verdict = verdict if other.same_cleaning else "not comparable"
            figure = f"{'+' * (gap > 0)}{metric.form.format(gap)} ± {metric.form.format(margin)}"
            yield f"Difference in {metric.name}", figure, verdict
