import pytest

from tests.report.stored import check, report_of, second_night, with_settings
from textmill.evaluation import comparability, rules
from textmill.report.opening import opening
from textmill.report.page import render
from textmill.schemas.errors import RejectedError
from textmill.schemas.report import ReportData
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison

BEATS_TRIVIAL = Comparison(records=79, excess=-0.5, noise=0.01)


def sentences(report):
    found = opening(report)
    return [found.happened, found.quality, found.advice]


def test_a_first_version(critic):
    metrics = critic.summary["metrics"]
    assert sentences(report_of(critic)) == [
        "Version 1 of your classifier passed its checks and is now served.",
        f"It gives the right label {metrics['accuracy']:.1%} of the time on 900 cross-validated "
        "records, and there is no earlier version to compare it with.",
        'Try it with `textmill classify "some text"`, or in a browser with `textmill serve`.',
    ]


@pytest.mark.parametrize(
    ("excesses", "verdict"),
    [
        ([-0.05, 0], "better than"),
        ([-0.005, 0.005], "about as well as"),
        ([0.015, 0], "slightly worse than"),
        ([-0.05, 0.015], "partly better and partly worse than"),
    ],
)
def test_a_later_version_is_set_beside_the_last(writer, excesses, verdict):
    report = second_night(writer, *map(check, excesses), check(-0.2, part="new"))
    happened, quality, advice = sentences(report)
    assert happened.endswith("passed its checks and has replaced version 1.")
    assert quality.startswith(f"It saves a typist {report.scores['keystrokes_saved']:.1%} of")
    assert f"does {verdict} version 1 on 79 held-out records that both corpora have." in quality
    assert advice.startswith("There is nothing to do, and `textmill rollback 1`")
    assert (opening(report).tone, opening(report).waived) == ("pushed", ())


def test_a_rejection_by_the_gate_says_where_and_what_to_do(writer):
    checks = [
        check(0),
        check(0.1, part="file", name="a.txt"),
        check(0.3, part="file", name="b.txt"),
    ]
    first = report_of(writer)
    decision = rules.judge(first.settings, BEATS_TRIVIAL, checks, first.versions[0], ["app: 1.log"])
    happened, quality, advice = sentences(second_night(writer, *checks, reason=decision.reason))
    assert happened == "The candidate model was rejected, so version 1 is still served."
    assert quality.endswith("but does worse than version 1 on 79 held-out records of b.txt.")
    assert advice == (
        "Check the new or changed records in app: 1.log, or run with --accept to push it anyway."
    )


def test_other_rejections_keep_their_own_problem_and_advice(writer):
    report = second_night(writer, reason=rules.no_better_than_trivial(Settings(), "at all", 40))
    _, quality, advice = sentences(report)
    assert quality.endswith("does not beat plain word frequencies at all, on 40 held-out records.")
    assert advice.startswith("Add text, check the input")

    with pytest.raises(RejectedError) as raised:
        comparability.check_settings(Settings(task="classify"), report.data.served)
    report.data, report.summary.reason = ReportData(), str(raised.value)
    happened, quality, advice = sentences(report)
    assert happened == "The run stopped with no new model, so version 1 is still served."
    assert quality.endswith("for another task.")
    assert advice == comparability.WAYS_OUT


def test_accept_says_what_it_waived(writer):
    report = second_night(writer, keystrokes_saved=0.123)
    report.accept = True
    found = opening(report)
    assert (found.tone, found.heading) == ("unchecked", "Pushed version 2, with checks waived")
    assert found.happened.endswith("skipped checks because `--accept` was given.")
    assert found.quality.endswith("against 12.3% for version 1 in its own run.")
    assert "`textmill evaluate INPUT --against 1`" in found.advice
    assert found.waived == (
        "The comparison with version 1 on the same records.",
        "The checks that the input is like that of version 1, and not broken.",
    )
    assert all(f"<li>{one}</li>" in render(report) for one in found.waived)

    report.summary.version = 3
    assert opening(report).waived[2] == "The hold on pushes since version 2 was rolled back."


def test_accept_waives_nothing_for_a_first_version(writer):
    report = report_of(writer)
    report.accept = True
    assert opening(report) == opening(report_of(writer))


def test_the_gate_off_says_what_it_waived(writer):
    first = opening(with_settings(report_of(writer), "gate", enabled=False))
    assert first.tone == "unchecked"
    assert first.happened.endswith("is now served, but it skipped checks because the gate was off.")
    assert first.waived == ("The check that it beats plain word frequencies.",)
    later = opening(with_settings(second_night(writer), "gate", enabled=False))
    assert later.waived[:2] == (*first.waived, "The comparison with version 1 on the same records.")


def test_a_version_pushed_with_the_gate_off_stays_marked(writer):
    report = second_night(writer, check(0))
    assert "gate off" not in render(report)
    report.versions[0].settings = {"gate": {"enabled": False}}
    assert render(report).count("gate off") == 1


def test_too_few_records_to_compare_is_no_clean_pass(writer):
    found = opening(second_night(writer))
    assert (found.tone, found.heading) == ("unchecked", "Pushed version 2, not compared")


def test_a_purged_version_is_not_offered_for_a_rollback(writer):
    report = second_night(writer, check(0))
    del report.versions[0]
    assert opening(report).advice.startswith("Try it with `textmill generate`")


def test_a_push_whose_steps_left_no_data_still_opens(writer):
    report = report_of(writer)
    report.data = ReportData()
    assert opening(report) == opening(report_of(writer))
