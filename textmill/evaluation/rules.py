"""The gate's rules, apart from the measuring."""

from textmill.schemas.card import ModelCard
from textmill.schemas.settings import Settings
from textmill.schemas.summary import Comparison, Decision

# A network can smooth counts a little better than the trivial model without learning anything.
_LEAST_GAIN = 0.005


def judge(
    settings: Settings, trivial: Comparison, served: Comparison | None, card: ModelCard | None
) -> Decision:
    def decide(passed: bool, reason: str, shortfall: float = 0) -> Decision:
        return Decision(
            passed=passed,
            reason=reason,
            against_trivial=trivial,
            against_served=served,
            shortfall=shortfall,
        )

    if not settings.gate.enabled:
        return decide(True, "The gate is off, so the candidate was compared with nothing.")
    baseline = settings.task_spec.trivial_model
    if not -trivial.excess > trivial.noise + _LEAST_GAIN:  # written so that NaN fails
        return decide(
            False,
            f"The candidate does not beat {baseline} by more than noise, on "
            f"{trivial.records:,} test records. Add text, check the input with `textmill inspect`, "
            "or push it unjudged with --set gate.enabled=false.",
        )
    if served is None or card is None:
        return decide(True, f"The candidate beats {baseline}.")

    # Losses are carried forward, so that many small ones cannot pass one after another.
    shortfall = max(0.0, card.shortfall + served.excess)
    metric = settings.task_spec.metrics[0].title.lower()
    verdict = (
        f"{abs(served.excess):.1%} {'worse' if served.excess > 0 else 'better'} than version "
        f"{card.version} in {metric}, on {served.records:,} test records"
    )
    if served.excess > 0 and shortfall > served.noise + settings.gate.tolerance:
        behind = f", which was {card.shortfall:.1%} behind an earlier one" if card.shortfall else ""
        return decide(
            False,
            f"The candidate is {verdict}{behind}. That is more than noise ({served.noise:.1%}) "
            f"and the tolerance ({settings.gate.tolerance:.1%}). Check what changed in the input "
            "and settings, or run with --accept to push it anyway.",
        )
    within = ", which is within noise and the tolerance" if served.excess > 0 else ""
    return decide(True, f"The candidate beats {baseline}, and is {verdict}{within}.", shortfall)
