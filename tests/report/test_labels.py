from tests.report.stored import classification_metrics, report_of
from textmill.evaluation.label_drift import quoted
from textmill.report.page import render
from textmill.tasks.mistakes import Mistake
from textmill.text.redaction import HIDDEN

LABELS = ["billing@example.com", "400123456"]


def test_a_label_is_shown_as_written(critic):
    report = report_of(critic)
    data = report.data
    data.decision.metrics |= classification_metrics({label: {label: 5} for label in LABELS})
    data.corpus.labels["train"] = dict.fromkeys(LABELS, 9)
    mistake = Mistake(text="Late", label=LABELS[0], predicted=LABELS[1], probability=1)
    data.sample_outputs.by_task["mistakes"] = [mistake]
    report.summary.status = "rejected"
    report.summary.reason = f"The class {quoted(LABELS[0])} is gone."
    page = render(report)
    assert HIDDEN not in page
    assert f"{LABELS[0]}&#39; is gone" in page
