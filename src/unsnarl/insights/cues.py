"""What a message does, told from its wording in English and Russian.

The patterns read lower-case prose. In other languages only question marks and emoji count.
"""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


def _phrases(*patterns: str) -> re.Pattern[str]:
    """Each pattern starts at the start of a word. Testing that once is several times faster."""
    return re.compile(rf"\b(?=\w)(?:{'|'.join(patterns)})")


_ANYONE = r"(?:any|some?) ?(?:one|body|1)"
_ONE = r"(?:i|we|one|people|folks|you guys)"

#: Put to the room, or about the writer's own task.
REQUEST = _phrases(
    rf"(?:does|do|did|has|have|can|could|would|is) {_ANYONE}\b",
    rf"(?:wondering|nice|great) if {_ANYONE}\b",
    r"any ?(?:one|body|1)(?: here| else| out there)? "
    r"(?:know|no how|have|had|has|got|can|help|familiar|tried|us[ei]|see|with|work|please|doing)",
    rf"{_ANYONE} (?:help|please|pl[sz])\b",
    rf"(?:how|where|what) (?:do|can|could|would|should|does|might) {_ONE}\b",
    r"how i can\b|is there (?:an?y?|some) (?:\w+ ){0,2}way\b|is (?:it|this) possible\b",
    r"any (?:\w+ )?(?:idea|suggestion|tip|hint|clue|pointer|advice|recommendation|thoughts|help)",
    r"need (?:some |a little |a )?(?:help|advice|hand)\b|(?:please|pl[sz]) (?:help|advise|suggest)",
    r"help (?:me|please|pl[sz]|needed|(?:would be )?appreciated)\b",
    r"(?:подскаж(?:ите|ет)|помогите|посоветуйте|нужна помощь|нужен совет)",
    r"кто(?:-нибудь|-то)? (?:знает|сталкивался|пробовал|может)|как (?:мне|можно)\b",
)
QUESTION_MARK = re.compile(r"[?？؟¿](?!\w+=)")
#: The word order of a question, for people who leave out the mark.
QUESTION_FORM = re.compile(
    r"(?:^|[.,!:] |\b(?:hi|hey|hello|guys|all|so|btw) )(?:"
    r"(?:how|where) (?:to|do|can)|(?:what|which|where|why|when)(?:'?s| is| are| does| do| would)"
    r"|why (?:can|won)'?t|(?:is|are) there"
    r"|(?:can|should|do) (?:i|we)|как|почему|где|можно ли|есть ли)\b"
)
#: The writer is stuck.
TROUBLE = _phrases(
    r"(?:i'?m|i am|we'?re|we are) (?:trying|looking for|wondering|having|unable|stuck|curious)",
    r"i (?:can'?t|cannot|can not) (?!wait|believe|say|help|remember|tell|think)",
    r"(?:i|we)(?: have|'?ve| got|'?ve got) (?:an? |some )?(?:\w+ )?(?:problem|issue|trouble)",
    r"(?:get|gets|getting|got|gives?|throws?|seeing)(?: \w+){0,3} (?:error|exception)\b",
    r"(?:doesn'?t|does not|won'?t|will not|isn'?t|is not|stopped|unable to|fails? to) "
    r"(?:work|start|boot|load|detect|install|connect|open|run|build|compile)",
    r"not working|keeps (?:crash|fail|freez|dropp|disconnect)|it (?:fails|crashes|hangs)\b",
    r"no such file|permission denied|command not found",
    r"i was wondering|i wonder if|my (?:problem|question) is|(?:am|'m) not able to|can'?t figure",
    r"(?<!like )(?<!guess )(?<!think )i(?: would like| want| need|'?d like) to "
    r"(?!thank|say|share|announce|welcome|give|go|be an? )",
    r"не (?:могу|работает|получается|запускается|открывается)|выдает ошибку|перестал",
)
#: Questions that want no information: small talk, rhetoric, offers and tags.
SOCIAL = _phrases(
    r"how(?: are| r|'?s|'?re| is| was| have) "
    r"(?:you|u|ya|y'?all|we|it going|every\w+|things|life|(?:your|the) (?:day|week\w*))\b",
    r"what'?s (?:up|happening|new|going on)(?! with| in| here)|guess what|who (?:knew|cares)",
    r"(?:(?<=, )right|eh|huh|amirite|isn'?t it|why not|who else|you there|u there)\?",
    r"how (?:cool|awesome|great|hard|crazy) (?:is|can)|what could (?:possibly )?go wrong",
    r"isn'?t that|(?:are you|you) kidding|can you believe",
    r"(?:anyone|who'?s|who is) (?:up|in|down) for\b",
    r"(?:anyone|anybody|who) wants? (?!to help)",
    r"как (?:дела|жизнь|настроение|выходные)|кто бы мог подумать",
)
#: Worded as a question, but gives help and asks for none.
OFFER = re.compile(
    r"(?:what if|how about|what about|why not|why don'?t)\b[^.?]{0,60}\b(?:you|u)\b"
    r"|(?:have|did) (?:you|u) (?:tr[yi]|check|look|consider)"
    rf"|(?:does )?{_ANYONE} need(?:s|ing)? (?:any |some )?help"
)
TO_THE_ROOM = _phrases(_ANYONE, "кто-нибудь")
ABOUT_WRITER = _phrases(r"(?:i|i'?m|i'?ve|my|me|we|our|я|мне|меня|мой|моя|нас)\b")
ABOUT_READER = _phrases(r"(?:you|your|u|ur|ты|тебя|вы|вас|ваш\w*)\b(?! guys| all| folks)")
GREETING = re.compile(r"(?:hi+|hey|hello|good \w+|привет|всем привет|добрый|здравствуйте)\b")
BUMP = _any_of(
    r"^\W*(?:so |still )?(?:any ?(?:one|body)|no ?(?:one|body)|bump|ping|help|please|ап|никто)\b",
    r"^\W*(?:any \w+|кто-нибудь)\W*$|^\?+$",
)
#: A reply that shares the problem or the ignorance, or only tells the asker how to behave.
NO_HELP = _any_of(
    r"^\W*(?:\+1|same|me too|ditto|following|bump|good question|dunno|не знаю)\W*$",
    r"^\[(?:deleted|removed)\]$",
    r"\bsame (?:here|for me|(?:\w+ )?(?:problem|issue|question|error)|thing (?:here|happen))",
    r"\b(?:i'?d|would|i) (?:also )?(?:like|love|want) to know\b|\balso (?:wonder|interested)",
    r"\b(?:seeing|getting|having|get|have|wondering) (?:this|that|it) (?:too|as well)\b",
    r"\b(?:no idea|no clue|(?:don'?t|do not) know)\W*(?:sorry\W*)?$",
    r"\b(?:та|такая|тот|такой) же (?:проблема|ошибка|вопрос)|\bу меня (?:тоже|то же|так ?же)",
    r"^!(?:enter|repeat|patience|ask|anyone|help|caps|language|ohmy)\b|\bjust ask\b|\bask away\b",
    r"^\W*(?:(?:hi+|hey|hello|welcome|there|all|lol|heh|ha(?:ha)+|hm+|ok|привет)\b\W*)*$",
)
#: In a reply that shares the problem, the sign that it also has a way out.
REMEDY = _phrases(
    r"(?:try|fixed|solved|workaround|had to|turned out|you (?:can|need)|помогло|попробуй)"
)
#: The asker needs no answer any more, and credits nobody.
UNAIDED = _any_of(
    r"\b(?:figured|sorted|worked) (?:it|this|that) out|\bnever ?mind\b|\bnvm\b|\bscratch that",
    r"\banswer(?:ed|ing)? my own\b|\b(?:разобрал(?:ся|ась)|отбой)",
)
SUCCESS = _any_of(
    UNAIDED.pattern,
    r"\b(?:that|this|it) (?:worked|works(?! fine| on| in| when| with| for)|did it|did the trick)",
    r"\b(?:that|this|it) (?:fixe[ds]|solve[ds]|helped|was it)\b|\bgot it (?:working|to work)",
    r"\b(?:works|working|fixed|solved) now\b|\b(?:fixed|solved|found) (?:it|the \w+)\b",
    r"\b(?:problem|issue|cause|culprit) was\b|\b(?:the|a) solution (?:was|is to)\b|^yay\b",
    r"\bi (?:was able|managed) to (?:fix|solve|get|make)",
    r"\b(?:contained|had) the (?:solution|answer)",
    r"^\W*(?:(?:ah|oh|ok|alright)\W+)?(?:(?:re)?solved|fixed|worked|works|i found|there we go)\b",
    r"^(?:ah+|oh)\W+(?:i see|ok)|\b(?:everything|all) works\b|\bturn(?:s|ed) out\b",
    r"\b(?:заработало|помогло|получилось|сработало|решено|починил)",
)
THANKS = _any_of(r"\b(?:thanks?|thx|thanx|ty|cheers|спасибо|спс|благодарю)\b|🙏")
#: Takes the success or the thanks back, or puts it off.
RESERVATION = _any_of(
    r"[?？؟]|\b(?:does|did|is|wo|ca)n'?t\b|\bi'?ll\b",
    r"\b(?:not|no luck|still|but|anyway|though|before|if|will|try|in advance)\b",
    r"\b(?:не|но|если|заранее|попробую)\b",
)
RELAPSE = _phrases(r"still\b|spoke too soon|it'?s back|(?:did|does)n'?t (?:work|help)|все равно")

#: Reactions with which communities mark a question as done.
DONE_REACTIONS = frozenset(
    {"✅", "✔", "✔️", "☑️", "white_check_mark", "heavy_check_mark", "check", "check_mark", "solved"}
)
