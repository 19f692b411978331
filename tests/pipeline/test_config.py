import pytest

from textmill.cli.options import SettingsOptions
from textmill.pipeline.config import load_settings, parse_assignment, recipes
from textmill.schemas.errors import InputError


def test_later_layers_win(tmp_path):
    config = tmp_path / "my.yaml"
    config.write_bytes(
        "model:\r\n  embedding: 7\r\ntraining.epochs: 8\r\ngate:\r\n".encode("utf-8-sig")
    )
    settings = load_settings("ballad", config, dict([parse_assignment("training.epochs=9")]))
    assert (settings.model.layers, settings.model.embedding, settings.training.epochs) == (
        [20],
        7,
        9,
    )


@pytest.mark.parametrize(
    ("assignment", "value"),
    [
        ("data.text_column=no", "no"),
        ("data.text_column=007", "007"),
        ("data.drop=a: b", ["a: b"]),
        ("data.drop=[yes, 1.0]", ["yes", "1.0"]),
        ("data.drop=[Chorus]", ["Chorus"]),
        ("model.layers=[8, 4]", [8, 4]),
        ("model.layers=8", [8]),
        ("training.learning_rate=1e-3", 0.001),
        ("gate.enabled=False", False),
        ("training.epochs=null", None),
    ],
)
def test_values_mean_what_was_typed(assignment, value):
    key, parsed = parse_assignment(assignment)
    section, name = key.split(".")
    assert getattr(getattr(load_settings(None, None, {key: parsed}), section), name) == value


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epochs": 3}, "nearest is 'training.epochs'"),
        ({"model": {"dropuot": 3}}, "nearest is 'model.dropout'"),
        ({"input": "songs"}, "nearest is 'inputs'"),
        ({"workspace": "models"}, "or in the config file"),
        ({"training.epochs": "0"}, "'0' for training.epochs"),
        ({"training.learning_rate": "nan"}, "training.learning_rate"),
        ({"text.vocabulary_size": 2_000_000}, "1000000"),
        ({"data.encoding": "hex"}, "not an encoding"),
        ({"data.drop_patterns": "("}, "not a regular expression"),
        ({"text.replace": [["(?<=a)b", ""]]}, "not an RE2 pattern"),
        ({"model.network": "ngrams"}, "only for --task classify or multilabel; use lstm or gru"),
        ({"task": "translate"}, "one of next-word, classify"),
        ({"text.tokenizer": "bytes"}, "one of word, character, whitespace, keras"),
        ({"task": "classify", "model.bidirectional": True}, "needs model.network=lstm or gru"),
        ({"task": "classify", "model.network": "flatten"}, "set text.max_tokens"),
        ({"task": "classify", "training.device": "gpu"}, "ngrams trains on the CPU"),
        ({"data.test_share": 0}, "gate.enabled=false"),
    ],
)
def test_bad_settings_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        load_settings(None, None, options)


def test_the_command_line_overrides_the_files_input_and_workspace(tmp_path):
    (config := tmp_path / "my.yaml").write_text("inputs: songs\nworkspace: models\ntask: classify")
    given = SettingsOptions(config=config)
    assert given.places(None, None) == (["songs"], "models")
    assert given.places(["a", "b"], "other") == (["a", "b"], "other")
    assert load_settings(None, config, {}) == load_settings(None, None, {"task": "classify"})
    with pytest.raises(InputError, match="There is no input"):
        SettingsOptions().places(None, None)
    config.write_text("workspace: [a, b]")
    with pytest.raises(InputError, match="`workspace` a path"):
        given.places(["a"], None)


def test_broken_yaml_names_its_line(tmp_path):
    (tmp_path / "bad.yaml").write_text("model:\n  layers: [1,\n task: }")
    with pytest.raises(InputError, match=r"bad\.yaml, line 3"):
        load_settings(None, tmp_path / "bad.yaml", {})


@pytest.mark.parametrize("name", recipes())
def test_a_printed_recipe_is_an_ordinary_config(tmp_path, name):
    (tmp_path / "copy.yaml").write_text(recipes()[name], encoding="utf-8")
    assert load_settings(None, tmp_path / "copy.yaml", {}) == load_settings(name, None, {})


def test_training_settings_do_not_reach_the_data_steps():
    changed = load_settings(None, None, {"training.epochs": 1, "model": {"network": "gru"}})
    assert changed.for_data_steps() == load_settings(None, None, {}).for_data_steps()
