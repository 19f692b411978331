"""Generation in PyTorch, a word at a time with carried state, sampled as textmill samples.

The weights are random, which changes nothing in the work for a word. The figure is that of the
fastest way to write the loop: `nn.LSTM` or `nn.LSTMCell`, on one thread or on all.
"""

import argparse
from functools import partial
from itertools import pairwise

import torch
from torch import nn

from benchmarks.timing import GENERATED_WORDS, finish, typical_ms


class Network(nn.Module):
    def __init__(self, words: int, embedding: int, layers: list[int], cells: bool) -> None:
        super().__init__()
        kind = nn.LSTMCell if cells else nn.LSTM
        self.cells = cells
        self.spellings = [f"word{number}" for number in range(words)]
        self.embedding = nn.Embedding(words, embedding)
        self.layers = nn.ModuleList(kind(*sizes) for sizes in pairwise([embedding, *layers]))
        # Like a tied network, it comes back to the embedding's width before the softmax.
        self.projection = nn.Identity()
        if layers[-1] != embedding:
            self.projection = nn.Linear(layers[-1], embedding, bias=False)
        self.output = nn.Linear(embedding, words)

    @torch.inference_mode()
    def generate(self, temperature: float, top_k: int, top_p: float) -> str:
        word, states, text = torch.tensor([0]), [None] * len(self.layers), []
        for _ in range(GENERATED_WORDS):
            hidden = self.embedding(word)  # [1, width]
            for depth, layer in enumerate(self.layers):
                if self.cells:
                    hidden, _ = states[depth] = layer(hidden, states[depth])
                else:
                    hidden, states[depth] = layer(hidden, states[depth])
            logits, ids = self.output(self.projection(hidden))[0].topk(top_k)
            chances = (logits / temperature).softmax(0)
            chances *= chances.cumsum(0) - chances < top_p
            word = ids[torch.multinomial(chances, 1)]
            text.append(self.spellings[word.item()])
        return " ".join(text)


def parse_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    for name in ("--words", "--embedding", "--top-k"):
        parser.add_argument(name, type=int, required=True)
    for name in ("--temperature", "--top-p"):
        parser.add_argument(name, type=float, required=True)
    parser.add_argument("--layers", type=int, nargs="+", required=True)
    return parser.parse_args()


def main() -> None:
    given, ways = parse_arguments(__doc__), {}
    for threads in {1, torch.get_num_threads()}:
        torch.set_num_threads(threads)
        for name, cells in (("LSTM", False), ("LSTMCell", True)):
            model = Network(given.words, given.embedding, given.layers, cells).eval()
            generate = partial(model.generate, given.temperature, given.top_k, given.top_p)
            ways[f"nn.{name}, threads: {threads}"] = typical_ms(generate, 1) / GENERATED_WORDS
    way = min(ways, key=ways.__getitem__)
    finish(word_ms=ways[way], way=way, ways=ways, **vars(given), torch=torch.__version__)


if __name__ == "__main__":
    main()
