"""Load a Hugging Face model's parts from a folder. No code of its own is run, and nothing guessed.

Each function takes the folder, and the name by which its errors call the model.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nerclust.errors import DataError, NerclustError, import_extra, printable

WEIGHTS, INDEX = "model*.safetensors", "model.safetensors.index.json"
TOKENIZER_SETTINGS = "tokenizer_config.json"


def transformers() -> Any:
    import_extra("torch", "transformers", "a Hugging Face model")
    return import_extra("transformers", "transformers", "a Hugging Face model")


@contextmanager
def explained(name: str, failure: str) -> Iterator[None]:
    """Silence transformers, and turn whatever it raises into an error that gives the cause."""
    logging = transformers().logging
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    except NerclustError:
        raise
    except Exception as error:  # tokenizers and safetensors raise plain exceptions.
        raise DataError(f"{name}: {failure} ({cause_of(error)})") from None
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()


def cause_of(error: Exception) -> str:
    return printable(" ".join(str(error).split()))[:300] or type(error).__name__


def weight_files(folder: Path, name: str) -> list[Path]:
    if not (files := sorted(filter(Path.is_file, folder.glob(WEIGHTS)))):
        raise DataError(
            f"{name}: has no model.safetensors; other weights can run code, and are never loaded"
        )
    if (folder / INDEX).is_file() and not (folder / "model.safetensors").is_file():
        with explained(name, f"its {INDEX} is damaged"):
            shards = {*json.loads((folder / INDEX).read_bytes())["weight_map"].values()}
            if absent := shards - {file.name for file in files}:
                raise DataError(f"{name}: its safetensors lack the part {min(absent)!r}")
    return files


def load_config(folder: Path, name: str) -> Any:
    library = transformers()
    if not (folder / "config.json").is_file():
        raise DataError(f"{name}: has no config.json of a Hugging Face model")
    with explained(name, "its config.json cannot be read"):
        kind = json.loads((folder / "config.json").read_bytes())["model_type"]
        if kind not in library.CONFIG_MAPPING:
            raise DataError(
                f"{name}: transformers does not know its type {kind!r}, and a model's own code is "
                "never run; upgrade transformers, or choose another model"
            )
        config = library.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    # These could name weights that were not checked, and a kernel to download.
    config.transformers_weights = config._attn_implementation = None
    config.return_dict, config.use_cache = True, False
    return config


def refuse_own_code(config: Any, name: str) -> None:
    """A model may claim a type such as BERT's, and yet differ from it by its own code."""
    unknown = [one for one in config.architectures or () if not hasattr(transformers(), one)]
    if unknown and getattr(config, "auto_map", None):
        raise DataError(
            f"{name}: needs its own code for {unknown[0]!r}, which is never run; "
            "choose another model"
        )


def load_tokenizer(folder: Path, name: str, **options: bool) -> Any:
    """The tokeniser as transformers gives it. A text that spells `[SEP]` stays text."""
    with explained(name, "its tokeniser cannot be loaded"):
        tokenizer = transformers().AutoTokenizer.from_pretrained(
            folder, split_special_tokens=True, trust_remote_code=False, **options
        )
    files = {"tokenizer.json", *tokenizer.vocab_files_names.values()} - {TOKENIZER_SETTINGS}
    is_absent = tokenizer.vocab_files_names and not any((folder / f).is_file() for f in files)
    if is_absent or len(tokenizer) <= len(tokenizer.all_special_ids):  # It has made one up.
        raise DataError(f"{name}: has no tokeniser; add its tokenizer.json")
    return tokenizer


def load_tokenizer_in_its_case(folder: Path, name: str) -> Any:
    """The tokeniser, which lower-cases only if its files say so, or its pieces have no capitals.

    Where tokenizer_config.json does not say, transformers lower-cases for any BERT.
    """
    tokenizer, settings = load_tokenizer(folder, name), folder / TOKENIZER_SETTINGS
    is_stated = settings.is_file() and "do_lower_case" in json.loads(settings.read_bytes())
    if is_stated or not getattr(tokenizer, "do_lower_case", False):
        return tokenizer
    if tokenizer.is_fast and (described := folder / "tokenizer.json").is_file():
        with explained(name, "its tokenizer.json is damaged"):
            backend = tokenizer.backend_tokenizer
            backend.normalizer = backend.from_file(str(described)).normalizer
        return tokenizer
    pieces = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()
    is_cased = any(piece.lstrip("#▁").isalpha() and piece != piece.lower() for piece in pieces)
    return load_tokenizer(folder, name, do_lower_case=False) if is_cased else tokenizer


def load_model(folder: Path, name: str, config: Any, kind: str = "AutoModel") -> Any:
    """The model of this `kind`, in 32 bits. No weight that matters is left at a random value."""
    with explained(name, "is damaged or incomplete"):
        model, found = getattr(transformers(), kind).from_pretrained(
            folder,
            config=config,
            dtype="float32",
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # They are refused below, by name.
        )
    if missing := [key for key in found["missing_keys"] if "pooler" not in key]:
        raise DataError(
            f"{name}: its weights lack {min(missing)}, which a {type(model).__name__} needs; "
            "download it again, or choose another model"
        )
    if misfits := [key if isinstance(key, str) else key[0] for key in found["mismatched_keys"]]:
        raise DataError(
            f"{name}: its weight {min(misfits)} is not of the size that its config.json gives; "
            "download it again"
        )
    return model.eval()


def read_into_memory(model: Any) -> None:
    """Its weights are mapped, so copying over their file would change them, or kill the process."""
    for tensor in (*model.parameters(), *model.buffers()):
        tensor.data = tensor.data.clone()
