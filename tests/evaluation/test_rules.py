from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from textmill.evaluation.comparison import compare
from textmill.evaluation.rules import judge
from textmill.pipeline.config import load_settings
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison


def versus(excess, noise=0.0):
    return Comparison(records=100, excess=excess, noise=noise)


def decide(served, shortfall=0.0, trivial=-0.2):
    card = SimpleNamespace(version=1, shortfall=shortfall)
    return judge(Settings(), versus(trivial, 0.01), served, card)


def test_noise_is_that_of_a_paired_t_test():
    differences = np.random.default_rng(0).normal(0.3, 1, 25)
    found = compare(25, differences.sum(), np.square(differences).sum(), scale=25)
    lowest = stats.ttest_1samp(differences, 0, alternative="greater").confidence_interval().low
    assert found.excess - found.noise == pytest.approx(lowest)


@pytest.mark.parametrize(
    ("trivial", "passed"), [(-0.2, True), (-0.012, False), (0.1, False), (np.nan, False)]
)
def test_the_trivial_model_must_be_beaten_by_more_than_noise(trivial, passed):
    assert decide(None, trivial=trivial).passed == passed


@pytest.mark.parametrize(
    ("excess", "noise", "passed"),
    [(-0.1, 0, True), (0.009, 0, True), (0.03, 0.025, True), (0.03, 0.005, False)],
)
def test_a_candidate_may_be_worse_only_within_noise_and_tolerance(excess, noise, passed):
    decision = decide(versus(excess, noise))
    assert decision.passed == passed
    assert ("--accept" in decision.reason) != passed


def test_tolerances_do_not_add_up():
    first = decide(versus(0.007))
    assert first.passed
    assert not decide(versus(0.007), first.shortfall).passed
    assert decide(versus(-0.05), first.shortfall).shortfall == 0


def test_an_old_shortfall_never_blocks_a_better_candidate():
    assert decide(versus(-0.001), shortfall=0.05).passed


def test_the_gate_can_be_turned_off():
    assert judge(load_settings(None, None, {"gate.enabled": False}), versus(1), None, None).passed
