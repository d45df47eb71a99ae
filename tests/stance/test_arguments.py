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


def judged(*rows):
    """A chain of replies, each with its link's score and its stance's."""
    (argument,) = unsnarl.arguments(
        unsnarl.Analyzed(
            unsnarl.Message(id=str(number), author=author, text=text),
            (
                unsnarl.Link(str(max(number - 1, 0)), "0", linked, 1.0, "inferred"),
                unsnarl.Stance(side if score > 0.8 else "unsure", {side: score}),
            ),
        )
        for number, (author, text, linked, side, score) in enumerate(rows)
    )
    return argument


ASKED = "ada", QUESTION[2], 1.0, "neutral", 0.9


def test_a_doubtful_link_confirms_nothing():
    answered = ASKED, ("bo", RIGHT[2], 0.9, "neutral", 0.9)
    assert confirmed(judged(*answered, ("ada", "that worked", 0.9, "support", 0.7))) == [
        ("1", True)
    ]
    assert confirmed(judged(*answered, ("ada", "that worked", 0.3, "support", 0.9))) == []


def test_an_asker_who_gives_up_the_question_confirms_nothing():
    answered = ASKED, ("bo", RIGHT[2], 0.9, "neutral", 0.9)
    assert confirmed(judged(*answered, ("ada", "never mind", 0.9, "support", 0.7))) == []


def test_likely_attacks_count_only_in_company():
    first, second = (
        ("bo", "you cannot", 0.9, "attack", 0.7),
        ("cy", "rubbish", 0.9, "attack", 0.7),
    )
    assert judged(ASKED, first).attacks == []
    assert len(judged(ASKED, first, second).attacks) == 2
    between = [("di", "the manual has a table", 0.9, "neutral", 0.9)] * 5
    assert judged(ASKED, first, *between, second).attacks == []
