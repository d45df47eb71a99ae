"""How every torch network is trained: AdamW, at a rate that warms up and then falls to nothing."""

from collections.abc import Iterable, Iterator, Sequence

from unsnarl.errors import needs_extra

with needs_extra("train", "Training this model"):
    import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_WARM_UP = 0.05


def paced[Batch](
    batches: Sequence[Batch], epoch: int = 0, epochs: int = 1
) -> Iterator[tuple[float, Batch]]:
    """Each batch of an epoch, with how far the whole training has come, from 0 to 1."""
    for step, batch in enumerate(batches):
        yield (epoch + (step + 0.5) / len(batches)) / epochs, batch


class Optimiser:
    def __init__(
        self,
        weights: Iterable[torch.Tensor],
        rate: float,
        weight_decay: float = 0.01,
        *,
        clip: bool = False,
    ) -> None:
        self._weights, self._rate, self._clip = list(weights), rate, clip
        self._adam = torch.optim.AdamW(self._weights, weight_decay=weight_decay, fused=True)
        #: Each weight's running averages, for a checkpoint to save and restore.
        self.state = self._adam.state

    def step(self, loss: torch.Tensor, progress: float) -> torch.Tensor:
        """Learn from one batch's loss, and give that back free of its graph."""
        share = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        self._adam.param_groups[0]["lr"] = self._rate * share
        self._adam.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        if self._clip:
            torch.nn.utils.clip_grad_norm_(self._weights, 1.0)
        self._adam.step()
        return loss.detach()
