"""How common LaTeX macros and environments are masked."""

import re

from ngram_ls.text.formats.masking import RAW_BREAK
from ngram_ls.text.mask_codes import HIDDEN_MARKUP, PLACEHOLDER, SPACE

MAX_ARGUMENTS = 9
"""TeX's limit on the arguments of a macro."""

# The mask code of a macro, and the number of its arguments that get that code too. What follows them is prose.
_MACRO_GROUPS = {
    (
        HIDDEN_MARKUP,
        0,
    ): """emph textbf textit textsl textsc textsf textrm textup textmd textnormal text underline uline ul hl
        sout mbox fbox makebox framebox enquote textquote MakeUppercase MakeLowercase uppercase lowercase alert
        hyperref only uncover visible added lettrine newthought protect relax xspace nobreak allowbreak unskip""",
    (
        HIDDEN_MARKUP,
        1,
    ): """href urlref textcolor colorbox foreignlanguage hyperlink hypertarget raisebox scalebox rotatebox
        label index glossary nocite color footnotemark textsuperscript textsubscript phantom vphantom deleted""",
    (SPACE, 0): """bf it em sl sc sf rm tt bfseries itshape slshape scshape sffamily rmfamily ttfamily upshape mdseries
        normalfont tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge noindent indent centering
        raggedright raggedleft sloppy fussy quad qquad enspace thinspace space hfill linebreak nolinebreak newline
        pagebreak nopagebreak pause selectfont makeatletter makeatother""",
    (SPACE, 1): "hspace vspace selectlanguage",
    (
        RAW_BREAK,
        0,
    ): """part chapter section subsection subsubsection paragraph subparagraph addchap addsec title subtitle
        frametitle framesubtitle caption subcaption footnote footnotetext endnote sidenote marginpar marginnote thanks
        todo epigraph blockquote opening closing item par newpage clearpage cleardoublepage maketitle tableofcontents
        listoffigures listoftables appendix frontmatter mainmatter backmatter hline toprule midrule bottomrule endhead
        endfirsthead endfoot endlastfoot tabularnewline smallskip medskip bigskip vfill and printbibliography""",
    (RAW_BREAK, 1): "captionof parbox bibitem cline cmidrule rowcolor cellcolor",
    (RAW_BREAK, 2): "multicolumn multirow resizebox addcontentsline",
    (
        RAW_BREAK,
        MAX_ARGUMENTS,
    ): """documentclass usepackage RequirePackage input include includeonly subfile import includegraphics
        includepdf includesvg graphicspath bibliography bibliographystyle addbibresource pagestyle thispagestyle
        pagenumbering lstinputlisting inputminted verbatiminput author date affiliation address institute geometry
        addtocounter addtolength stepcounter fontsize rule usetheme usetikzlibrary SweaveOpts SweaveInput""",
    (
        PLACEHOLDER,
        MAX_ARGUMENTS,
    ): "texttt textgreek ensuremath SI si qty num unit ce gls Gls glspl Glspl ac acs acl acp email doi Sexpr",
}
MACROS = {name: treatment for treatment, names in _MACRO_GROUPS.items() for name in names.split()}

# An unlisted macro is classified by its name.
DEFINITION_MACRO = re.compile(
    r"(?:re)?new(?!term)|provide|[Dd]eclare|(?:New|Renew|Provide)Doc|define|[egx]?def$|let$|set|.*setup$|(?:lst|tikz|pgf|tcb).*set$"
)
NON_PROSE_MACRO = re.compile(r"(?i)cite|ref(?:range)?$|url|path|file|code|verb|tt$|math|label|inline|cmd|src")
PROSE_MACRO = re.compile(r"(?i)term|emph|text|quot|title|bold|ital|highlight")

MATHS_ENVIRONMENT = re.compile(
    r"(?:equation|(?:x|xx|fl)?align(?:at|ed)?|gather|multline|(?:IEEE)?eqnarray|(?:d|display)?math|split|cases|array"
    r"|[pbBvV]?matrix|empheq|prooftree|mathpar)\*?$"
)
CODE_ENVIRONMENT = re.compile(
    r"(?i)verbatim|^lstlisting|minted|code|^snip|^algorithmic|tikz|picture|^axis|^forest|^filecontents|^alltt"
    r"|^thebibliography|^CCSXML"
)

_COMBINING_MARKS = "\u0300\u0301\u0302\u0308\u0303\u0304\u0307\u0306\u030c\u030b\u0327\u0323\u0331\u030a\u0328"
ACCENTS = dict(zip("`'^\"~=.uvHcdbrk", _COMBINING_MARKS, strict=True))
_LETTER_NAMES = "ss ae AE oe OE aa AA o O l L i j th TH dh DH"
LETTERS = dict(zip(_LETTER_NAMES.split(), "ßæÆœŒåÅøØłŁıȷþÞðÐ", strict=True))
SYMBOLS = {
    **dict.fromkeys(["dots", "ldots", "textellipsis"], "…"),
    "textemdash": "—",
    "textendash": "–",
    **dict.fromkeys(["textquoteleft", "lq", "grq"], "‘"),
    **dict.fromkeys(["textquoteright", "rq"], "’"),
    **dict.fromkeys(["guillemetleft", "guillemotleft", "flqq", "og"], "«"),
    **dict.fromkeys(["guillemetright", "guillemotright", "frqq", "fg"], "»"),
    "glq": "‚",
    "textquotedbl": '"',
    "textquotesingle": "'",
    "textquotedblleft": "“",
    "textquotedblright": "”",
    "glqq": "„",
    "grqq": "“",
    "slash": "/",
    "S": "§",
    "pounds": "£",
    "euro": "€",
}
