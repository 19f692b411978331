"""What reports are called, and finding one."""

import re
from pathlib import Path

from textmill.schemas.summary import RunSummary

REPORT_NAME = r"run-\d{8}-\d{6}-(rejected|version-\d+)\.html"


def report_name(run: str, summary: RunSummary) -> str:
    outcome = f"version-{summary.version}" if summary.status == "pushed" else "rejected"
    return f"{run}-{outcome}.html"


def find_report(folder: Path, version: int | None = None) -> Path | None:
    """The report of the run that pushed `version`, or else of the latest run."""
    ending = ".html" if version is None else f"-version-{version}.html"
    ours = [path for path in folder.glob(f"*{ending}") if re.fullmatch(REPORT_NAME, path.name)]
    # Names hold local time, which can go back.
    return max(ours, key=lambda path: (path.stat().st_mtime, path.name), default=None)
