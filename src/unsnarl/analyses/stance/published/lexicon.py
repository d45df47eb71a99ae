"""The word lists behind the features, spelled as `cleaning.clean` leaves them."""

import re


def _phrases(listed: str) -> re.Pattern[str]:
    longest_first = sorted((phrase.strip() for phrase in listed.split(",")), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(longest_first)})\b")


_NEGATED = {
    "can": "cant, cannot",
    "could": "couldnt",
    "may": "maynt",
    "might": "mightnt",
    "must": "mustnt, musnt",
    "shall": "shant",
    "should": "shouldnt, shudnt",
    "will": "wont",
    "would": "wouldnt, wudnt",
    "ought": "oughtnt",
}
#: Each spelling of a modal verb to its standard form.
MODALS = {"shud": "should", "wud": "would", "cud": "could"} | {
    spelling: modal if spelling == modal else f"{modal} not"
    for modal, short in _NEGATED.items()
    for spelling in (modal, f"{modal} not", f"{modal} never", *short.split(", "))
}
MODAL = _phrases(",".join(MODALS))

_CONTRAST = """but, however, although, though, yet, still, except, nevertheless, nonetheless,
    that said, on the other hand, even so, whereas, instead, unless, on the contrary"""
CONTRAST = _phrases(_CONTRAST)
MARKER = _phrases(
    f"""{_CONTRAST}, actually, also, anyway, as a result, because, besides, consequently, finally,
    first, for example, for instance, furthermore, hence, honestly, if, in addition, in fact,
    in other words, indeed, likewise, meanwhile, moreover, of course, oh, otherwise, rather, second,
    similarly, since, so, then, therefore, thus, well, while"""
)
_AGREEMENT = """i agree, agreed, i concede, i stand corrected, you are right, youre right,
    you are correct, youre correct, good point, great point, fair point, valid point, fair enough,
    well said, well put, that makes sense, thats true, that is true, convinced me, changed my view,
    changed my mind, hadnt thought of, hadnt considered, never thought of"""
AGREEMENT = _phrases(_AGREEMENT)
SUPPORT = _phrases(
    f"{_AGREEMENT}, exactly, absolutely, precisely, spot on, me too, same here, thank you, thanks"
)
ATTACK = _phrases(
    """i disagree, i dont agree, i dont think, i dont see, i dont buy, i doubt, you are wrong,
    youre wrong, thats wrong, not true, not really, not necessarily, not the case, not the same,
    no evidence, makes no sense, doesnt make sense, doesnt follow, missing the point, nonsense,
    incorrect, false, fallacy, straw man, ridiculous, irrelevant, what about, the problem is"""
)
#: What the weak labels were made from, and so what lets a classifier cheat.
GIVEAWAY = _phrases(f"{_AGREEMENT}, deltas?, δ, 8710, cmv, change my view")

_IRREGULAR = """be am is are was were been im isnt arent wasnt werent, have has had ive havent,
    do does did done dont doesnt didnt, go goes went gone, say said, make made, get got gotten,
    know knew known, think thought, take took taken, see saw seen, come came, give gave given,
    find found, tell told, feel felt, become became, leave left, mean meant, keep kept, pay paid,
    begin began begun, hold held, bring brought, write wrote written, lose lost, buy bought,
    understand understood, choose chose chosen, speak spoke spoken, run ran, use used using"""
_LEMMAS = {form: forms[0] for forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
_ENDING = re.compile(r"(?<=\w{2})(?:(?<=[^aeiou])ie[sd]|ing|(?<!e)ed|(?<!s)s)$")
_DOUBLED = re.compile(r"([^aeioulsz])\1$")
_SILENT_E = re.compile(
    r"(?:[cuvz]|[aeiourn]s|[rdna]g|[^aeiou]l(?<!ll)|at|^[^aeiou]+[aeiou][^aeiouwxy])$"
)


def lemma(verb: str) -> str:
    """A verb's base form, by rule, with the commonest exceptions.

    >>> [lemma(verb) for verb in "thought argues arguing denied stopped hoping teaches".split()]
    ['think', 'argue', 'argue', 'deny', 'stop', 'hope', 'teach']
    """
    ending = _ENDING.search(verb)
    if verb in _LEMMAS or not ending:
        return _LEMMAS.get(verb, verb)
    stem = verb[: ending.start()]
    if ending[0].startswith("ie"):
        return f"{stem}y"
    if ending[0] == "s":
        return stem[:-1] if stem.endswith(("che", "she", "sse", "xe")) else stem
    if _DOUBLED.search(stem):
        return stem[:-1]
    return f"{stem}e" if _SILENT_E.search(stem) else stem
