"""A real TFDS data set, built offline."""

CLASSES = ["negative", "positive"]
SPLITS = {
    "train": [("a fine café", 1), ("a dull film", 0), ("fine work", 1)],
    "test": [("dull work", 0), ("nobody rated this", -1)],
}


def build_tfds_sample(data_dir, splits=SPLITS, name="textmill_sample"):
    """Store splits of (text, index into CLASSES), and return the input that names them.

    The name resolves when TFDS_DATA_DIR is `data_dir`. `tfds:{data_dir}/{name}/1.0.0` always does.
    """
    import tensorflow_datasets as tfds
    from tensorflow_datasets.core.utils import gcs_utils

    gcs_utils._is_gcs_disabled = True  # never look for the public bucket
    tfds.dataset_builders.store_as_tfds_dataset(
        name=name,
        version="1.0.0",
        features=tfds.features.FeaturesDict(
            {"text": tfds.features.Text(), "label": tfds.features.ClassLabel(names=CLASSES)}
        ),
        split_datasets={
            split: [(key, {"text": text, "label": label}) for key, (text, label) in enumerate(rows)]
            for split, rows in splits.items()
        },
        data_dir=data_dir,
        download_config=tfds.download.DownloadConfig(try_download_gcs=False),
        disable_shuffling=True,
    )
    return f"tfds:{name}"
