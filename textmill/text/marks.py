"""The reserved ids, and the marks that tokens are made with."""

PADDING, UNKNOWN, BOUNDARY = range(3)
RESERVED = 3

# The tokenizer first blanks these control characters, so no text can spell them. It blanks NUL
# too, at which TensorFlow's lower-casing would cut the text short.
GLUE = "\x01"  # on the side of a symbol that touches its neighbour: `,` in `a, b` is GLUE + `,`
GAP = "\x02"  # a space, while the text is being cut
ATTACHED = "\x03"  # before a morpheme that was written on to the one before it
MASKED = "\x04"  # stands for a secret
OPEN, CLOSE = GLUE, GAP  # around what may be a secret, while the text is being masked
ANY_MARK = r"[\x00-\x04]"
