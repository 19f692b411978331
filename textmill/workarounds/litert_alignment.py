"""The converter packs its model again in Python, which ignores the schema's `force_align: 16`.

LiteRT then copies each constant that it finds unaligned, and warns the user to export again.
"""

from typing import Any

from tensorflow.lite.python.schema_py_generated import BufferT
from tensorflow.lite.tools import flatbuffer_utils


class _AlignedBuffer(BufferT):
    def Pack(self, builder: Any) -> int:  # noqa: N802
        if self.data is not None:
            builder.Prep(16, len(self.data))
        return super().Pack(builder)


def aligned(content: bytes) -> bytes:
    model = flatbuffer_utils.read_model_from_bytearray(content)
    for buffer in model.buffers:
        buffer.__class__ = _AlignedBuffer
    return flatbuffer_utils.convert_object_to_bytearray(model)
