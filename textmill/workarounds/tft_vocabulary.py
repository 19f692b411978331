"""Transform's text vocabulary drops a line break, and gets a made-up entry when it is empty.

Its other format has neither fault, but takes a second to load each time.
"""

import tensorflow as tf

_LINE_BREAK = "\x04n"  # the tokenizer leaves that control character in no longer token
_STAND_IN = b"49d0cd50-04bb-48c0-bc6f-5b575dce351a"


def escape_line_breaks(tokens: tf.Tensor) -> tf.Tensor:
    return tf.where(tokens == "\n", _LINE_BREAK, tokens)


def read_vocabulary_file(path: str) -> list[str]:
    with tf.io.gfile.GFile(path, "rb") as file:
        lines = file.read().split(b"\n")[:-1]
    return [line.decode().replace(_LINE_BREAK, "\n") for line in lines if _STAND_IN not in line]
