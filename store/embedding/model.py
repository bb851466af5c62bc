"""A loaded ONNX model with its tokenizer and pooling."""

import json
import unicodedata
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from store.embedding.download import POOLING, SENTENCE_CONFIG, TOKENIZER, TOKENIZER_CONFIG
from store.embedding.settings import Pooling
from store.errors import EmbeddingError

MAX_TOKENS = 512
SCRIPT_TOKENS = 1000
"""A vocabulary with fewer tokens in a script can spell its words, but has not learned them."""
POOLINGS: dict[str, Pooling] = {
    "mean": "mean",
    "mean_tokens": "mean",
    "cls": "cls",
    "cls_token": "cls",
    "lasttoken": "last",
}


class OnnxModel:
    def __init__(self, folder: Path, onnx: Path, pooling: Pooling | None) -> None:
        self._pooling = pooling or _own_pooling(_read(folder / POOLING))
        window = _read(folder / SENTENCE_CONFIG).get("max_seq_length")
        window = window or _read(folder / TOKENIZER_CONFIG).get("model_max_length") or MAX_TOKENS
        self._window = min(window, MAX_TOKENS)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        options = onnxruntime.SessionOptions()
        # Each call runs on its caller's thread alone, so there is no pool to spin between calls.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
        self._inputs = {input.name: input.type for input in self._session.get_inputs()}
        outputs = [output.name for output in self._session.get_outputs()]
        pooled = "sentence_embedding" in outputs and not pooling
        self._output = "sentence_embedding" if pooled else outputs[0]

    def embed(self, text: str) -> np.ndarray:
        """A text that overruns the window is embedded in halves, so that none of it is lost."""
        ids = self._tokenizer.encode(text, padding=None, truncation=None).ids
        if len(ids) <= self._window or len(text) < 2:
            return self._run(np.array([ids])).astype(np.float64) * len(ids)
        middle = text.rfind(" ", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
        return self.embed(text[:middle]) + self.embed(text[middle:])

    def _run(self, ids: np.ndarray) -> np.ndarray:
        """One text a run. On a CPU a batch is no faster, and a quantized model scales each
        batch as a whole, which would make a text's vector depend on its neighbours."""
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        feed = {
            name: value.astype(np.int32 if "int32" in self._inputs[name] else np.int64)
            for name, value in known.items()
            if name in self._inputs
        }
        output = self._session.run([self._output], feed)[0][0]
        if output.ndim == 1:
            return output
        if self._pooling == "mean":
            return output.mean(axis=0, dtype=np.float32)
        return output[0 if self._pooling == "cls" else -1].copy()

    def reads(self, text: str) -> float:
        letters = "".join(filter(str.isalpha, unicodedata.normalize("NFKC", text)))
        if letters.isascii():
            return 1.0
        # A wide character says about as much as three letters.
        weights = [3 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in letters]
        known = [_script(letter) in self._scripts for letter in letters]
        return float(np.average(known, weights=weights))

    @cached_property
    def _scripts(self) -> set[str]:
        size = self._tokenizer.get_vocab_size()
        tokens = (self._tokenizer.decode([id]) for id in range(size))
        counts = Counter(_script(token[-1]) for token in tokens if token[-1:].isalpha())
        return {script for script, count in counts.items() if count >= SCRIPT_TOKENS}


def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "KANA" if name.startswith(("HIRAGANA", "KATAKANA")) else name


def _read(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.is_file() else {}


def _own_pooling(config: dict[str, Any]) -> Pooling:
    """From sentence-transformers' file, which either names the mode or has a flag for each."""
    prefix = "pooling_mode_"
    flags = [key.removeprefix(prefix) for key in config if key.startswith(prefix) and config[key]]
    mode = str(config.get("pooling_mode") or "+".join(flags) or "mean")
    if mode not in POOLINGS:
        raise EmbeddingError(
            f"The embedding model pools by {mode}, which is not supported. "
            'Set [embedding] pooling to "mean", "cls" or "last".'
        )
    return POOLINGS[mode]
