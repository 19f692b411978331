from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from textmill.evaluation.comparison import Estimate, compare
from textmill.evaluation.pairing import Paired
from textmill.evaluation.rules import check_all, judge
from textmill.pipeline.config import load_settings
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison


def versus(excess, noise=0.0):
    return Comparison(records=100, excess=excess, noise=noise)


def estimates(outputs, labels):
    cost = Estimate.of_mean(outputs["cost"])
    return {"bits_per_byte": cost, "network_bits_per_byte": cost}


def decide(extra_costs, shortfall=0.0, sources=None, known=None):
    """The served model pays 1 for each record."""
    ones, blanks = np.ones(len(extra_costs)), np.full(len(extra_costs), "", object)
    sources = blanks if sources is None else np.array(sources, object)
    known = ones > 0 if known is None else known
    paired = Paired({"cost": ones + extra_costs}, {"cost": ones}, blanks, sources, known)
    checks = check_all(Settings(), paired, estimates, shortfall, only_added=True)
    card = SimpleNamespace(version=1, shortfall=shortfall)
    return judge(Settings(), versus(-0.2), checks, card, ["tonight.txt"])


def costs(excess, deviation=0.0, records=100):
    return excess + deviation * np.resize([-1, 1], records)


def test_noise_is_that_of_a_paired_t_test():
    differences = np.random.default_rng(0).normal(0.3, 1, 25)
    found = compare(25, differences.sum(), np.square(differences).sum(), scale=25)
    lowest = stats.ttest_1samp(differences, 0, alternative="greater").confidence_interval().low
    assert found.excess - found.noise == pytest.approx(lowest)
    assert Estimate.of_mean(differences).noise() == pytest.approx(found.noise)


@pytest.mark.parametrize(
    ("trivial", "passed"), [(-0.2, True), (-0.012, False), (0.1, False), (np.nan, False)]
)
def test_the_trivial_model_must_be_beaten_by_more_than_noise(trivial, passed):
    assert judge(Settings(), versus(trivial, 0.01)).passed == passed


@pytest.mark.parametrize(
    ("excess", "deviation", "passed"),
    [(-0.1, 0, True), (0.009, 0, True), (0.03, 0.15, True), (0.03, 0.03, False)],
)
def test_a_candidate_may_be_worse_only_within_noise_and_tolerance(excess, deviation, passed):
    decision = decide(costs(excess, deviation))
    assert decision.passed == passed
    assert ("--accept" in decision.reason) != passed


def test_tolerances_do_not_add_up():
    first = decide(costs(0.007))
    assert first.passed
    assert not decide(costs(0.007), first.shortfall).passed
    assert decide(costs(-0.05), first.shortfall).shortfall == 0


def test_an_old_shortfall_never_blocks_a_better_candidate():
    assert decide(costs(-0.001), shortfall=0.05).passed


@pytest.mark.parametrize(("loss", "deviation"), [(0.005, 0), (0.008, 0.1), (0.036, 0)])
def test_a_gain_on_new_records_does_not_pay_for_a_loss_on_the_known(loss, deviation):
    decision = decide(np.r_[costs(loss, deviation), costs(-0.8)], known=np.arange(200) < 100)
    assert not decision.passed
    assert "tonight.txt" in decision.reason


def test_one_file_that_got_much_worse_is_named():
    decision = decide(
        np.r_[costs(0.3, records=20), costs(-0.05, records=180)],
        sources=["a.txt"] * 20 + ["b.txt"] * 180,
    )
    assert not decision.passed
    assert "records of a.txt" in decision.reason


def test_chance_among_150_slices_seldom_rejects():
    random, files = np.random.default_rng(0), np.repeat([f"{n}.txt" for n in range(150)], 12)
    nights = [decide(random.normal(0, 0.5, len(files)), sources=files) for _ in range(40)]
    assert sum(not night.passed for night in nights) <= 2


def test_the_gate_can_be_turned_off():
    assert judge(load_settings(None, None, {"gate.enabled": False}), versus(1)).passed
