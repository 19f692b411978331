"""Shows a run as it goes: live on a terminal, plain lines elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

from textmill.cli.output import messages, tell
from textmill.pipeline.local import Listener
from textmill.schemas import events

_PLAIN_LINES = 10  # of training progress


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


class _Watcher:
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._lines = 0

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.StepStarted():
                for unfinished in self._bar.task_ids:
                    self._bar.remove_task(unfinished)
                self._lines = 0
                self._task = self._bar.add_task(events.STEPS[event.step], total=None, detail="")
            case events.StepFinished():
                self._bar.remove_task(self._task)
                took = "cached" if event.cached else duration(event.seconds)
                tell(f"{'✓ ' * messages.is_terminal}{events.STEPS[event.step]:<24}{took:>12}")
            case events.Note():
                tell(f"  {event.text}", "dim")
            case events.Progress():
                loss = "" if event.loss is None else f"loss {event.loss:.3f}, "
                detail = f"{event.done:.0%}, {loss}{duration(event.seconds_left)} left"
                self._bar.update(self._task, total=1, completed=event.done, detail=detail)
                if not messages.is_terminal and int(event.done * _PLAIN_LINES) > self._lines:
                    self._lines = int(event.done * _PLAIN_LINES)
                    tell(f"  {detail}")


@contextmanager
def watching() -> Iterator[Listener]:
    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(24)
    with Progress(
        *columns,
        TextColumn("{task.fields[detail]}"),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
        refresh_per_second=5,
    ) as bar:
        yield _Watcher(bar)
