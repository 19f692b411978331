"""The demo's corpus: the prose of the language reference that every Python ships with."""

import re
from pydoc_data.topics import topics

_NOT_PROSE = re.compile(r"::=|>>>|[-=*~+|]{3}|^\s{3}")


def language_reference() -> list[str]:
    """Each sentence once. Topics overlap, and code, grammar and tables are left out."""
    sentences = []
    for paragraph in re.split(r"\n\s*\n", "\n\n".join(topics.values())):
        prose = paragraph.removeprefix("   ")  # the text under a method's name is indented
        if prose[:1].isupper() and not _NOT_PROSE.search(prose):
            plain = " ".join(prose.replace("*", "").replace('"', "").split())
            sentences += re.split(r"(?<=[a-z)]\.) (?=[A-Z])", plain)
    return [sentence for sentence in dict.fromkeys(sentences) if sentence.endswith(".")]
