"""Rebuild the list of ordinary English words that pseudonyms leave alone in running text.

A word is ordinary if people mostly write it in lower case in the middle of a sentence, which
tells "mark" and "will" from "john". It is counted on the training posts of `reddit100`.

    python -m training.ordinary_words
"""

import gzip
import json
import re
from collections import Counter

from training import DATA
from unsnarl.pseudonyms.words import ORDINARY_WORDS

MIN_COUNT = 6
MIN_LOWER_CASE_SHARE = 0.4
# Only after a lower-case word, which leaves out the starts of sentences and titles in Title Case.
# Never a post's last word, which may have been cut short.
_MID_SENTENCE = re.compile(r"\b[a-z]+,? (?=([A-Za-z]{2,})[ ,.?!])")


def main() -> None:
    seen: Counter[str] = Counter()
    with gzip.open(DATA / "routing/reddit100/train.jsonl.gz", "rt", encoding="utf-8") as posts:
        for post in posts:
            seen.update(_MID_SENTENCE.findall(json.loads(post)["text"]))
    words = [
        word
        for word, count in seen.most_common()
        if word.islower()
        and count >= MIN_COUNT
        and count / (count + seen[word.title()]) >= MIN_LOWER_CASE_SHARE
    ]
    ORDINARY_WORDS.write_text("\n".join(words) + "\n", encoding="utf-8", newline="\n")
    print(f"{len(words)} words, commonest first, in {ORDINARY_WORDS}")


if __name__ == "__main__":
    main()
