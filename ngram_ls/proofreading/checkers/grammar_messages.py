"""The message for each type of edit, whichever model finds it."""

from ngram_ls.grammar.edits import EditType

MESSAGES = {
    EditType.CONFUSION: "“{text}” is easily confused with “{fix}”, which fits here.",
    EditType.TYPO: "“{text}” looks like a typo for “{fix}”.",
    EditType.AGREEMENT: "“{text}” does not agree with its subject: use “{fix}”.",
    EditType.NUMBER: "Singular and plural do not match here: use “{fix}”.",
    EditType.NUMBER_OR_AGREEMENT: "Agreement in number (singular or plural) calls for “{fix}”.",
    EditType.VERB_FORM: "The verb needs another form here: “{fix}”, not “{text}”.",
    EditType.POSSESSIVE: "An apostrophe marks a possessive, not a plural: use “{fix}”.",
    EditType.WORD_FORM: "The word needs another form here: “{fix}”, not “{text}”.",
    EditType.PREPOSITION: "The usual word here is “{fix}”, not “{text}”.",
    EditType.EXTRA_WORD: "“{text}” looks like an extra word.",
    EditType.SWAP: "These words look swapped: “{fix}”.",
    EditType.JOIN: "“{text}” is one word here: “{fix}”.",
    EditType.SPLIT: "“{text}” is two words here: “{fix}”.",
    EditType.MISSING_WORD: "A word such as “{fix}” is missing in “{text}”.",
}
