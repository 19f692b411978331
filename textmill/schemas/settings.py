"""Every setting of a run. `None` means that textmill fits the value to the task and corpus."""

from collections.abc import Callable, Iterable
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from textmill.schemas import limits
from textmill.schemas.agreement import check_agreement, check_network
from textmill.schemas.card import Cleaning
from textmill.schemas.records import Unit
from textmill.schemas.registry import TASKS, TOKENIZERS
from textmill.schemas.task import NetworkSpec, TaskSpec
from textmill.schemas.tokenizer import Tokenizer
from textmill.schemas.validators import (
    OneOf,
    as_list,
    known_encoding,
    one_or_several,
    valid_pattern,
    valid_replacement,
)


def _network_names() -> Iterable[str]:
    return {name: None for task in TASKS.values() for name in task.networks}


Share = Annotated[float, Field(ge=0, lt=1)]
OneOrMany = BeforeValidator(as_list)
Pattern = Annotated[str, AfterValidator(valid_pattern)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )


class DataSettings(Section):
    """What is read, and how it is split."""

    unit: Unit | None = None
    """One record of a text file or document. Automatic: `file` in class folders, else by layout."""
    text_column: Annotated[str | list[str], AfterValidator(one_or_several)] | None = None
    """The column, key or dotted path that holds the text. Several are joined."""
    label_column: Annotated[str | list[str], AfterValidator(one_or_several)] | None = None
    """The column or key that holds the label. For `multilabel`, several with 0 or 1 in each."""
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    """What stands between the labels in a cell. Automatic: a comma, semicolon, bar or line end."""
    authors: Annotated[list[str], OneOrMany] = []
    """Keep only the mail and chat messages of these names, addresses or account ids."""
    encoding: Annotated[str, AfterValidator(known_encoding)] | None = None
    """The encoding of every text file. Automatic: detected for each file."""
    validation: Annotated[list[str], OneOrMany] = []
    """Input to use whole as the validation split."""
    test: Annotated[list[str], OneOrMany] = []
    """Input to use whole as the test split."""
    validation_share: Share = 0.05
    """The share held out to stop training. With 0, every epoch runs and the last weights stay."""
    test_share: Share = 0.05
    """The share held out for metrics and the gate. With 0, metrics are on the training text."""
    folds: Annotated[int, Field(ge=0, le=20)] | None = None
    """Cross-validate a classifier, and hold nothing out. Automatic: 5 up to 5,000 records."""
    drop: Annotated[list[str], OneOrMany] = []
    """Skip records that are exactly one of these texts."""
    drop_patterns: Annotated[list[Pattern], OneOrMany] = []
    """Skip records in which one of these Python regular expressions finds a match."""
    drop_duplicates: bool = False
    """Train on one copy of each record."""

    @property
    def text_columns(self) -> list[str]:
        return as_list(self.text_column or [])

    @property
    def label_columns(self) -> list[str]:
        return as_list(self.label_column or [])


class TextSettings(Section):
    """How text becomes tokens."""

    tokenizer: Annotated[str, AfterValidator(OneOf(TOKENIZERS.keys))] = "word"
    """`whitespace` leaves tokens as they are, and `keras` follows Keras's legacy Tokenizer."""
    morphemes: bool = False
    """Split Korean into morphemes with Okt first. Needs the extra `korean`."""
    lowercase: bool | None = None
    """Automatic: on for classifiers and Keras tokens."""
    mask_secrets: bool = True
    """Turn e-mail and IP addresses, long numbers, passwords and keys into the unknown word."""
    replace: list[Annotated[tuple[str, str], AfterValidator(valid_replacement)]] = []
    """Pairs of an RE2 pattern and its replacement, applied in order after lower-casing."""
    vocabulary_size: Annotated[int, Field(ge=1, le=limits.VOCABULARY_SIZE)] = 50_000
    """The most words to know. The commonest are kept."""
    min_count: PositiveInt = 2
    """A word that fewer records hold is unknown, however often they repeat it."""
    max_tokens: PositiveInt | None = None
    """Cut each record to this many tokens. Automatic: nothing is cut."""
    keep: Literal["first", "last"] = "first"
    """Which end of a record `max_tokens` keeps."""
    predict_ends: bool = True
    """Whether a next-word model also learns each record's first word and its end."""


class ModelSettings(Section):
    """The network."""

    network: Annotated[str, AfterValidator(OneOf(_network_names))] | None = None
    """Automatic: `lstm` for next words, `ngrams` to classify. The last three only classify."""
    encoder: str | None = None
    """A sentence encoder for `ngrams`, by its folder or its name on Hugging Face."""
    layers: Annotated[list[PositiveInt], OneOrMany, Field(min_length=1)] | None = None
    """The width of each recurrent layer."""
    embedding: PositiveInt | None = None
    """The width of a word's vector."""
    bidirectional: bool = False
    """Read in both directions. A next-word model then trains on explicit prefix windows."""
    context: PositiveInt = 20
    """The tokens in a prefix window of a bidirectional next-word model."""
    tied: bool = True
    """Whether a next-word model's softmax shares the embedding's weights."""
    dense: Annotated[list[PositiveInt], OneOrMany] = []
    """The widths of ReLU layers before a classifier's output."""
    dropout: Share | None = None
    """The share of each layer's outputs dropped in training."""


class TrainingSettings(Section):
    """The schedule."""

    epochs: PositiveInt | None = None
    """The most passes over the training text."""
    batch_size: PositiveInt | None = None
    """Rows in a batch."""
    window: PositiveInt | None = None
    """Tokens in a row, for forward-only next-word models. State carries from batch to batch."""
    learning_rate: PositiveFloat | None = None
    """Adam's peak rate."""
    momentum: Share | None = None
    """Adam's first beta."""
    schedule: Literal["decay", "constant"] = "decay"
    """`decay` warms up, holds, then falls to zero."""
    weight_decay: Annotated[float, Field(ge=0)] | None = None
    """AdamW's decay."""
    softmax_samples: NonNegativeInt | None = None
    """Words scored in each step of a sampled softmax. With 0, the softmax is full."""
    cost: PositiveFloat | None = None
    """The C of `ngrams`, which reads no other schedule. Automatic: chosen on held-out records."""
    patience: PositiveInt = 3
    """Stop after this many validations in a row with no gain."""
    max_steps: PositiveInt | None = None
    """Fit the schedule into this many steps. Automatic: no limit."""
    max_minutes: PositiveFloat | None = None
    """Stop after this long and keep the best weights so far. Automatic: no limit."""
    device: Literal["cpu", "gpu"] | None = None
    """With `gpu`, finding none is an error. Automatic: a GPU where there is one."""
    gpus: PositiveInt = 1
    """How many GPUs share the rows of each batch."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """The same data, settings and seed give the same model on one machine's CPU."""


class CompletionSettings(Section):
    """What a next-word model offers."""

    mixture: bool = True
    """Mix n-gram counts and the words of the text being typed into the network's predictions."""
    word_list: str | None = None
    """A file of words to fall back on, one a line, with the likeliest first."""
    never: Annotated[list[str], OneOrMany] = []
    """Words and phrases that are never offered or generated, whatever their case or accents."""
    never_list: str | None = None
    """A file of more of them, one a line."""

    @property
    def files(self) -> list[str]:
        return [path for path in (self.word_list, self.never_list) if path]


class GateSettings(Section):
    """When a candidate is pushed."""

    enabled: bool = True
    """With `false`, a candidate is pushed without being compared with any other model."""
    tolerance: Share = 0.01
    """How much worse than the best model so far a candidate may be. 0.01 is a point of F1."""
    max_copying: Share | None = None
    """Reject a model that copies more than this share of its words. Automatic: no limit."""


class ExportSettings(Section):
    """The portable export, for Python without TensorFlow and for the browser."""

    portable: bool = False
    """Put one inside each version, checked against the SavedModel before the push."""
    max_megabytes: PositiveFloat | None = None
    """The same, pruned to this size. Automatic: nothing is pruned."""

    @property
    def wanted(self) -> bool:
        return self.portable or self.max_megabytes is not None


class BeamSettings(Section):
    """Where the data steps run. The records and vocabulary are the same on each engine."""

    engine: Literal["local", "flink", "dataflow"] = "local"
    """Beam's runner."""
    workers: PositiveInt | None = None
    """Local processes, Flink's parallelism or Dataflow's most workers. Automatic: 1 if local."""
    image: str | None = None
    """The workers' container image, which sees only gs:// paths. Dataflow needs it."""
    worker_pool: str | None = None
    """Where each Flink task manager finds a pool of workers, such as `localhost:50000`."""
    flink_master: str | None = None
    """The Flink cluster's REST address, such as `localhost:8081`."""
    project: str | None = None
    """Dataflow's Google Cloud project id."""
    region: str | None = None
    """Dataflow's region."""


class KeepSettings(Section):
    """What stays on disk."""

    versions: Annotated[int, Field(ge=2)] = 5
    """How many of the newest versions stay in the serving directory."""


class Settings(Section):
    task: Annotated[str, AfterValidator(OneOf(TASKS.keys))] = "next-word"
    """What the model does."""
    data: DataSettings = DataSettings()
    text: TextSettings = TextSettings()
    model: ModelSettings = ModelSettings()
    training: TrainingSettings = TrainingSettings()
    completion: CompletionSettings = CompletionSettings()
    gate: GateSettings = GateSettings()
    export: ExportSettings = ExportSettings()
    beam: BeamSettings = BeamSettings()
    keep: KeepSettings = KeepSettings()

    @property
    def task_spec(self) -> TaskSpec:
        return TASKS[self.task]

    @property
    def network(self) -> str:
        return self.model.network or next(iter(self.task_spec.networks))

    @property
    def network_spec(self) -> NetworkSpec:
        named = self.task_spec.networks[self.network]
        if self.model.encoder and named.with_encoder:
            return named.with_encoder
        return named.bidirectional if self.model.bidirectional and named.bidirectional else named

    @property
    def tokenizer(self) -> Tokenizer:
        return TOKENIZERS[self.text.tokenizer]

    @property
    def lowercase(self) -> bool:
        if self.text.lowercase is None:
            return self.task_spec.lowercase or self.tokenizer.lowercase
        return self.text.lowercase

    @property
    def has_mixture(self) -> bool:
        return self.completion.mixture and "complete" in self.task_spec.actions

    @property
    def has_complete_signature(self) -> bool:
        """If not, `complete` makes edits of the model's suggestions."""
        by_word = not (self.tokenizer.by_character or self.text.morphemes)
        return self.has_mixture and by_word and not self.model.bidirectional

    @property
    def export_obstacle(self) -> str | None:
        """The setting that rules out a portable export."""
        completes = "complete" in self.task_spec.actions
        obstacles = {
            "text.morphemes=true": self.text.morphemes,
            "model.encoder": self.model.encoder,
            "model.bidirectional=true": self.model.bidirectional,
            f"model.network={self.network}": not self.network_spec.portable,
            f"text.tokenizer={self.text.tokenizer}": completes and self.tokenizer.by_character,
            "completion.mixture=false": completes and not self.completion.mixture,
        }
        return next((name for name, applies in obstacles.items() if applies), None)

    @property
    def cleaning(self) -> Cleaning:
        chosen = {"lowercase": self.lowercase, "lossy": self.tokenizer.lossy}
        return Cleaning.model_validate(self.text.model_dump() | chosen)

    def for_data_steps(self) -> "Settings":
        """Only what ExampleGen and Transform depend on, so other changes find them cached."""
        own = self.network_spec
        model = ModelSettings(
            network=self.networks_where(lambda other: other.reads == own.reads)[0],
            **self.model.model_dump(include=set(own.feature_settings)),
        )
        # Pruning's cost can only be measured on records that the whole model has not seen.
        folds = 0 if self.export.max_megabytes else self.data.folds
        return Settings(
            **self.model_dump(include={"task", "text", "completion"}),
            data=self.data.model_copy(update={"folds": folds}),
            model=model,
            gate=GateSettings(enabled=False),
        )

    def networks_where(self, condition: Callable[[NetworkSpec], object]) -> list[str]:
        return [name for name, spec in self.task_spec.networks.items() if condition(spec)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_network(self)
        check_agreement(self)
        return self
