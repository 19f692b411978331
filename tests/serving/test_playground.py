"""The page in Chromium, against the real server."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import DESKTOP, PHONE, chromium, needs_chromium, scrolls_sideways, visiting
from tests.server import serving

pytestmark = [needs_chromium, pytest.mark.xdist_group("playground")]

MARKUP = "<img src=x onerror=\"throw Error('ran')\">" + "W" * 80
widths = pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def server(writer, tmp_path_factory):
    with serving(writer.workspace, tmp_path_factory.mktemp("playground")) as running:
        yield running


@pytest.fixture
def next_word(server, writer):
    if server.client.get("/playground.json").json()["task"] != "next-word":
        server.push(writer.workspace)
    return server


def first_suggestion(page):
    return page.locator("#suggestions bdi").first


def place_cursor(page, marked):
    """`|` is the cursor, and two of them enclose a selection."""
    before, *selected, after = marked.split("|")
    page.locator("#draft").fill("".join([before, *selected, after]))
    start = len(before.encode("utf-16-le")) // 2
    bounds = [start, start + len("".join(selected))]
    page.locator("#draft").evaluate("(box, bounds) => box.setSelectionRange(...bounds)", bounds)
    return page.locator("#draft")


def held_back(page):
    """Predictions wait in this list, until each is let go."""
    waiting = []
    page.route("**/textmill:predict", lambda route: waiting.append(route))
    return waiting


def let_go(page, waiting):
    while not waiting:
        page.wait_for_timeout(20)
    page.unroute("**/textmill:predict")


@widths
def test_the_best_completion_is_grey_text_that_tab_or_a_click_takes(browser, next_word, viewport):
    with visiting(browser, next_word.url, viewport) as page:
        draft, grey = page.locator("#draft"), page.locator(".textmill-ghost")
        draft.press_sequentially("A sailor sings sad so")
        expect(grey).to_have_text("ngs")
        expect(grey).to_be_visible()
        assert 100 < grey.bounding_box()["x"] - draft.bounding_box()["x"] < 250
        draft.press("Tab")
        expect(draft).to_have_value("A sailor sings sad songs")
        draft.press_sequentially(" by the ri")
        expect(first_suggestion(page)).to_have_text("river,")
        page.locator("#suggestions button").first.click()
        expect(draft).to_have_value("A sailor sings sad songs by the river,")
        assert not scrolls_sideways(page)


@pytest.mark.parametrize(
    ("marked", "result"),
    [
        ("A sailor sings sad so|, come", "A sailor sings sad songs, come"),
        ("A sailor sings sad so|ngs", "A sailor sings sad songs"),
        ("😀 A sailor sings sad |by", "😀 A sailor sings sad songs by"),
        ('A sailor "sings"|', r'A sailor "sings" \w.*'),
        ("A sailor sings 5%|", r"A sailor sings 5% \w.*"),
        ("A sailor sings 😀|", r"A sailor sings 😀 \w.*"),
    ],
)
def test_a_completion_fits_what_stands_around_it(browser, next_word, marked, result):
    with visiting(browser, next_word.url) as page:
        draft = place_cursor(page, marked)
        draft.press("Tab")
        page.wait_for_function("at => draft.selectionStart > at", arg=marked.index("|"))
        expect(draft).to_have_value(re.compile(f"^{result}$"))


def test_tab_leaves_a_selection_alone(browser, next_word):
    with visiting(browser, next_word.url) as page:
        draft = place_cursor(page, "A sailor |sings| sad")
        draft.press("Tab")
        expect(draft).not_to_be_focused()
        expect(draft).to_have_value("A sailor sings sad")


def test_a_tab_before_the_answer_is_kept(browser, next_word):
    with visiting(browser, next_word.url) as page:
        expect(first_suggestion(page)).to_be_visible()
        waiting = held_back(page)
        draft = place_cursor(page, "A sailor sings sad so|")
        draft.press("Tab")
        expect(draft).to_have_value("A sailor sings sad so")
        let_go(page, waiting)
        expect(draft).to_have_value("A sailor sings sad songs")


@pytest.mark.parametrize("keys", [["ArrowDown", "Tab"], ["Alt+2"]])
def test_the_keyboard_reaches_other_completions(browser, next_word, keys):
    row = {"text": "A sailor ", "after": ""}
    texts = next_word.predict(signature_name="complete", instances=[row])["predictions"][0]["texts"]
    with visiting(browser, next_word.url) as page:
        draft = place_cursor(page, "A sailor |")
        expect(page.locator("#suggestions bdi")).to_have_text(texts[:5])
        for key in keys:
            draft.press(key)
        expect(draft).to_have_value(f"A sailor {texts[1]}")


def test_tab_takes_no_stale_completion_after_a_failure(browser, next_word):
    with visiting(browser, next_word.url) as page:
        draft = place_cursor(page, "A sailor sings sad so|")
        expect(first_suggestion(page)).to_have_text("songs")
        page.route("**/textmill:predict", lambda route: route.abort())
        draft.press_sequentially("ngs by")
        expect(page.locator("#suggestions button")).to_have_count(0)
        draft.press("Tab")
        expect(draft).to_have_value("A sailor sings sad songs by")


def test_tab_passes_through_a_box_that_nobody_has_typed_in(browser, next_word):
    with visiting(browser, next_word.url) as page:
        expect(first_suggestion(page)).to_be_visible()
        page.keyboard.press("Tab")
        expect(page.locator("#draft")).not_to_be_focused()
        expect(page.locator("#draft")).to_have_value("")


def test_escape_frees_tab(browser, next_word):
    with visiting(browser, next_word.url) as page:
        draft = place_cursor(page, "A sailor |")
        expect(first_suggestion(page)).to_be_visible()
        draft.press("Escape")
        draft.press("Tab")
        expect(page.locator("#prompt")).to_be_focused()
        expect(page.locator("#suggestions button")).to_have_count(0)


def test_generate_shows_that_it_is_working(browser, next_word):
    with visiting(browser, next_word.url) as page:
        expect(first_suggestion(page)).to_be_visible()
        waiting = held_back(page)
        page.get_by_role("button", name="Generate").click()
        expect(page.get_by_text("Writing…")).to_be_visible()
        let_go(page, waiting)
        expect(page.locator("#samples li")).to_have_count(3)
        expect(page.get_by_text("Writing…")).to_be_hidden()


@widths
def test_the_sliders_steer_generation_and_markup_stays_text(browser, next_word, viewport):
    row = {"prompt": MARKUP, "max_words": 7, "stop_at_end": False, "temperature": 1.5}
    rows = [row | {"top_k": 20, "top_p": 0.9, "seed": seed} for seed in (5, 6, 7)]
    expected = next_word.predict(signature_name="generate", instances=rows)["predictions"]
    with visiting(browser, next_word.url, viewport) as page:
        for name in ("prompt", "max_words", "temperature", "top_k", "top_p", "seed"):
            page.locator(f"#{name}").fill(str(rows[0][name]))
        page.locator("#stop_at_end").uncheck()
        page.get_by_role("button", name="Generate").click()
        expect(page.locator("#samples li")).to_have_text(expected)
        expect(page.locator("output")).to_have_text(["1.5", "20", "0.9", "7"])
        assert not page.locator("img").count()
        assert not scrolls_sideways(page)


def test_a_refusal_is_shown_until_a_request_succeeds(browser, next_word):
    with visiting(browser, next_word.url) as page:
        page.locator("#prompt").evaluate("input => input.value = '\\x01'.repeat(60000)")
        page.get_by_role("button", name="Generate").click()
        expect(page.get_by_role("alert")).to_contain_text("1,000,000 bytes")
        page.locator("#draft").fill("The ")
        expect(page.get_by_role("alert")).to_be_hidden()


def test_the_page_follows_a_push_and_classifies(browser, next_word, critic):
    with visiting(browser, next_word.url) as page:
        expect(page.locator("#draft")).to_be_visible()
        next_word.push(critic.workspace, classes=[MARKUP, "good"])
        expect(page.locator("#about")).to_contain_text(f"Version {next_word.version()} · classi")
        page.locator("#document").fill("It is lovely.")
        expect(page.locator("#labels bdi")).to_have_text(["good", MARKUP])
        page.locator("#document").fill("It is awful.")
        expect(page.locator("#labels bdi")).to_have_text([MARKUP, "good"])
        assert not page.locator("img").count()
        next_word.push(critic.workspace, classes=[f"{MARKUP}!", "fine"])
        expect(page.locator("#labels bdi")).to_have_text([f"{MARKUP}!", "fine"])
        for viewport in (DESKTOP, PHONE):
            page.set_viewport_size(viewport)
            assert not scrolls_sideways(page)
        page.locator("#document").fill(" ")
        expect(page.locator("#labels li")).to_have_count(0)
