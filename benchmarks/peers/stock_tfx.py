"""TFX's stock components around a trivial model.

One record to an example, the default 2:1 split, and Transform's statistics off. The input is a
folder with one CSV file of `text` and a `label` of 0 or 1.
"""

import argparse
import time
from pathlib import Path
from typing import Any

# isort: off
import tfx  # noqa: F401  # first: it stands in for a module that older TFDV wheels import

# isort: on
import tensorflow as tf
import tensorflow_model_analysis as tfma
import tensorflow_transform as tft
from tfx import components  # not tfx.v1, which spends seconds loading the Vertex client
from tfx.components.trainer.fn_args_utils import FnArgs
from tfx.orchestration.local.local_dag_runner import LocalDagRunner
from tfx.orchestration.metadata import sqlite_metadata_connection_config
from tfx.orchestration.pipeline import Pipeline
from tfx.orchestration.portable.launcher import Launcher
from tfx.proto import pusher_pb2

from benchmarks.timing import finish

_HERE = "benchmarks.peers.stock_tfx"  # by import path, since `module_file` builds a wheel each run
_WORDS = 10_000
_BEAM = [
    "--runner=apache_beam.runners.portability.fn_api_runner.FnApiRunner",
    "--sdk_container_image=unused",  # or TFX packages itself before every Beam job
]


def preprocessing_fn(inputs: dict[str, tf.Tensor]) -> dict[str, Any]:
    words = tf.strings.split(tf.strings.lower(tf.reshape(inputs["text"], [-1]))).to_sparse()
    ids = tft.compute_and_apply_vocabulary(words, top_k=_WORDS, num_oov_buckets=1)
    return {"ids": ids, "label": inputs["label"]}


def run_fn(arguments: FnArgs) -> None:
    """Export a weight for each word, untrained: the Trainer's time is not counted."""
    transformed = tft.TFTransformOutput(arguments.transform_output)
    model = tf.Module()
    model.transform = transformed.transform_features_layer()
    model.weights = tf.Variable(tf.zeros(_WORDS + 1))
    features = transformed.raw_feature_spec()

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "examples")])
    def serve(examples: tf.Tensor) -> tf.Tensor:
        ids = model.transform(tf.io.parse_example(examples, features))["ids"]
        weights, rows = tf.gather(model.weights, ids.values), ids.indices[:, 0]
        return tf.sigmoid(tf.math.unsorted_segment_sum(weights, rows, tf.size(examples)))[:, None]

    tf.saved_model.save(model, arguments.serving_model_dir, serve)


def eval_config() -> tfma.EvalConfig:
    anything = tfma.MetricThreshold(  # with no threshold there is no blessing, and so no push
        value_threshold=tfma.GenericValueThreshold(lower_bound={"value": 0})
    )
    metrics = [
        tfma.MetricConfig(class_name="ExampleCount", threshold=anything),
        tfma.MetricConfig(class_name="BinaryAccuracy"),
    ]
    return tfma.EvalConfig(
        model_specs=[tfma.ModelSpec(model_type=tfma.TF_GENERIC, label_key="label")],
        slicing_specs=[tfma.SlicingSpec()],
        metrics_specs=[tfma.MetricsSpec(metrics=metrics)],
    )


def build(folder: Path, root: Path) -> Pipeline:
    reading = components.CsvExampleGen(input_base=str(folder))
    examples = reading.outputs["examples"]
    measuring = components.StatisticsGen(examples)
    statistics = measuring.outputs["statistics"]
    inferring = components.SchemaGen(statistics)
    schema = inferring.outputs["schema"]
    validating = components.ExampleValidator(statistics, schema)
    transforming = components.Transform(
        examples, schema, preprocessing_fn=f"{_HERE}.preprocessing_fn", disable_statistics=True
    )
    training = components.Trainer(
        examples=transforming.outputs["transformed_examples"],
        transform_graph=transforming.outputs["transform_graph"],
        run_fn=f"{_HERE}.run_fn",
    )
    model = training.outputs["model"]
    evaluating = components.Evaluator(examples, model, eval_config=eval_config())
    serving = pusher_pb2.PushDestination(filesystem={"base_directory": str(root / "serving")})
    pushing = components.Pusher(model, evaluating.outputs["blessing"], push_destination=serving)
    steps = [reading, measuring, inferring, validating, transforming, training, evaluating, pushing]
    return Pipeline(
        pipeline_name="stock",
        pipeline_root=str(root),
        components=steps,
        metadata_connection_config=sqlite_metadata_connection_config(str(root / "metadata.sqlite")),
        beam_pipeline_args=_BEAM,
    )


def run(pipeline: Pipeline) -> dict[str, float]:
    """Each component's seconds. The local runner has no callbacks, so its launcher is wrapped."""
    spent, launch = {}, Launcher.launch

    def timed(launcher: Launcher) -> Any:
        started = time.perf_counter()
        outcome = launch(launcher)
        spent[launcher._pipeline_node.node_info.id] = time.perf_counter() - started
        return outcome

    Launcher.launch = timed
    LocalDagRunner().run(pipeline)
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("root", type=Path, help="an empty folder for the pipeline's artifacts")
    given = parser.parse_args()
    spent = run(build(given.folder, given.root))
    if not (given.root / "serving").exists():
        raise SystemExit("The stock pipeline pushed nothing.")
    finish(seconds=spent)


if __name__ == "__main__":
    main()
