"""The features of the examples that flow through the pipeline.

Beam and TFX pay for each element, so an example is a pack of records, and a feature has one
value for each.
"""

from tensorflow_metadata.proto.v0 import schema_pb2

# From ExampleGen.
TEXT = "text"
KEY = "key"  # the hash that chose the record's split, or its fold
RECORD = "record"  # KEY, or for a passage the hash of its whole record
LABEL = "label"  # empty for next-word models
SOURCE = "source"  # in the held-out splits
CHARACTERS = "characters"
LENGTH = "length"  # a band of lengths, to slice by
WORDS = "words"  # a sample of a training pack, which tells one language from another

# StatisticsGen measures these. Ranking whole texts would be slow and say nothing.
MEASURED = (LABEL, CHARACTERS, LENGTH, WORDS)

# From Transform, with KEY and LABEL.
IDS = "ids"  # every record's token ids or n-gram buckets, end to end
COUNTS = "counts"  # how many of those each record has
PREFIXES = "prefixes"  # for each id, the window of ids before it

LENGTH_BANDS = {"under 40": 40, "40 to 159": 160, "160 to 639": 640, "640 or more": float("inf")}


def length_band(characters: int) -> str:
    return next(name for name, limit in LENGTH_BANDS.items() if characters < limit)


def record_schema() -> schema_pb2.Schema:
    schema = schema_pb2.Schema(represent_variable_length_as_ragged=True)

    def require(name: str, kind: int, **domain: object) -> None:
        rules = {"presence": {"min_fraction": 1}, "value_count": {"min": 1}}
        schema.feature.add(name=name, type=kind, **(rules if name in MEASURED else {}), **domain)

    for name in (TEXT, LABEL, SOURCE, WORDS):
        require(name, schema_pb2.BYTES)
    require(KEY, schema_pb2.INT)
    require(RECORD, schema_pb2.INT)
    require(CHARACTERS, schema_pb2.INT, int_domain={"min": 1})
    require(LENGTH, schema_pb2.BYTES, string_domain={"value": LENGTH_BANDS})
    return schema
