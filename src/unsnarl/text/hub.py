"""Files of a model on the Hugging Face hub, or in a folder."""

from pathlib import Path

from tokenizers import Tokenizer

from unsnarl.errors import ModelError


def fetch(name: str, file: str) -> Path | None:
    """A model's file, downloaded if it is on the hub and not yet here. None if there is none."""
    if Path(name).is_dir():
        return path if (path := Path(name, file)).is_file() else None
    from huggingface_hub import constants, errors, hf_hub_download, try_to_load_from_cache

    # The client reads the environment once, and something may have imported it already.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # A wait of years, set to mean "for ever", overflows in its HTTP client. A day does as well.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86_400)
    try:
        # A model that was downloaded once is used from then on without the network.
        if (cached := try_to_load_from_cache(name, file)) is not None:
            return Path(cached) if isinstance(cached, str) else None
        return Path(hf_hub_download(name, file))
    except errors.LocalEntryNotFoundError as error:
        # A mirror says that a file is missing without the hub's own error code.
        refusal = error.__cause__
        if isinstance(refusal, errors.HfHubHTTPError) and refusal.response.status_code == 404:
            return None
        # Any other failure, taken for that, would have other weights loaded in their place.
        raise ModelError(
            f"Cannot reach the Hugging Face hub for {name}. Check the connection, or give a folder."
        ) from error
    except errors.GatedRepoError as error:
        raise ModelError(
            f"The model {name} is gated. Accept its terms on the hub, and set HF_TOKEN."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise ModelError(
            f"{name} is neither a folder nor a model on the hub. Check the name; for a private "
            "model, set HF_TOKEN."
        ) from error
    except errors.EntryNotFoundError:
        return None
    except OSError as error:
        raise ModelError(f"Cannot download {file} of {name}: {error}. Try again.") from error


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
