"""Finds a local model's files: in a folder, in Hugging Face's cache, or else on its hub."""

from pathlib import Path

import huggingface_hub as hub

from store.embedding.settings import DEFAULT_MODEL, EmbeddingSettings
from store.errors import EmbeddingError

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
SENTENCE_CONFIG = "sentence_bert_config.json"
TOKENIZER_CONFIG = "tokenizer_config.json"


def locate(settings: EmbeddingSettings) -> tuple[Path, Path]:
    """The model's folder and its ONNX file. The network is used only if they are not here yet."""
    names = _onnx_names(settings)
    folder = Path(settings.model).expanduser()
    if not folder.is_dir():
        if settings.model.startswith(("/", ".", "~")):
            raise EmbeddingError(f"No embedding model at {folder}. Check [embedding] model.")
        folder = _cached(settings.model, names) or _download(settings.model, names)
    for name in names:
        if (folder / name).is_file() and (folder / TOKENIZER).is_file():
            return folder, folder / name
    raise _incomplete(settings.model, names)


def _onnx_names(settings: EmbeddingSettings) -> list[str]:
    if settings.file:
        return [settings.file]
    if settings.model == DEFAULT_MODEL:
        return ["onnx/model_quantized.onnx"]
    return ["onnx/model.onnx", "model.onnx"]


def _cached(model: str, names: list[str]) -> Path | None:
    try:
        tokenizer = hub.try_to_load_from_cache(model, TOKENIZER)
    except ValueError as error:
        raise EmbeddingError(
            f"{model} is neither a folder nor a Hugging Face name. Check [embedding] model."
        ) from error
    if not isinstance(tokenizer, str):
        return None
    folder = Path(tokenizer).parent
    return folder if any((folder / name).is_file() for name in names) else None


def _download(model: str, names: list[str]) -> Path:
    try:
        # This fails at once where a download would retry, and log each attempt.
        files = [file.rfilename for file in hub.model_info(model, timeout=15).siblings or ()]
        onnx = next((name for name in names if name in files), None)
        if onnx is None or TOKENIZER not in files:
            raise _incomplete(model, names)
        weights = [file for file in files if file.startswith(onnx) and file != onnx]
        configs = [file for file in (POOLING, SENTENCE_CONFIG, TOKENIZER_CONFIG) if file in files]
        # The tokenizer and the graph come last: with both in the cache, the rest is there too.
        for file in *configs, *weights, onnx:
            hub.hf_hub_download(model, file)
        return Path(hub.hf_hub_download(model, TOKENIZER)).parent
    except EmbeddingError:
        raise
    except Exception as error:  # The hub client's errors share no base class.
        raise EmbeddingError(
            f"Cannot download the embedding model {model} from Hugging Face "
            f"({type(error).__name__}). Check the name and the network, or set [embedding] model "
            "to a folder, or base_url to an endpoint."
        ) from error


def _incomplete(model: str, names: list[str]) -> EmbeddingError:
    return EmbeddingError(
        f"The embedding model {model} needs {TOKENIZER} and {' or '.join(names)}. "
        "Choose an ONNX export, or name its file in [embedding] file."
    )
