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
from textmill.schemas.card import Cleaning
from textmill.schemas.records import Unit
from textmill.schemas.registry import TASKS, TOKENIZERS, tasks_where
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
    def cleaning(self) -> Cleaning:
        chosen = {"lowercase": self.lowercase, "lossy": self.tokenizer.lossy}
        return Cleaning.model_validate(self.text.model_dump() | chosen)

    def for_data_steps(self) -> "Settings":
        """Only what ExampleGen and Transform depend on, so other changes find them cached."""
        own = self.network_spec
        model = ModelSettings(
            network=self._networks_where(lambda other: other.reads == own.reads)[0],
            **self.model.model_dump(include=set(own.feature_settings)),
        )
        return Settings(
            **self.model_dump(include={"task", "data", "text", "completion"}),
            model=model,
            gate=GateSettings(enabled=False),
        )

    def _networks_where(self, condition: Callable[[NetworkSpec], object]) -> list[str]:
        return [name for name, spec in self.task_spec.networks.items() if condition(spec)]

    @model_validator(mode="after")
    def _check_network(self) -> Self:
        chosen, networks = f"model.network={self.network}", self.task_spec.networks
        if self.network not in networks:
            owners = tasks_where(lambda task: self.network in task.networks)
            raise ValueError(f"{chosen} is only for --task {owners}; use {' or '.join(networks)}")
        spec = networks[self.network]
        if self.model.bidirectional and not spec.bidirectional:
            others = " or ".join(self._networks_where(lambda other: other.bidirectional))
            raise ValueError(f"model.bidirectional needs model.network={others}")
        if self.model.encoder and (self.text.morphemes or not spec.with_encoder):
            raise ValueError("--encoder is for a classifier of ngrams, without text.morphemes")
        if spec.needs_max_tokens and not self.text.max_tokens:
            raise ValueError(f"{chosen} needs a fixed length; set text.max_tokens")
        if not spec.uses_gpu and (self.training.device == "gpu" or self.training.gpus > 1):
            others = " or ".join(self._networks_where(lambda other: other.uses_gpu))
            raise ValueError(
                f"{chosen} trains on the CPU" + (others and f"; for a GPU, use {others}")
            )
        return self

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        if self.training.device == "cpu" and self.training.gpus > 1:
            raise ValueError("training.gpus needs training.device=gpu")
        if self.data.validation_share + self.data.test_share >= 1:
            raise ValueError("data.validation_share and data.test_share leave nothing to train on")
        if len(self.data.label_columns) > 1 and not self.task_spec.several_labels:
            able = tasks_where(lambda task: task.several_labels)
            raise ValueError(f"several label columns are for --task {able}")
        if self.data.folds == 1:
            raise ValueError("data.folds must be 2 or more, or 0 to hold records out instead")
        if self.data.folds and not self.task_spec.cross_validates:
            able = tasks_where(lambda task: task.cross_validates)
            raise ValueError(f"data.folds is only for --task {able}")
        if self.data.folds and self.data.validation:
            raise ValueError("data.folds takes the place of --validation; give only one")
        if self.gate.max_copying is not None and "generate" not in self.task_spec.actions:
            raise ValueError(
                f"gate.max_copying is for models that write; a {self.task_spec.noun} writes no text"
            )
        completion = self.completion
        if (completion.files or completion.never) and "complete" not in self.task_spec.actions:
            raise ValueError(
                f"a {self.task_spec.noun} offers no words, so it takes no list of them"
            )
        if completion.word_list and not self.has_complete_signature:
            raise ValueError("--word-list needs the mixture, on a forward network that reads words")
        if self.gate.enabled and not (self.data.test or self.data.test_share or self.data.folds):
            raise ValueError("the gate needs a test split; set gate.enabled=false to go without")
        return self
