"""The closed classes of English that the punctuation rules need. The strings are regular expressions."""

_AUXILIARY = "do|does|did|can|could|will|would|should|is|are|was|were|have|has"
_NEGATION = "(?:n['’]t)?"
_PRONOUN = "I|you|he|she|it|we|they"
QUESTION_START = "|".join(
    [
        # A free relative ("What is needed is…", "Who can tell will…") has no subject after its auxiliary.
        rf"(?:What|Where|When|How|Who) (?:do|does|did|can|could|will|would|should){_NEGATION} (?:{_PRONOUN})\b",
        rf"(?:What|Where|How|Who) (?:is|are|was|were) (?:{_PRONOUN}|your)\b",
        rf"Why (?:{_AUXILIARY}){_NEGATION} ",
        rf"How (?:many|much|long|often) (?:[a-z]+ )?(?:do|does|did|can|will|would) (?:{_PRONOUN})\b",
        # "Had I known", "Should you need" and "Do it" start statements, and a polite request may end in a full stop.
        rf"(?:Did|Can|Could|Would|Will){_NEGATION} (?:{_PRONOUN}) (?![a-z ]*(?:please|kindly))",
        rf"(?:Do|Have|Are){_NEGATION} (?:I|you|we|they) (?!dare|ever |worry)",
        rf"(?:Does|Is|Was|Has){_NEGATION} (?:he|she|it|there|this|that|anyone|anybody) ",
        r"Have you ever ",
    ]
)
SPEECH_VERBS = (
    "said|says|asked|asks|replied|answered|whispered|shouted|cried|muttered|exclaimed|yelled|murmured|added|explained"
)
WORDS_AFTER_QUOTATION = "and|or|but|by|is|are|was|were|has|have|must|should|which|who"
WORDS_BEFORE_CITED_MARK = frozenset(
    {"a", "an", "the", "or", "and", "of", "with", "by", "use", "using", "type", "press", "character", "operator"}
    | {"trailing", "leading", "cd", "add", "find", "in", "to", "as", "is"}
)
"""After these, a mark between spaces is being named, or is the argument of a command."""
ELIDED_WORDS = frozenset(
    {"tis", "twas", "twere", "twill", "twould", "taint", "tween", "twixt", "em", "im", "un", "til", "till", "cause"}
    | {"cos", "coz", "course", "bout", "round", "fore", "neath", "nuff", "kay", "sup", "member", "most", "deed"}
    | {"morning", "afternoon", "evening", "night", "lo", "pon", "long", "less", "sides", "way", "mid", "specially"}
    | {
        "phone",
        "bus",
        "plane",
        "cello",
        "flu",
        "net",
        "possum",
        "gator",
        "sixties",
        "seventies",
        "eighties",
        "nineties",
    }
)
"""Before these, a single quotation mark may be an apostrophe for omitted letters."""
PRONOUNS_WITHOUT_DROPPED_H = frozenset({"i", "it"})
"""At the start of a speech, these are far likelier than "hi" and "hit" without their h."""
_ORDINAL_SUFFIXES = {1: "st", 2: "nd", 3: "rd"}
_TEENS = range(11, 14)


def get_ordinal_suffix(number: int) -> str:
    return "th" if number % 100 in _TEENS else _ORDINAL_SUFFIXES.get(number % 10, "th")
