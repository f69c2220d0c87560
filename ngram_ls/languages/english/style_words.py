"""Words that tell a writer's style from a document's subject. The lists are model-labelled."""


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Examples of each part of speech. The other words in their classes of the base model count as the same.
ADVERB_EXAMPLES = _split_words("directly often very just quite sometimes exactly")
ADJECTIVE_EXAMPLES = _split_words("good hard")
NARRATIVE_VERB_EXAMPLES = _split_words("came said")
NOUN_EXAMPLES = _split_words("time money people function way years data system life part mr version example")

ADVERB_SUFFIXES = ("ly",)
EVALUATIVE_SUFFIXES = ("ful", "ous", "ish", "ing", "y")
PAST_TENSE_SUFFIXES = ("ed",)
GRADABLE_CONTEXT = ("very",)
"""It precedes adjectives that give an opinion, and not those that classify, such as "finite"."""

CRUTCH_WORDS = _split_words(
    # Intensifiers, hedges and connectives
    "just very really quite rather pretty fairly somewhat somehow almost perhaps maybe actually simply basically "
    "essentially literally totally definitely certainly obviously clearly indeed however moreover furthermore "
    "additionally nevertheless nonetheless thus hence therefore anyway suddenly finally super "
    "typically generally effectively particular "
    # Vague or fashionable words
    "thing things stuff bunch lots tons various nice great amazing awesome interesting huge massive crucial vital "
    "robust seamless leverage leverages leveraging utilize utilizes utilizing delve delves tapestry realm myriad "
    "plethora seem seems seemed "
    # Gestures and speech tags
    "nod nods nodded nodding smile smiles smiled smiling shrug shrugs shrugged sigh sighs sighed grin grins grinned "
    "glance glances glanced glancing gaze gazed stare stared staring frown frowned chuckled smirked laugh "
    "laughed whispered murmured muttered exclaimed remarked eyes"
)
"""Editors watch for these, whatever their part of speech and however common they are."""

FACTUAL_WORDS = _split_words(
    "only early daily weekly monthly yearly automatically manually respectively high low large small long short few "
    "different similar likely close far young old true asked"
)
"""They look like stylistic words, but a writer can seldom cut or vary them."""
PRONOUNS = _split_words("i we you he she it they me us him them i'm i'd i've we'll we've you'll you've it's let's")
DETERMINERS = _split_words("the a an this these those my our your his her their its")
DEFINITE_DETERMINERS = DETERMINERS - {"a", "an"}
