"""The page in Chromium, against the real server."""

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


@widths
def test_tab_and_a_click_accept_suggestions(browser, next_word, viewport):
    with visiting(browser, next_word.url, viewport) as page:
        draft = page.locator("#draft")
        draft.press_sequentially("A sailor sings sad ")
        expect(first_suggestion(page)).to_have_text("songs")
        draft.press("Tab")
        expect(draft).to_have_value("A sailor sings sad songs ")
        draft.press_sequentially("by the ri")
        expect(page.locator("#suggestions bdi")).to_have_text(["river", "rises"])
        page.locator("#suggestions button").first.click()
        expect(draft).to_have_value("A sailor sings sad songs by the river ")
        assert not scrolls_sideways(page)


def test_a_word_after_punctuation_gets_its_space_and_escape_frees_tab(browser, next_word):
    text = "A sailor sings sad songs by the river,"
    word = next_word.predict(instances=[text])["predictions"][0]["words"][0]
    with visiting(browser, next_word.url) as page:
        draft = page.locator("#draft")
        draft.fill(text)
        expect(first_suggestion(page)).to_have_text(word)
        draft.press("Tab")
        expect(draft).to_have_value(f"{text} {word} ")
        draft.press("Escape")
        draft.press("Tab")
        expect(page.locator("#prompt")).to_be_focused()
        expect(page.locator("#suggestions button")).to_have_count(0)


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
        page.locator("#draft").fill("T")
        expect(page.locator("#about")).to_contain_text(f"Version {next_word.version()} · classi")
        page.locator("#document").fill("It is lovely.")
        expect(page.locator("#labels bdi")).to_have_text(["good", MARKUP])
        page.locator("#document").fill("It is awful.")
        expect(page.locator("#labels bdi")).to_have_text([MARKUP, "good"])
        assert not page.locator("img").count()
        for viewport in (DESKTOP, PHONE):
            page.set_viewport_size(viewport)
            assert not scrolls_sideways(page)
        page.locator("#document").fill(" ")
        expect(page.locator("#labels li")).to_have_count(0)
