"""The `complete` signature: from the text around a cursor to numbers, and from numbers to edits."""

from typing import NamedTuple

import tensorflow as tf

from textmill.models.export import concrete
from textmill.models.networks.language_model import LanguageModel
from textmill.schemas.limits import SUGGESTIONS
from textmill.schemas.signatures import COMPLETION_CHARACTERS
from textmill.tasks.next_word import code_points
from textmill.tasks.next_word.histories import identify
from textmill.tasks.next_word.lexicon import LETTERS, OWN_WORDS, Lexicon
from textmill.tasks.next_word.mixture import HISTORY_TOKENS, Mixture
from textmill.tasks.next_word.never import Never
from textmill.tasks.next_word.search import KEY_SPEC, Found, Key, Search
from textmill.text import cursor
from textmill.text.marks import BOUNDARY, PADDING, UNKNOWN
from textmill.text.tokenization import tokenize
from textmill.text.vocabulary import Vocabulary

_matches, _replace = tf.strings.regex_full_match, tf.strings.regex_replace
_OUTPUTS = {"texts": tf.string, "starts": tf.int32, "ends": tf.int32, "probabilities": tf.float32}


class _Place(NamedTuple):
    cursor: tf.Tensor
    word_start: tf.Tensor
    word_end: tf.Tensor
    before: tf.Tensor  # the text just before the word
    typed: tf.Tensor
    after: tf.Tensor  # and just after it
    usable: tf.Tensor


def characters(text: tf.Tensor) -> tf.Tensor:
    return tf.strings.length(text, "UTF8_CHAR")


def last_characters(text: tf.Tensor, count: int) -> tf.Tensor:
    starts = tf.maximum(characters(text) - count, 0)
    return tf.strings.substr(text, starts, tf.zeros_like(starts) + count, "UTF8_CHAR")


class Completer:
    def __init__(
        self,
        network: LanguageModel,
        vocabulary: Vocabulary,
        mixture: Mixture,
        lexicon: Lexicon,
        never: Never,
    ) -> None:
        self._settings, self._vocabulary, self._never = network.settings, vocabulary, never
        search, text = Search(network, mixture, lexicon), tf.TensorSpec([], tf.string)
        memory = tf.TensorSpec([search.reader.memory_size], name="memory")
        # The export keeps them apart, so that a caller can compile the search and keep its memory.
        self.stages = tf.Module()
        self.stages.lexicon = lexicon
        self.stages.read = concrete(self._read, text, text)
        self.stages.search = concrete(search.__call__, KEY_SPEC, memory)
        (found, _), (_, place) = (
            tf.nest.map_structure(
                lambda one: tf.TensorSpec(one.shape, one.dtype), stage.structured_outputs
            )
            for stage in (self.stages.search, self.stages.read)
        )
        self.stages.write = concrete(self._write, found, place)
        self._memory_size = search.reader.memory_size

    def __call__(self, text: tf.Tensor, after: tf.Tensor) -> dict[str, tf.Tensor]:
        def one(row: tuple[tf.Tensor, tf.Tensor]) -> dict[str, tf.Tensor]:
            key, place = self.stages.read(*row)
            found, _ = self.stages.search(key, tf.zeros([self._memory_size]))
            return self.stages.write(found, place)

        outputs = {name: tf.TensorSpec([SUGGESTIONS], kind) for name, kind in _OUTPUTS.items()}
        return tf.map_fn(one, (text, after), fn_output_signature=outputs, parallel_iterations=1)

    def _read(self, text: tf.Tensor, after: tf.Tensor) -> tuple[Key, _Place]:
        window = last_characters(text, COMPLETION_CHARACTERS)
        near = last_characters(window, cursor.NEARBY)
        after = tf.strings.substr(after, 0, cursor.NEARBY, "UTF8_CHAR")
        closed = _matches(near, cursor.CLOSED)
        before = tf.where(closed, near, _replace(near, cursor.TYPED, "", False))
        typed = tf.strings.substr(near, tf.strings.length(before), -1)
        begun, at = typed != "", characters(text)
        beyond = tf.where(begun, _replace(after, cursor.REST, "", False), after)
        place = _Place(
            cursor=at,
            word_start=at - characters(typed),
            word_end=at + characters(after) - characters(beyond),
            before=before,
            typed=typed,
            after=beyond,
            usable=~_matches(near + cursor.MARK + after, cursor.INSIDE_A_CHARACTER),
        )

        context = tf.strings.substr(window, 0, tf.strings.length(window) - tf.strings.length(typed))
        # With one more letter, a symbol before the cursor is cut as it will be once a word follows.
        tokens = tokenize((context + tf.where(closed, " x", "x"))[None], self._settings)
        cut = tf.cast(at >= COMPLETION_CHARACTERS, tf.int32)  # its first word may be a piece
        tokens = tokens.values[cut:-1][-HISTORY_TOKENS:]
        history, own = self._history(tokens)
        letters = code_points.decode(tf.concat([typed[None], own], 0), LETTERS)
        key = Key(
            history=history,
            own=tf.ensure_shape(letters[1:], KEY_SPEC.own.shape),
            typed=tf.ensure_shape(letters[0], KEY_SPEC.typed.shape),
            spaced=_matches(near, cursor.SPACED),
            space_before=closed,
            space_after=~begun & _matches(after, cursor.OPENS),
            line_end=_matches(after, cursor.LINE_END),
        )
        return key, place

    def _history(self, tokens: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        words, own = identify(tokens, self._vocabulary)
        words = tf.where(words < len(self._vocabulary) + OWN_WORDS, words, UNKNOWN)
        history = tf.concat([[PADDING] * HISTORY_TOKENS + [BOUNDARY], words], 0)[-HISTORY_TOKENS:]
        own = tf.concat([own, [""] * OWN_WORDS], 0)[:OWN_WORDS]
        return tf.ensure_shape(history, [HISTORY_TOKENS]), own

    def _write(self, found: Found, place: _Place) -> dict[str, tf.Tensor]:
        texts = code_points.encode(found.letters)
        kept_word = tf.where(found.replaces, "", place.typed)
        allowed = self._never.allows(place.before + kept_word, texts, place.after)
        offered = (found.probabilities > 0) & allowed & place.usable
        _, order = tf.math.top_k(tf.cast(offered, tf.int32), SUGGESTIONS)  # it keeps ties in order
        replaces = offered & found.replaces
        outputs = {
            "texts": tf.where(offered, texts, ""),
            "starts": tf.where(replaces, place.word_start, place.cursor),
            "ends": tf.where(replaces, place.word_end, place.cursor),
            "probabilities": tf.where(offered, found.probabilities, 0.0),
        }
        return {name: tf.gather(values, order) for name, values in outputs.items()}
