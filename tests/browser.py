"""Headless Chromium for the tests of pages. Playwright drives the one on PATH."""

import shutil
from contextlib import contextmanager

import pytest

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 740}

_PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser")
_FLAGS = ["--disable-gpu", "--disable-quic"]  # Playwright turns off background networking itself

needs_chromium = pytest.mark.skipif(not _PROGRAM, reason="chromium is not on PATH")


@contextmanager
def chromium():
    """Starting takes a second or two, so share one among a module's tests."""
    if not _PROGRAM:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=_PROGRAM, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visiting(browser, url, viewport=DESKTOP):
    """A page that fails the test if a script throws or anything is asked of another host."""
    origin = "file:" if url.startswith("file:") else "/".join(url.split("/")[:3]) + "/"
    faults = []

    def refuse(route):
        faults.append(f"The page asked for {route.request.url}")
        route.abort()

    with browser.new_context(viewport=viewport) as context:
        context.set_default_timeout(15_000)
        context.route(lambda address: not address.startswith(origin), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(url)
        yield page
    assert not faults, faults


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")
