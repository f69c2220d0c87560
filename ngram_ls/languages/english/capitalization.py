"""The closed classes of English words that the capitalization rules need."""


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FIRST_PERSON_FORMS = ("i", "i'm", "i've", "i'll", "i'd")
INVERTED_AUXILIARIES = _split_words("can could may might must shall should will would do did")
SENTENCE_OPENERS = _split_words(
    """
    a after also an and anyway as at because before but each every finally for he her here his how however i i'd i'll
    i'm i've if in it it's its let's maybe my no now on our please she so some sometimes thanks that that's the their
    then there there's these they they're this those today we we'll we're we've what when where while who why yes
    yesterday you you're your
    """
)
"""Words that often start a sentence, and that are no name of a program."""
INTERJECTIONS = _split_words("ah aha alas eh hark hey hush lo oh ugh wow")
"""Words after whose exclamation mark the sentence goes on."""
ABBREVIATIONS = _split_words(
    """
    abbr adj admin adv al alt approx apr apt arg assn assoc asst aug ave avg bldg blvd bros ca capt cf ch chap co col
    comp config const cont corp cu dec def deg dept dist div doc dr ed eds eg eq eqs esp esq est etc ex excl ext feb
    fem fig figs fl fri ft gal gen gov govt hon hr hrs ibid ie inc incl init inst int intro jan jr jul jun lb lbs lit
    lt ltd mar masc max med messrs mfg mi min mins misc mo mon mr mrs ms msg mt mtg no nos nov nr num obj oct op opp
    opt orig oz para pg pl pop pp prob prof prop pt pub qt rd ref refs req res resp rev sat sec secs sect sep sept seq
    sgt sing sp spec spp sq sr st std sun syn tbsp tel temp thu thurs trans tsp tue tues univ var ver viz vol vols vs
    wed wk wt yd yr yrs
    """
)
"""Words after which a full stop need not end the sentence."""
WORDS_AFTER_VARIABLE = _split_words(
    """
    a an and are as at be before by denotes equals for from goes has if in into is of on or ranges represents that the
    then to when where which with
    """
)
"""Words that follow "i" when it is a variable or a numeral."""
WORDS_BEFORE_VARIABLE = _split_words(
    """
    a an any column counter each element every index integer item iteration layer let letter line loop node number
    position row step the variable vertex
    """
)
GENERIC_PHRASES = frozenset(
    tuple(phrase.split("_"))
    for phrase in _split_words(
        """
        arabic_numeral arabic_numerals brazil_nut brazil_nuts brussels_sprout brussels_sprouts danish_pastry dutch_oven
        french_door french_doors french_fries french_press french_toast french_window french_windows gum_arabic
        india_ink oxford_comma oxford_shirt roman_numeral roman_numerals swiss_chard
        swiss_cheese
        """
    )
)
"""Word pairs in which a name has become a common word."""
TWO_WORD_NAMES = frozenset(
    tuple(name.split("_"))
    for name in _split_words(
        """
        buenos_aires costa_rica czech_republic el_salvador european_union great_britain hong_kong las_vegas
        latin_america los_angeles new_delhi new_england new_hampshire new_jersey new_mexico new_orleans new_york
        new_zealand north_america north_carolina north_korea northern_ireland puerto_rico san_diego san_francisco
        saudi_arabia south_africa south_america south_carolina south_korea soviet_union sri_lanka united_kingdom
        united_nations united_states
        """
    )
)
"""Names of which at least one word is common in lower case."""
