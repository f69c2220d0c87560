"""The words flagged BLOCKED: slurs, profanity and speech fillers."""

import re


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLERS = _split_words("uh uhh uhm um umm erm mm mmm hm mhm")
_INTERJECTIONS = _split_words("er huh hmm")

# `cuss` rates a word 2 if it is likely to be profane and 1 if it may be. These two lists are model-labelled
# corrections: words rated 2 that are mostly inoffensive, and words rated lower, or missing, that mostly offend.
_INOFFENSIVE = _split_words("""
    assess beanbag beanbags bong boonies bung chug chugs chunky clansman clansmen clanswoman clanswomen cockfight
    cocky cumming cumquat dink dipstick dix dope dumb eros faeces fatah flange gables geezer gora hadji hadjis hajji
    hajjis hebe hitlerism hobo hoes jig jigger jiggers jigs kkk klansman kumquat kwa limy looser loser mams niggle
    niggled niggles niggling nip noonan pansies pansy pollock pollocks puke rigger scallywag shylock slave sooty spit
    spitter spunky squinty stringer stupid swallower tang testes tinker tinkers triplex turnon twinkie vomit welfare
    whiz willie yank yanks
""")
_OFFENSIVE = _split_words("""
    anal bastard bitch blowjob boob chinaman chinamen clit cock cunnilingus damn dick dildo dumbass dyke fag fart
    goddam handjob horny hottie injun knockers kraut mongoloid octoroon picaninny pickaninny porn porno pussy quadroon
    raghead schlong shag skank sodomite spastic spaz tit towelhead trannies tranny turd wench wtf xxx
""")
_ROOT = re.compile(
    r"fuck|^(?:ape|bat|bull|chicken|dip|horse)?shit(?!ake)|^cunt|^nigger|^whor(?:e|ing|ish)|^wank(?!el)|asshole|^bitch|^slut|^goddam"
)


def is_blocked_word(word: str, ratings: dict[str, int]) -> bool:
    if word in FILLERS or word in _INTERJECTIONS or _ROOT.search(word):
        return True
    if word in _INOFFENSIVE:
        return False
    singulars = {word, word.removesuffix("'s"), word.removesuffix("s")}
    return any(
        singular in _OFFENSIVE or (ratings.get(singular) == 2 and singular not in _INOFFENSIVE)
        for singular in singulars
    )
