"""How useful the shared encoder's vectors are: `python -m benchmarks.encoder`.

A logistic regression on the vectors alone guesses each dev message's channel.
"""

import gzip
import json

from sklearn.linear_model import LogisticRegression

from benchmarks.harness import table
from training import DATA
from unsnarl.text.encoder import STATIC, Encoder, load_encoder
from unsnarl.text.tokens import tokenize

ENCODERS = [STATIC, "Xenova/all-MiniLM-L6-v2"]
SETS = ["reddit5", "clojurians_slack"]


def accuracy(encoder: Encoder, name: str) -> float:
    def load(split: str) -> tuple[object, list[str]]:
        with gzip.open(DATA / f"routing/{name}/{split}.jsonl.gz") as lines:
            rows = [json.loads(line) for line in lines]
        return encoder.encode([tokenize(row["text"]) for row in rows]), [r["channel"] for r in rows]

    fitted = LogisticRegression(alpha=1 / 3, max_iter=200).fit(*load("train"))
    return 100 * fitted.score(*load("dev"))


if __name__ == "__main__":
    rows = ([name, *(accuracy(load_encoder(name), data) for data in SETS)] for name in ENCODERS)
    table(["Encoder", *SETS], rows)
