"""Teacher, then student, then calibration. About 15 minutes on one core with fast bfloat16."""

import argparse
import logging
from pathlib import Path

import msgspec
import numpy as np

import unsnarl
from training import DATA
from training.stance import corpus, phrasebook, teaching, wording
from unsnarl.analyses.stance import fit_student, train
from unsnarl.analyses.stance.balance import pair_weights
from unsnarl.analyses.stance.pairs import Pair, Probabilities, one_hot
from unsnarl.analyses.stance.student import Student
from unsnarl.analyses.stance.voice import exchange
from unsnarl.analyses.training import Job
from unsnarl.models import BUNDLED, Model, save_model
from unsnarl.text.encoder import static_encoder

SETTINGS = fit_student.Settings(
    epochs=4, batch_tokens=4000, learning_rate=3e-3, words=10_000, word_dropout=0.1, balance=1.0
)
#: How much of a forum pair's target is its label. The rest is the teacher's opinion.
LABEL_SHARE = 0.5
#: Chat is what the model is for, and its labelled pairs are few.
CHAT_WEIGHT = 2
STOCK_PAIRS, UNLABELLED_PAIRS = 9000, 3000


def lesson(teacher: Model) -> tuple[list[Pair], Probabilities]:
    """Every pair that the student sees, and the scores that it should give."""
    forums, chat = corpus.forums(), corpus.chat_labels()
    stock = phrasebook.stock_pairs(corpus.parents(), STOCK_PAIRS)
    unlabelled = corpus.unlabelled(UNLABELLED_PAIRS)
    blend = LABEL_SHARE * one_hot(forums) + (1 - LABEL_SHARE) * teaching.scores(teacher, forums)
    targets = [
        blend * pair_weights(forums, SETTINGS.balance)[:, None],
        CHAT_WEIGHT * one_hot(chat),
        0.94 * one_hot(stock) + 0.02,
        teaching.scores(teacher, unlabelled),
    ]
    return [*forums, *chat, *stock, *unlabelled], np.concatenate(targets)


def save(student: Student, settings: fit_student.Settings, folder: Path) -> None:
    manifest = train.student_manifest(Job([], static_encoder(), {}), settings)
    manifest = msgspec.structs.replace(manifest, data=corpus.CREDITS | teaching.CREDIT)
    save_model(folder, manifest, student.files())
    scores = {}
    for name in (*corpus.FORUMS, "chat-irc"):
        scores |= unsnarl.evaluate("stance", DATA / "stance" / name, model=folder)
    save_model(folder, msgspec.structs.replace(manifest, scores=scores), student.files())
    for name, figures in scores.items():
        print(name, *(f"{metric} {value:.1f}" for metric, value in figures.items()), sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=BUNDLED / "stance")
    folder = parser.parse_args().output
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    pairs, targets = lesson(teaching.teacher())
    exchanges = [exchange(pair.parent, pair.reply) for pair in pairs]
    student = fit_student.fit(exchanges, targets, static_encoder(), SETTINGS)
    second = wording.fit(pairs, targets, student.vocabulary)
    dev = corpus.forums("dev") + corpus.chat_labels(held_out=True)
    save(wording.joined(student, second, dev), SETTINGS, folder)


if __name__ == "__main__":
    main()
