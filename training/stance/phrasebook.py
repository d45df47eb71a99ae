"""Stock replies, written for this project and set under real parents.

Debate forums hardly ever say "+1", and no set says that "no" means one thing after a statement
and another after a question.
"""

import random
from collections.abc import Sequence

from unsnarl.analyses.stance.inputs import ASKS
from unsnarl.analyses.stance.pairs import Pair


def _listed(phrases: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in phrases.split("|")]


AGREEING = _listed(
    """+1|+1|+1|+1 to that|+100|big +1|👍|💯|:+1:|this|^ this|this ^|so much this|exactly|exactly
    |exactly this|precisely|agreed|i agree|i agree|i totally agree|i fully agree with you|agree
    |i don't disagree|don't disagree|i don't disagree with that|i don't disagree with you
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
    |thanks, that worked|works now, thanks|worked like a charm|perfect, that fixed it|i like that
    |ship it|go for it|fine by me|i'm fine with that|i'm all for it|i'm in favour|count me in|+1000
    |that seems reasonable|sounds like a plan|sounds great|love this idea|that would be nice|facts
    |that's fair|that checks out|that matches what i see|i'm seeing this too|i can reproduce that
    |good catch|nice catch|my thoughts exactly|i feel the same way|my bad, you're right|100%|amen
    |point taken|you have a point|that's a much better approach|hear, hear|totally|no complaints
    |that sorted it|yep, that was the problem|you nailed it|no more errors, thanks"""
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
    |thanks, but that didn't work|nack|i'd rather not|let's not|please don't|we shouldn't do that
    |i'm not a fan of that|i don't like that|that seems like overkill|that's too risky
    |i beg to differ
    |i'm not sure that's right|i'm not sure i agree|i don't see the point|that's misleading|says who
    |that's not what i said|that's not what i meant|that's not the case|that's not the problem
    |not necessarily|it's the other way round|you have it backwards|that can't be right|no it won't
    |i can't reproduce that|that made it worse|made no difference|nothing changed|that's outdated"""
)
NEITHER = _listed(
    """thanks|thank you|thanks a lot|thx|ty|cheers|ok thanks|no problem|no worries|np|you're welcome
    |hi|hello|good morning|bye|lol|haha|hmm|ok|i see|interesting|one moment|let me check|will try
    |i don't know|no idea|not sure|what do you mean?|which version?|why?|any update?|is that right?
    |what's wrong?|do you agree?|what exactly happened?|did that work?|link|code|sorry|good luck
    |on it|noted|will do|done|brb|got it|good night|welcome|congrats|oh no|ouch|wow|no rush|not yet
    |never mind|i didn't know that|i haven't looked yet|don't worry|i'll take a look|see you|:)|😂
    |can you share the logs?|how so?|where is that?|who is on call?|i'm not sure what you mean"""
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
_BACKING = _listed("+1|+1|agreed|i agree|good idea|sounds good|that worked")
_VETOING = _listed("-1|bad idea|i disagree|that won't work|tried that|that's wrong")
_BEFORE = ["", "", "", "", "", "", "well, ", "oh ", "hm, ", "honestly ", "ah, ", "lol "]
_AFTER = ["", "", "", "", ".", ".", "!", "!!", " :)", " though", ", imo"]


def stock_pairs(parents: Sequence[str], count: int, seed: int = 0) -> list[Pair]:
    rng = random.Random(seed)
    questions = [parent for parent in parents if parent.endswith("?")]
    statements = [parent for parent in parents if len(parent) > 20 and not _asks(parent)]

    def statement() -> str:
        return rng.choice(statements) if rng.random() < 0.8 else ""

    def concession() -> str:
        objection = rng.choice(OBJECTIONS)
        space = "" if objection == "..." else " "
        return f"{rng.choice(CONCESSIONS)}{rng.choice([',', ''])} but{space}{objection}"

    def anything() -> str:
        return rng.choice([statement(), rng.choice(questions)])

    def proposal_answered() -> tuple[str, str, str]:
        """A proposal is often put as a question, and "+1" still backs it."""
        label, replies = rng.choice([("support", _BACKING), ("attack", _VETOING)])
        return rng.choice(questions), rng.choice(replies), label

    kinds = [
        (24, lambda: (statement(), rng.choice(AGREEING), "support")),
        (24, lambda: (statement(), rng.choice(REJECTING), "attack")),
        (16, lambda: (anything(), rng.choice(NEITHER), "neutral")),
        (3, lambda: (rng.choice(statements), rng.choice(YES), "support")),
        (4, lambda: (rng.choice(statements), rng.choice(NO), "attack")),
        (14, lambda: (rng.choice(questions), rng.choice(YES + NO + ANSWERS), "neutral")),
        (6, lambda: (statement(), concession(), "attack")),
        (4, proposal_answered),
    ]
    shares, makers = zip(*kinds, strict=True)
    drawn = (make() for make in rng.choices(makers, shares, k=count))
    return [
        Pair(
            parent, f"{rng.choice(_BEFORE)}{reply}{rng.choice(_AFTER)}", label, source="phrasebook"
        )
        for parent, reply, label in drawn
    ]


def _asks(parent: str) -> bool:
    return "?" in parent or ASKS.match(parent) is not None
