"""Training curves, as a table and a picture for the model's folder."""

import io
from collections.abc import Sequence
from importlib.util import find_spec


def curve_files(curves: Sequence[tuple[float, float]]) -> dict[str, bytes]:
    """From each epoch's training and held-out loss. A lack of matplotlib must not cost a model."""
    rows = [f"{epoch},{a:.5f},{b:.5f}\n" for epoch, (a, b) in enumerate(curves, 1)]
    files = {"curves.csv": "".join(["epoch,training,held_out\n", *rows]).encode()}
    if find_spec("matplotlib"):
        from matplotlib.figure import Figure

        figure, picture = Figure(figsize=(6, 3.5), layout="tight"), io.BytesIO()
        axes = figure.add_subplot(xlabel="epoch", ylabel="loss")
        axes.plot(range(1, len(curves) + 1), curves, marker=".", label=["training", "held out"])
        axes.legend()
        figure.savefig(picture, format="png")
        files["curves.png"] = picture.getvalue()
    return files
