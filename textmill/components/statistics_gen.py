"""StatisticsGen: measures the training split."""

from typing import Any

from tfx.components import StatisticsGen
from tfx.components.statistics_gen import stats_artifact_utils
from tfx.types import BaseChannel, standard_artifacts

from textmill.corpus.keys import digest
from textmill.evaluation.drift import Profile
from textmill.schemas import features
from textmill.schemas.report import TrainingText
from textmill.workarounds.tfdv_import import import_tfdv


def statistics_gen(examples: BaseChannel) -> StatisticsGen:
    return StatisticsGen(
        examples=examples,
        stats_options=import_tfdv().StatsOptions(feature_allowlist=list(features.MEASURED)),
        exclude_splits=["validation", "test"],
    )


def _by_feature(statistics: standard_artifacts.ExampleStatistics) -> dict[str, Any]:
    measured = stats_artifact_utils.load_statistics(statistics, "train").proto().datasets[0]
    return {feature.path.step[0]: feature for feature in measured.features}


def _total(numbers: Any) -> float:
    return numbers.mean * numbers.common_stats.tot_num_values


def profile_of(statistics: standard_artifacts.ExampleStatistics) -> Profile:
    by_name = _by_feature(statistics)
    words = by_name[features.WORDS].string_stats
    sampled = words.common_stats.tot_num_values
    return Profile(
        characters=_total(by_name[features.CHARACTERS].num_stats),
        shares={digest(r.label): r.sample_count / sampled for r in words.rank_histogram.buckets},
        sampled_words=sampled,
    )


def training_text(statistics: standard_artifacts.ExampleStatistics) -> TrainingText:
    """The commonest words are left out: they are counted unmasked, and may be bits of secrets."""
    by_name = _by_feature(statistics)
    lengths = by_name[features.CHARACTERS].num_stats
    ranks = by_name[features.LENGTH].string_stats.rank_histogram.buckets
    counts = {rank.label: round(rank.sample_count) for rank in ranks}
    return TrainingText(
        total=round(_total(lengths)),
        median=round(lengths.median),
        longest=round(lengths.max),
        bands={band: counts.get(band, 0) for band in features.LENGTH_BANDS},
    )
