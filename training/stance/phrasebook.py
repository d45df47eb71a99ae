"""Stock replies, written for this project and set under real parents.

Debate forums hardly ever say "+1", and no set says that "no" means one thing after a statement
and another after a question.
"""

import random
from collections.abc import Sequence

from unsnarl.analyses.stance.pairs import Pair


def _listed(phrases: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in phrases.split("|")]


AGREEING = _listed(
    """+1|+1|+1|+1 to that|+100|big +1|👍|💯|:+1:|this|^ this|this ^|so much this|exactly|exactly
    |exactly this|precisely|agreed|i agree|i agree|i totally agree|i fully agree with you|agree
    |couldn't agree more|i can't agree more|i don't disagree|i do not disagree|i wouldn't disagree
    |can't disagree with that|no disagreement here|can't argue with that|no objection|no objections
    |you're not wrong|that's not wrong|you aren't wrong|not a bad idea|not a bad point|no doubt
    |you're right|you are right|you were right|that's right|that's correct|that's true|true|so true
    |very true|correct|indeed|absolutely|definitely|spot on|well said|good point|fair point|fair
    |fair enough|good idea|great idea|good call|makes sense|that makes sense|sounds good
    |sounds right
    |lgtm|sgtm|looks good to me|works for me|seconded|i second that|same here|me too|ditto|confirmed
    |can confirm|i think so too|i stand corrected|i'm with you on this|i support this|let's do that
    |that worked|that works|it works now|that fixed it|that did the trick|that solved it|that was it
    |thanks, that worked|works now, thanks|worked like a charm|perfect, that fixed it|i like that"""
)
REJECTING = _listed(
    """-1|-1|-1 from me|👎|:-1:|that's wrong|that's wrong|that is wrong|wrong|you're wrong|false
    |you are mistaken|that's incorrect|incorrect|not true|that's not true|that isn't true|untrue
    |that's not right|that's not correct|that is false|you're not right|not exactly|not quite
    |not really|not at all|absolutely not|definitely not|no way|i disagree|i disagree|disagree
    |i strongly disagree|hard disagree|i don't agree|i do not agree|i can't agree with that
    |i don't think so|i don't think that's true|i don't think that's a good idea|i doubt it
    |i'm not convinced|i don't buy it|i object|i'm against this|nonsense|rubbish|bullshit|bad idea
    |that's a terrible idea|not a good idea|that makes no sense|that doesn't make sense|it's not
    |no it isn't|no it doesn't|that's not how it works|that's not the point|please don't do that
    |that won't work|that didn't work|that doesn't work|doesn't help|that didn't fix it|no luck
    |tried that|i already tried that|still broken|still fails|same error
    |thanks, but that didn't work"""
)
NEITHER = _listed(
    """thanks|thank you|thanks a lot|thx|ty|cheers|ok thanks|no problem|no worries|np|you're welcome
    |hi|hello|good morning|bye|lol|haha|hmm|ok|i see|interesting|one moment|let me check|will try
    |i don't know|no idea|not sure|what do you mean?|which version?|why?|any update?|is that right?
    |what's wrong?|do you agree?|what exactly happened?|did that work?|link|code|sorry|good luck"""
)
YES, NO = (
    _listed("yes|yeah|yep|yup|yes it is|right|sure"),
    _listed("no|no|no|nope|nah|no, it's not"),
)
ANSWERS = _listed("not yet|not really|no, i haven't|yes, i did|i don't think so|no, sorry|maybe")
CONCESSIONS = _listed("i agree|i agree|agreed|true|yes|you're right|good point|sure|fair|i know")
OBJECTIONS = _listed(
    """...|...| that won't work here| it's too slow| that's not the point| it breaks the build
    | we can't do that| i don't think it helps| that costs too much| you're wrong about the rest
    | not in this case| it doesn't scale| this is a bad idea| only partly"""
)
_BEFORE = ["", "", "", "", "", "", "well, ", "oh ", "hm, ", "honestly ", "ah, ", "lol "]
_AFTER = ["", "", "", "", ".", ".", "!", "!!", " :)", " though", ", imo"]


def stock_pairs(parents: Sequence[str], count: int, seed: int = 0) -> list[Pair]:
    rng = random.Random(seed)
    questions = [parent for parent in parents if parent.endswith("?")]
    statements = [parent for parent in parents if "?" not in parent and len(parent) > 20]

    def statement() -> str:
        return rng.choice(statements) if rng.random() < 0.8 else ""

    def concession() -> str:
        objection = rng.choice(OBJECTIONS)
        space = "" if objection == "..." else " "
        return f"{rng.choice(CONCESSIONS)}{rng.choice([',', ''])} but{space}{objection}"

    kinds = [
        (24, lambda: (statement(), rng.choice(AGREEING), "support")),
        (24, lambda: (statement(), rng.choice(REJECTING), "attack")),
        (
            14,
            lambda: (
                rng.choice([statement(), *rng.sample(questions, 1)]),
                rng.choice(NEITHER),
                "neutral",
            ),
        ),
        (3, lambda: (rng.choice(statements), rng.choice(YES), "support")),
        (4, lambda: (rng.choice(statements), rng.choice(NO), "attack")),
        (14, lambda: (rng.choice(questions), rng.choice(YES + NO + ANSWERS), "neutral")),
        (6, lambda: (statement(), concession(), "attack")),
        # A proposal is often put as a question, and "+1" still backs it.
        (2, lambda: (rng.choice(questions), rng.choice(["+1", "agreed", "good idea"]), "support")),
        (
            1,
            lambda: (rng.choice(questions), rng.choice(["-1", "bad idea", "i disagree"]), "attack"),
        ),
    ]
    shares, makers = zip(*kinds, strict=True)
    drawn = (make() for make in rng.choices(makers, shares, k=count))
    return [
        Pair(
            parent, f"{rng.choice(_BEFORE)}{reply}{rng.choice(_AFTER)}", label, source="phrasebook"
        )
        for parent, reply, label in drawn
    ]
