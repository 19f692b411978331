import pyarrow
import pyarrow.parquet

from tests.corpus.helpers import pairs, refusal, skips, write


def save(path, **columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), path)
    return path


def test_typed_cells(tmp_path):
    text = pyarrow.array(["café", None, "NA", "b"]).dictionary_encode()
    path = save(tmp_path / "a.parquet", Text=text, label=[1.0, 0.0, 0.0, float("nan")])
    assert pairs(path) == [("café", "1"), ("NA", "0")]
    assert skips(path, task="classify") == {"empty": 1, "no label": 1}


def test_refusals(tmp_path):
    path = tmp_path / "a.parquet"
    assert "in row 2, the text or label holds bytes" in refusal(save(path, text=[b"a", b"\xff"]))
    assert "holds a list" in refusal(save(path, text=[["a"]]))
    assert "The columns are 'a', 'b'" in refusal(save(path, a=["x"], b=["y"]))
    assert "damaged or cut off" in refusal(write(path, path.read_bytes()[:-20]))
