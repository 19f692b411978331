import pytest

from textmill.cli.evaluate import _differences
from textmill.schemas.evaluation import Against, Evaluation


@pytest.mark.parametrize(
    ("same_cleaning", "verdict"), [(True, "version 2 is better"), (False, "not comparable")]
)
def test_only_versions_that_clean_alike_get_a_verdict(same_cleaning, verdict):
    common = {"metrics": {}, "trained_on": 0, "unknown_labels": {}}
    other = Against(
        version=1,
        metric="bits_per_byte",
        difference=-0.5,
        margin=0.1,
        differences={"bits_per_byte": -0.5},
        margins={"bits_per_byte": 0.1},
        same_cleaning=same_cleaning,
        **common,
    )
    found = Evaluation(version=2, task="next-word", skipped={}, against=other, **common)
    assert [row[-1] for row in _differences(found, other)] == [verdict]
