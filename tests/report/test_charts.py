"""The charts as a browser draws them: on a phone, in the dark and on paper."""

import re

import pytest

from tests.browser import PHONE, scrolls_sideways, visiting
from tests.report.stored import address, check, classification_metrics, report_of, second_night
from textmill.report import charts
from textmill.schemas.card import CurvePoint
from textmill.schemas.metrics import Metric
from textmill.schemas.report import MappedWord

PAPER = {"width": 700, "height": 1000}  # A4 within its margins
CUT_LABELS = """[...document.querySelectorAll("svg text")].filter(text => {
    const [own, all] = [text, text.closest("svg")].map(one => one.getBoundingClientRect());
    return own.left < all.left - 1 || own.right > all.right + 1 || own.top < all.top - 1;
}).map(text => text.textContent)"""
COLOURS = """[
    getComputedStyle(document.querySelector("section")).backgroundColor,
    ...[...document.querySelectorAll("h1, p, svg text")].map(
        one => getComputedStyle(one)[one.closest("svg") ? "fill" : "color"]),
]"""
SHARE = Metric("share", "Share", "{:.1%}", "")


def percentages(svg):
    return re.findall(r">(\S+%)</text>", svg)


def luminance(colour):
    channels = [(int(value) / 255) ** 2.2 for value in re.findall(r"\d+", colour)]
    return sum(c * weight for c, weight in zip(channels, (0.2126, 0.7152, 0.0722), strict=True))


def test_a_flat_curve_at_the_top_has_plain_labels():
    history = [CurvePoint(epoch=n, loss=0, accuracy=1 - n / 1e5) for n in (1, 2)]
    with charts.styled():
        svg = charts.learning_curve(history, "accuracy", training=True)
    assert percentages(svg) == ["98%", "99%", "100%"]


@pytest.mark.parametrize(
    ("share", "margin", "labels"),
    [
        (1, 0, ["99.8%", "99.9%", "100.0%"]),
        (0.5, 0.9, ["0.0%", "20.0%", "40.0%", "60.0%", "80.0%", "100.0%"]),
    ],
)
def test_a_trend_has_distinct_labels_that_a_share_can_have(share, margin, labels):
    versions = {number: {"share": share, "share_margin": margin} for number in (1, 2)}
    with charts.styled():
        assert percentages(charts.trend(SHARE, versions, None)) == labels


def test_every_label_is_whole_and_legible_by_day_at_night_and_on_paper(browser, writer, tmp_path):
    report = second_night(writer, check(0.5), reason="Worse.", keystrokes_saved=1)
    report.versions = [report.versions[0].model_copy(update={"version": n}) for n in range(1, 31)]
    for point in report.data.training.history:
        point.accuracy, point.validation_accuracy, point.loss = 1, 0.9999, 1234
    words = ["W" * 20, "מילה-ארוכה-מאוד-מאוד", "노래" * 9, "अंतर्राष्ट्रीयकरण"]
    mapped = [MappedWord(word=word, x=y % 2, y=y) for y, word in enumerate(words)]
    report.data.sample_outputs.word_map = mapped
    with visiting(browser, address(report, tmp_path), PHONE) as page:
        assert page.evaluate(CUT_LABELS) == []
        assert page.locator("#versions svg text", has_text="rejected").count() == 2
        assert not scrolls_sideways(page)
        for media, scheme, is_dark in [
            ("screen", "light", False),
            ("screen", "dark", True),
            ("print", "dark", False),
        ]:
            page.emulate_media(media=media, color_scheme=scheme)
            ground, *inks = (luminance(colour) + 0.05 for colour in page.evaluate(COLOURS))
            assert (ground < 0.5) == is_dark
            assert min(max(ink / ground, ground / ink) for ink in inks) > 4.5  # WCAG's AA


def test_a_large_matrix_fits_on_paper(browser, critic, tmp_path):
    report, labels = report_of(critic), [f"Billing and refunds, 청구 {n}" for n in range(20)]
    confusion = {label: dict.fromkeys(labels, 123) for label in labels}
    report.data.decision.metrics |= classification_metrics(confusion)
    with visiting(browser, address(report, tmp_path), PAPER) as page:
        page.emulate_media(media="print")
        matrix = page.locator(".matrix").bounding_box()
        assert matrix["x"] + matrix["width"] <= PAPER["width"]
        assert (
            page.locator(".matrix td").last.evaluate("e => getComputedStyle(e).printColorAdjust")
            == "exact"
        )
