"""textmill_lite.js and index.html, in Chromium, beside the Python loader."""

import json
import re
import shutil

import pytest
from playwright.sync_api import Error, expect

from tests.browser import chromium, needs_chromium, visiting
from tests.export.exports import mixed_texts, npm_install, static_server
from tests.export.test_python import DAMAGE, cursors, damaged_copy

pytestmark = [needs_chromium, pytest.mark.xdist_group("export")]

OWN_PAGE = """<textarea></textarea><script type="module">
import { attach } from "./completer/textmill_lite.js";
await attach(document.querySelector("textarea"));
document.title = "ready";
</script>"""


@pytest.fixture(scope="session")
def installed(site, completer, classifier):
    npm_install(completer.folder)
    shutil.copytree(completer.folder / "runtime", classifier.folder / "runtime")
    shutil.rmtree(completer.folder / "node_modules")  # which nobody need upload
    (site / "own.html").write_text(OWN_PAGE)
    return site


@pytest.fixture(scope="module")
def visit(installed):
    with chromium() as browser, static_server(installed) as address:
        yield lambda path: visiting(browser, f"{address}/{path}")


@pytest.fixture(scope="module")
def call(visit):
    """A method of the export in a folder, on each list of arguments."""
    script = """async ([folder, method, calls]) => {
      const model = await (await import("/completer/textmill_lite.js")).load(`/${folder}`);
      const answers = [];
      for (const one of calls) answers.push(await model[method](...one));
      return JSON.stringify(answers);
    }"""
    with visit("") as page:
        yield lambda folder, *rest: json.loads(page.evaluate(script, [folder.name, *rest]))


def test_the_tokens_are_the_saved_models(call, tokenizing):
    folder, texts, tokens = tokenizing
    assert call(folder, "tokenize", [[text] for text in texts]) == tokens


def test_the_edits_are_pythons_in_utf_16(call, guarded):
    model, places = guarded.load(), [*cursors(200), ("The credit ", ""), ("Darn. dar", "")]
    found = call(guarded.folder, "complete", [[*place, 10] for place in places])
    for (text, after), own in zip(places, found, strict=True):
        theirs = model.complete(text, after, 10)

        def units(offset, whole=text + after):
            return len(whole[:offset].encode("utf-16-le")) // 2

        assert [one["probability"] for one in own] == pytest.approx(
            [t[3] for t in theirs], abs=1e-3
        )
        likely = {
            (one["text"], one["start"], one["end"]) for one in own if one["probability"] > 0.05
        }
        assert likely <= {(one.text, units(one.start), units(one.end)) for one in theirs}
    assert call(guarded.folder, "suggest", [["on Mon", 1]])[0][0]["word"] == "Monday"


def test_the_labels_are_pythons(call, classifier):
    texts = [*mixed_texts(200, ["superb ", "awful "] * 9), "superb " * 70, "é" * 99, "awful " * 900]
    [found] = call(classifier.folder, "classify", [[texts]])
    for own, theirs in zip(found, classifier.load().classify(texts), strict=True):
        assert (own["label"], own["probability"]) == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("number", range(len(DAMAGE)))
def test_a_damaged_or_newer_export_is_refused(call, classifier, site, number):
    *damage, message = DAMAGE[number]
    with pytest.raises(Error, match=message):
        call(damaged_copy(classifier.folder, site / f"damaged-{number}", *damage), "tokenize", [])


@pytest.mark.parametrize("path", ["completer/", "own.html"])
def test_a_page_completes(visit, path):
    with visit(path) as page:
        page.wait_for_function("document.title === 'ready' || document.querySelector(':focus')")
        page.locator("textarea").press_sequentially("My sister bak")
        expect(page.locator(".textmill-ghost")).to_have_text(re.compile("^es"))
        page.keyboard.press("Tab")
        expect(page.locator("textarea")).to_have_value(re.compile("^My sister bakes"))


def test_the_page_shows_labels(visit):
    with visit("classifier/") as page:
        page.locator("textarea").fill("It is awful.")
        expect(page.locator("li").first).to_have_text(re.compile(r"^bad: \d"))
