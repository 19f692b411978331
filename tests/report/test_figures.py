"""Each figure has one name and one value, a meaning, and the records that it was measured on."""

import html
import re

import pytest

from tests.report.stored import check, report_of, second_night, with_settings
from textmill.report.page import render
from textmill.schemas.report import ReportData
from textmill.schemas.settings import Settings


def text_of(report, start="<main>"):
    body = render(report).partition(start)[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def assert_explained_where_first_named(text, metrics):
    for metric in metrics:
        assert text.count(metric.meaning) == 1, metric.title
        named = text.lower().index(metric.title.lower())
        assert 0 < text.index(metric.meaning) - named < 150, metric.title


def test_next_word_metrics_are_explained(writer):
    report = second_night(writer, check(0), check(0, "network_bits_per_byte"))
    task = report.settings.task_spec
    assert_explained_where_first_named(text_of(report), {*task.metrics, *task.gated})


@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_classifier_metrics_are_explained(critic, task):
    report = report_of(critic)
    report.settings = Settings(task=task)
    report.data.decision.slices, report.versions = [], []
    report.data.decision.metrics |= {"micro_f1": 0.5, "exact": 0.25}
    text = text_of(report)
    assert_explained_where_first_named(text, report.settings.task_spec.metrics)
    assert ("--set model.network=lstm" in text) == ("lstm" in report.settings.task_spec.networks)


def test_a_run_that_stopped_early_explains_the_metrics_of_its_versions(writer):
    report = second_night(writer, reason="It is another corpus.")
    report.data = ReportData()
    assert_explained_where_first_named(text_of(report), report.settings.task_spec.metrics[:3])


def test_the_gate_gives_differences_and_no_second_values(writer, critic):
    report = second_night(writer, check(0.123), reason="Worse (7.777 against 8.888): run again.")
    text = text_of(report, "<body>")
    assert "12.3% worse failed 2.0% On 79 held-out records that both corpora have." in text
    assert not re.search("7.777|8.888", text)
    # The tolerance in log loss is a share of 3, and not of the served model's figure.
    assert "0.030 better passed 0.060" in text_of(second_night(critic, check(-0.01, "log_loss")))


def test_the_curve_is_not_named_as_a_test_figure_nor_drawn_from_sampled_words(writer):
    report = report_of(writer)
    for point in report.data.training.history:
        point.accuracy, point.validation_accuracy = 0.9, 0.3
    report.data.training.schedule.softmax_samples = 5
    text = text_of(report)
    curve = text[text.index("The network's own top-1 while training") : text.index("Loss is the")]
    assert re.findall(r"(\d+)%", curve) == ["28", "29", "30", "31", "32"]
    assert "Training records" not in curve
    assert "Accuracy" not in text


def test_figures_say_what_they_were_measured_on(writer, critic):
    scores, text = writer.summary["metrics"], text_of(report_of(writer))
    assert f"On {scores['records']:.0f} test records. The model is as unsure" in text
    assert f"choose from. On {scores['typed_words']} words of the test records" in text
    assert f"its training text. On {scores['generated_words']} generated words" in text

    text = text_of(report_of(critic))
    assert "On 900 cross-validated records. How often a record of one class" in text
    assert "test records" not in text
    assert "test records" not in text_of(with_settings(report_of(writer), "data", test_share=0))


def test_a_difference_too_small_to_show_is_none(critic):
    slight = check(-1e-5, "log_loss").model_copy(update={"noise": 1e-6})
    text = text_of(second_night(critic, slight), "<body>")
    assert "does about as well as version 1" in text
    assert "Log loss the same passed" in text
