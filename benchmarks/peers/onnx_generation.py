"""The PyTorch loop's network in ONNX Runtime, a word at a time, sampled with NumPy.

Each figure is that of the faster of one thread and all, in float32 and with int8 weights.
"""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from benchmarks.peers.pytorch_generation import Network, parse_arguments
from benchmarks.timing import GENERATED_WORDS, finish, typical_ms


class Step(nn.Module):
    def __init__(self, network: Network, top_k: int) -> None:
        super().__init__()
        self.network, self.top_k = network, top_k

    def forward(self, word: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        hidden, after = self.network.embedding(word), []
        for depth, layer in enumerate(self.network.layers):
            hidden, cell = layer(hidden, state[2 * depth : 2 * depth + 2])
            after += [hidden, cell]
        logits = self.network.output(self.network.projection(hidden))
        return *logits[0].topk(self.top_k), *after


def generate(
    session: onnxruntime.InferenceSession, spellings: list[str], temperature: float, top_p: float
) -> str:
    names, text = [one.name for one in session.get_inputs()], []
    word, state = np.array([0]), [np.zeros(one.shape, "f4") for one in session.get_inputs()[1:]]
    for point in np.random.default_rng().random(GENERATED_WORDS):
        logits, ids, *state = session.run(None, dict(zip(names, [word, *state], strict=True)))
        sums = np.exp((logits - logits[0]) / temperature).cumsum()
        place = sums.searchsorted(point * sums[sums.searchsorted(top_p * sums[-1])])
        word = ids[place : place + 1]
        text.append(spellings[word[0]])
    return " ".join(text)


def main() -> None:
    given = parse_arguments(__doc__)
    network = Network(given.words, given.embedding, given.layers, cells=True)
    state = [torch.zeros(1, width) for width in given.layers for _ in range(2)]
    step = Step(network, given.top_k).eval()
    model = torch.onnx.export(step, (torch.tensor([0]), *state), verbose=False).model_proto
    del model.graph.value_info[:]  # the quantiser transposes weights, and leaves their shapes
    figures: dict[str, float] = {}
    with TemporaryDirectory() as folder:
        onnx.save(model, whole := Path(folder, "float32.onnx"))
        quantize_dynamic(whole, Path(folder, "int8.onnx"))
        for path in Path(folder).glob("*.onnx"):
            times = []
            for threads in {1, os.cpu_count()}:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                session = onnxruntime.InferenceSession(path, options)
                write = partial(
                    generate, session, network.spellings, given.temperature, given.top_p
                )
                times.append(typical_ms(write, 1) / GENERATED_WORDS)
            figures[path.stem] = min(times)
    finish(**figures, onnxruntime=onnxruntime.__version__)


if __name__ == "__main__":
    main()
