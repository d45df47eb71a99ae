"""What commands do alike around their work: guard the inputs, show progress, give a receipt."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unsnarl.cli.display import counting, progress, show_receipt
from unsnarl.cli.options import Per, Sizes
from unsnarl.errors import UsageError

if TYPE_CHECKING:
    from unsnarl.types import Analyzed, Receipt


def check_paths(inputs: Sequence[str], output: str | None) -> None:
    if inputs.count("-") > 1:
        raise UsageError("Standard input can be read only once. Save it to a file first.")
    if output is None or output == "-":
        return
    from unsnarl.formats import remote
    from unsnarl.formats.files import expanded

    target = Path(remote.localised(output))
    for source in (Path(remote.localised(path)) for each in inputs for path in expanded(each)):
        # One of the two may be missing, or a URL.
        with suppress(OSError, ValueError):
            if source == target or _is_read_with(source, target):
                raise UsageError(
                    f"{remote.shown(output)} is one of the inputs. Write somewhere else."
                )


def _is_read_with(source: Path, target: Path) -> bool:
    if source.samefile(target):
        return True
    # No reader takes a report or Markdown from a folder.
    is_chat = target.suffix.lower() not in (".html", ".md")
    return is_chat and target.resolve().is_relative_to(source.resolve())


def run_on_messages(
    work: Callable[..., Iterable[Analyzed]],
    inputs: Sequence[str],
    options: dict[str, Any],
    output: str,
    per: Per = "message",
    sizes: Sizes = Sizes(),
) -> None:
    """`work` is called as `analyze` is, with the inputs, a receipt and the options."""
    from unsnarl.output import check, write
    from unsnarl.text.sizes import Limits
    from unsnarl.types import Receipt

    limits, receipt = Limits(**sizes.keywords()), Receipt()
    check(output, per, limits)
    check_paths([*inputs, *options.get("history", ())], output)
    with progress("Reading", output) as show:
        results = counting(work(inputs, receipt=receipt, **options), receipt, show)
        is_live = options.get("live", False)
        write(results, output, per=per, receipt=receipt, flush=is_live, limits=limits)
    show_receipt(receipt, output=output)


def write_rows(rows: Iterable[Any], receipt: Receipt, output: str) -> None:
    """For results that are not messages."""
    from unsnarl.output import write_records

    with progress("Reading", output) as show:
        write_records(counting(rows, receipt, show), output)
    show_receipt(receipt, output=output)
