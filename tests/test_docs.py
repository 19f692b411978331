import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_settings_page_is_current():
    fresh = subprocess.check_output([sys.executable, ROOT / "docs/settings.py"], text=True)
    assert (ROOT / "docs/settings.md").read_text(encoding="utf-8") == fresh, "run `make docs`"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\w\]\((?!http)([\w./-]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
