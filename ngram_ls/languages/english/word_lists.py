"""Closed classes of English words."""

FUNCTION_WORDS = (
    *("the", "a", "an", "it", "and", "that", "as"),
    *("to", "of", "in", "for", "with", "on", "at", "by"),
    *("is", "are", "be", "have"),
)
# The base model cannot supply these: its speech transcripts include disfluent repetitions.
REPEATABLE_WORDS = frozenset(
    {"had", "that", "her", "do", "very", "really", "so", "no", "many", "far", "long", "much", "yes", "well", "now"}
    | {"ha", "hee", "ho", "oh", "blah", "bla", "yada", "bye", "knock", "tut", "hush", "chop", "night", "hear"}
)
COLLECTIVE_NOUNS = frozenset(
    {"team", "government", "family", "staff", "committee", "council", "company", "crew", "band", "audience", "club"}
    | {"jury", "board", "public", "army", "couple", "crowd", "majority", "minority", "management", "faculty", "panel"}
    | {"cabinet", "squad", "orchestra", "choir", "none", "neither", "data", "media"}
)
CLOSED_COMPOUNDS = frozenset(
    {first + second for first in ("any", "every", "no", "some") for second in ("body", "thing", "where")}
    | {"anyhow", "somehow", "somewhat", "myself", "yourself", "himself", "herself", "itself", "oneself", "ourselves"}
    | {"themselves", "today", "tonight", "tomorrow", "cannot", "meanwhile", "nevertheless", "elsewhere", "otherwise"}
)
HYPHEN_MINIMAL_PAIRS = frozenset(
    {"resign", "recover", "recreation", "reform", "resent", "resolve", "release", "released", "represent", "recount"}
    | {"resort", "remark", "repair", "reserve", "research", "replace", "relay", "review", "coop", "unionized"}
)
PARTICLES = frozenset({"in", "on", "up", "off", "out", "over", "down", "through"})
VERBS_BY_PARTICLE = {
    "in": frozenset(
        {"check", "log", "sign", "clock", "move", "come", "drop", "join", "give", "hand", "turn", "bring", "fill"}
        | {"tune", "settle", "break", "step", "fit", "opt", "chip", "kick", "plug", "send", "sleep", "fly", "let"}
    ),
    "on": frozenset({"go", "carry", "move", "turn", "switch", "log", "sign", "take", "catch", "pass", "put", "come"}),
}
"""The intransitive and passive phrasal verbs whose particle is also a common preposition."""
VERBS_BEFORE_OBJECT_AND_CLAUSE = frozenset({"tell", "assure", "promise", "bet", "warn", "remind", "show"})
"""After these, "you" may be the object and then the subject: "I told you you were late"."""
MODAL_VERBS = frozenset({"will", "would", "can", "could", "shall", "should", "may", "might", "must"})
SERIAL_CONJUNCTIONS = ("and", "or")
COPULAS = frozenset({"is", "was", "are", "were"})
FREE_RELATIVE_PRONOUNS = frozenset({"what", "whatever", "who", "whoever", "where", "how"})
CARDINAL_NUMBERS = frozenset({"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"})
PRONOUN_CONTRACTIONS = frozenset({"it's", "let's", "who's", "there's", "he's", "she's", "that's", "what's", "here's"})
"""Words whose "'s" is a verb or a pronoun, and no possessive."""
OBSOLETE_WORDS = frozenset({"cant", "wont"})
"""Common in the base model's older books, and today nearly always a contraction without its apostrophe."""
WEAK_FORM_HOMOPHONES = (("of", "have"),)
"""Observed and intended words that sound alike only when unstressed."""
RUN_TOGETHER_WORDS = {
    phrase.replace(" ", ""): phrase
    for phrase in (
        *("a lot", "a bit", "a little", "as well", "at least", "after all", "each other", "even though"),
        *(
            "every time",
            "in case",
            "in fact",
            "in front",
            "in order",
            "in spite",
            "no one",
            "of course",
            "thank you",
            "up to",
        ),
    )
}
