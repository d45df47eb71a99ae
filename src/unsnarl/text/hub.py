"""Files of a model on the Hugging Face hub, or in a folder."""

import os
from pathlib import Path

from tokenizers import Tokenizer

from unsnarl.errors import ModelError


def fetch(name: str, file: str) -> Path | None:
    """A model's file, downloaded if it is on the hub and not yet here. None if there is none."""
    if Path(name).is_dir():
        return path if (path := Path(name, file)).is_file() else None
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    try:
        # A model that was downloaded once is used from then on without the network.
        if (cached := try_to_load_from_cache(name, file)) is not None:
            return Path(cached) if isinstance(cached, str) else None
        return Path(hf_hub_download(name, file))
    except (EntryNotFoundError, HfHubHTTPError):
        return None
    except (ValueError, OSError) as error:
        raise ModelError(f"{name} is neither a folder nor a model on the hub: {error}") from error


def load_tokenizer(name: str) -> Tokenizer:
    """One that neither pads nor truncates, whatever its file says."""
    file = Path(name) if name.endswith(".json") else fetch(name, "tokenizer.json")
    if file is None:
        raise ModelError(
            f"Cannot get the tokenizer {name}. Check the name and the connection, or give the "
            "path of a tokenizer.json."
        )
    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # The library raises nothing narrower.
        raise ModelError(f"Cannot read the tokenizer {file}: {error}. Check the file.") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
