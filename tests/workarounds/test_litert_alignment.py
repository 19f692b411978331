import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema

from textmill.models import lite


def offsets_of_constants():
    tables = [np.arange(size, dtype=np.int16) for size in (1001, 1002, 1003, 1005)]
    tables.append(np.ones((64, 64), np.float32))

    def look_up(place):
        return {str(n): tf.gather(table, place) for n, table in enumerate(tables)}

    content = lite.convert(lite.Lite(look_up, [tf.TensorSpec([2], tf.int32)], {}))
    model, start = schema.Model.GetRootAs(content), np.frombuffer(content, np.uint8).ctypes.data
    buffers = map(model.Buffers, range(model.BuffersLength()))
    return {(one.DataAsNumpy().ctypes.data - start) % 16 for one in buffers if one.DataLength()}


def test_it_is_needed_and_works(monkeypatch):
    assert offsets_of_constants() == {0}
    monkeypatch.setattr(lite, "aligned", bytes)
    assert offsets_of_constants() != {0}
