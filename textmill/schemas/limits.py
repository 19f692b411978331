"""Stated limits. Input past one is refused at once."""

VOCABULARY_SIZE = 1_000_000
CLASSES = 1_000

RECORD_CHARACTERS = 200_000_000  # twice text8, which is one line
CELL_CHARACTERS = 20_000_000  # also as far as an unclosed quote can run in a CSV file
DOCUMENT_CHARACTERS = 100_000_000  # with its markup; it is parsed whole
SHEET_CELLS = 30_000_000  # rows times columns: a full sheet of 28 columns, a gigabyte to read
EXPANSION = 200  # text compresses about 3-fold, and repetitive logs about 50-fold
EXPANSION_FREE_BYTES = 32_000_000  # below this, any ratio is harmless

SUGGESTIONS = 10
LISTED_WORDS = 500_000
NEVER_CHARACTERS = 50_000
GENERATED_WORDS = 10_000
SAMPLES = 1_000
EXPORT_TOKENS = 10_000  # in a text that an export classifies

REQUEST_BYTES = 1_000_000
REQUEST_ROWS = 1_000
REQUEST_CHARACTERS = 1_000_000  # in all its rows, for a next-word model
CONTEXT_CHARACTERS = 100_000  # in one row for a next-word model, which holds kilobytes a token
