"""Train the bundled routing models: the default's judge, and the published methods' settings."""

import logging

import unsnarl
from training import DATA
from unsnarl import registry
from unsnarl.models import BUNDLED


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    for name in registry.method_names("routing"):
        # The published method was tuned on five subreddits, and so are its comparisons.
        corpus = "reddit100" if name == registry.DEFAULT_METHOD else "reddit5"
        folder = BUNDLED / registry.method("routing", name).bundled
        print(name, unsnarl.train("routing", DATA / "routing" / corpus, folder, method=name).after)


if __name__ == "__main__":
    main()
