import re
from pathlib import Path

import pytest

from tests.browser import DESKTOP, PHONE, scrolls_sideways, visiting
from tests.report import planted
from tests.report.stored import address, classification_metrics, report_of
from textmill.schemas.report import MappedWord, ReportData
from textmill.schemas.summary import RunSummary
from textmill.tasks.mistakes import Mistake, Pair
from textmill.tasks.next_word.samples import Sample

COMMON = ["training", "comparison", "slices", "embeddings", "corpus", "versions", "steps"]
MARKUP = "</td><script>alert(1)</script><img src=x>{{7*7}}"


def sections(page):
    return {section.get_attribute("id") for section in page.locator("section").all()}


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_a_next_word_report(browser, writer, viewport):
    metrics = writer.summary["metrics"]
    with visiting(browser, Path(writer.summary["report"]).as_uri(), viewport) as page:
        assert page.inner_text("h1") == "Pushed version 1"
        assert page.locator("#opening p").count() == 3
        assert page.locator("#opening code").all_inner_texts() == [
            "textmill generate",
            "textmill serve",
        ]
        assert str(writer.workspace) in page.inner_text("#workspace")
        assert sections(page) == {*COMMON, "samples"}
        for figure in ("keystrokes_saved", "copying"):
            assert page.inner_text(f"#{figure} b") == f"{metrics[figure]:.1%}"
        assert f"{metrics['trivial_bits_per_byte']:.3f}" in page.inner_text("#comparison")
        assert "village.txt" in page.inner_text("#slices")
        assert page.locator("#training svg").count() == 2
        assert page.locator("#samples h3").count() == 4
        assert "the" in page.locator("#embeddings svg text").all_text_contents()
        assert "Train" in page.inner_text("#steps")
        assert not scrolls_sideways(page)


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_a_classifier_report(browser, critic, viewport):
    metrics = critic.summary["metrics"]
    with visiting(browser, Path(critic.summary["report"]).as_uri(), viewport) as page:
        assert sections(page) == {*COMMON, "routing", "classes", "confusion", "mistakes"}
        assert page.inner_text("#accuracy b") == f"{metrics['accuracy']:.1%}"
        right = [str(metrics["confusion"][label][label]) for label in ("bad", "good")]
        assert page.locator(".matrix .right").all_inner_texts() == right
        assert not scrolls_sideways(page)


def test_file_names_stay_text_and_keep_their_secrets(browser, planted_words):
    with visiting(browser, Path(planted_words.summary["report"]).as_uri(), PHONE) as page:
        assert planted.MARKUP_NAME in page.inner_text("#slices")
        assert "from [masked]" in page.inner_text("#slices")
        assert page.locator("img").count() == 0


def test_labels_and_text_stay_text(browser, critic, tmp_path):
    report = report_of(critic)
    data, labels = (
        report.data,
        [MARKUP, planted.REPEATED[0], "\x1b[31m\u202e", "x" * 20 + " y" * 99],
    )
    labels += [f"class {number}" for number in range(70)]
    confusion = {label: {label: 5} for label in labels} | {MARKUP: dict.fromkeys(labels[:4], 2)}
    data.decision.metrics |= classification_metrics(confusion)
    data.corpus.labels["train"] = dict.fromkeys(labels, 9)
    mistakes = [Mistake(text=MARKUP, label=MARKUP, predicted=labels[1], probability=1)]
    pairs = [Pair(classes=labels[:2], records=2, examples=mistakes)]
    data.sample_outputs.by_task |= {"mistakes": mistakes, "pairs": pairs}
    words = ["<script>", r"$\oops{$", "&amp;", "노래", "שיר", "गीत", "🎵", "]]>-->", "#000001"]
    data.sample_outputs.word_map = [MappedWord(word=w, x=y % 2, y=y) for y, w in enumerate(words)]
    report.inputs, report.summary.reason = labels, " ".join(labels[:3]) + "\udc80"
    report.summary.status, report.workspace = "rejected", MARKUP
    with visiting(browser, address(report, tmp_path), PHONE) as page:
        assert page.locator("script, img").count() == 0
        for place in (
            "#opening",
            "#workspace",
            "#classes",
            "#pairs",
            "#confusion",
            "#mistakes",
            "#corpus",
        ):
            assert MARKUP in page.inner_text(place)
        assert page.locator("#embeddings svg text").all_text_contents() == words
        assert labels[1] in page.inner_text("#confusion")
        assert not re.search("[\x1b\u202e]", page.content())
        assert page.locator(".matrix .right").count() == 20
        assert page.locator("#classes tbody th").all_inner_texts()[0] == MARKUP  # the weakest
        assert not scrolls_sideways(page)


def test_samples_stay_text(browser, writer, tmp_path):
    report = report_of(writer)
    sample = Sample(temperature=0, prompt=MARKUP, continuation=MARKUP)
    report.data.sample_outputs.by_task["samples"] = [sample]
    with visiting(browser, address(report, tmp_path), PHONE) as page:
        assert page.locator("script, img").count() == 0
        assert MARKUP * 2 in page.inner_text("#samples")
        assert not scrolls_sideways(page)


def test_the_served_model_and_the_trend(browser, writer, tmp_path):
    report = report_of(writer)
    served = report.versions[0].model_copy(deep=True, update={"version": 7})
    served.metrics["bits_per_byte"] = 9.876
    report.data.served, report.summary.status, report.summary.version = served, "rejected", 7
    report.versions.append(served)
    with visiting(browser, address(report, tmp_path)) as page:
        assert "version 7 is still served" in page.inner_text("header")
        assert "9.876" in page.inner_text("#comparison")
        ticks = page.locator("#versions svg").first.locator("text").all_text_contents()
        assert ticks[:3] == ["1", "7", "rejected"]


@pytest.mark.parametrize("corpus_is_known", [True, False])
def test_a_run_that_stopped_before_training(browser, writer, tmp_path, corpus_is_known):
    report = report_of(writer)
    known = {"corpus": report.data.corpus, "text": report.data.text, "served": report.versions[0]}
    report.data = ReportData(**known) if corpus_is_known else ReportData()
    report.summary = RunSummary(status="rejected", reason="It is another corpus.", version=1)
    with visiting(browser, address(report, tmp_path)) as page:
        assert page.inner_text("h1") == "Rejected"
        assert "It is another corpus." in page.inner_text("#opening")
        assert sections(page) == {"versions", *["corpus"] * corpus_is_known}
