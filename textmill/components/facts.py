"""Leaves what is known so far in the workspace, for the report."""

import logging
from typing import Any

from tfx.components.statistics_gen import stats_artifact_utils
from tfx.types import standard_artifacts

from textmill.schemas import features
from textmill.schemas.report import Facts, TrainingText
from textmill.serving.paths import write_atomically
from textmill.serving.workspace import Workspace


def leave_facts(
    home: Workspace, statistics: standard_artifacts.ExampleStatistics, **known: Any
) -> None:
    try:
        facts = Facts(text=_training_text(statistics), **known)
        write_atomically(home.facts, facts.model_dump_json())
    except Exception:  # the report is not worth a run
        logging.exception("The report's facts were not saved.")


def _training_text(statistics: standard_artifacts.ExampleStatistics) -> TrainingText:
    """The commonest words are left out: they are counted unmasked, and may be bits of secrets."""
    measured = stats_artifact_utils.load_statistics(statistics, "train").proto().datasets[0]
    by_name = {feature.path.step[0]: feature for feature in measured.features}
    lengths = by_name[features.CHARACTERS].num_stats
    ranks = by_name[features.LENGTH].string_stats.rank_histogram.buckets
    counts = {rank.label: round(rank.sample_count) for rank in ranks}
    return TrainingText(
        total=round(lengths.mean * lengths.common_stats.tot_num_values),
        median=round(lengths.median),
        longest=round(lengths.max),
        bands={band: counts.get(band, 0) for band in features.LENGTH_BANDS},
    )
