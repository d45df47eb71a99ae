"""Disputes and confirmed answers."""

import unsnarl


def argue(*rows):
    chat = [
        {"id": str(number), "reply_to": parent, "author": author, "text": text}
        for number, (parent, author, text) in enumerate(rows)
    ]
    (argument,) = unsnarl.arguments(unsnarl.analyze(chat, ["stance"]))
    return argument


def confirmed(argument):
    return [(each.answer.id, each.by_asker) for each in argument.confirmations]


QUESTION = None, "ada", "How do I mount an NTFS drive at boot?"
WRONG, RIGHT = ("0", "bo", "reinstall the kernel"), ("0", "cy", "add it to fstab with ntfs-3g")


def test_the_answer_that_worked_is_confirmed():
    argument = argue(
        QUESTION, WRONG, RIGHT, ("1", "ada", "that didn't work"), ("2", "ada", "that worked")
    )
    assert [reply.id for reply in argument.attacks] == ["3"]
    assert confirmed(argument) == [("2", True)]


def test_another_person_can_second_an_answer_until_the_asker_rejects_it():
    seconded = QUESTION, WRONG, ("1", "di", "+1")
    assert confirmed(argue(*seconded)) == [("1", False)]
    assert confirmed(argue(*seconded, ("1", "ada", "that didn't work"))) == []


def test_backing_the_question_confirms_nothing():
    argument = argue(QUESTION, ("0", "bo", "+1"))
    assert (len(argument.supports), confirmed(argument)) == (1, [])
