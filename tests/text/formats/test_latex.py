import re

import pytest

from ngram_ls.text.formats import FORMATS
from ngram_ls.text.formats.masking import LatexOptions
from ngram_ls.text.mask_codes import CONTINUATION

EXAMPLES = [
    (
        r"\myquote{the sea}{a sailor}{at home} \lettrine{T}{he} \myterm{cat}{}s",
        "the sea ¶ a sailor ¶ at home The cats",
    ),
    (r"A clich\'{e}d caf\'e, {\"u}ber, na\"{\i}ve, \c ca, Stra\ss e.", "A clichéd café, über, naïve, ça, Straße."),
    (r"``Yes''---`no', 1--2, A~B, 5\% \& hy\-phen\ldots", "“Yes”—‘no', 1–2, A B, 5% & hyphen…"),
    (r"As \textcite[ch.~2]{teh31} says, $teh$ is \emph{very} small. % teh", "As □ says, □ is very small."),
    ("One\n% teh\ntwo.\n\nThree.", "One two. ¶ Three."),
    (r"\section*[teh]{A \emph{big} plan}\label{teh} Plans change.", "A big plan ¶ Plans change."),
    (r"The tide\footnote{A {\em small} one.} rose.", "The tide ¶ A small one. ¶ rose."),
    (r"See \href{http://teh/a%20b}{the page}, \url{teh} and \cref{teh}.", "See the page, □ and □."),
    (r"A \newterm{monoid}, \code{teh teh}, \cat{C} and \LaTeX{} too", "A monoid, □, □ and □ too"),
    (r"So \ann{teh}{is this true} then", "So ¶ is this true ¶ then"),
    (r"Use \verb|teh{%| or \lstinline{teh} or \mintinline{c}{teh}.", "Use □ or □ or □."),
    (
        "So \\[ teh \\\\[2pt] \\] and $$teh$$ and \\(teh\\) and\n\\begin{align*}\nteh\n\\end{align*}\nend",
        "So □ and □ and □ and □ end",
    ),
    ("a\n\\begin{verbatim}\nteh $ %\n\nteh\n\\end{verbatim}\nb", "a ¶ b"),
    ("\\begin{itemize}[teh]\n\\item one\n two\n\\item[Term] three\n\\end{itemize}", "one two ¶ Term ¶ three"),
    (r"\begin{tabular}{ll} a & b \\[1ex] \hline \multicolumn{2}{c}{c d} \end{tabular}", "a ¶ b ¶ c d"),
    (r"\begin{figure}[htb]\includegraphics[width=3cm]{teh}\caption{A cat.}\end{figure}", "A cat."),
    ("\\documentclass{teh}\n\\teh teh\n\n\\title{Plans}\n\\begin{document}\nText.\n\\end{document}", "Plans ¶ Text."),
    ("\\newcommand{\\teh}[1]{teh teh\n\n{#1} teh}\n\\def\\teh#1{teh teh}\n\\setlength{\\teh}{1pt} Text.", "Text."),
    ("a \\iffalse teh\n\nteh \\fi b \\begin{comment}teh\\end{comment} c", "a b c"),
    (r"\lstset{teh teh} \newthought{In the} \dataset{} we", "In the □ we"),
    (r"As \cite{teh and so on", "As □ and so on"),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_latex(extract_prose, source, expected):
    assert extract_prose("latex", source) == expected


@pytest.mark.parametrize("name", ["latex", "sweave"])
def test_options_name_macros_and_environments_to_ignore(name):
    format = FORMATS[name].with_latex_options(LatexOptions(frozenset(["todo"]), frozenset(["poem"])))
    source = "One \\todo[a]{teh teh} two\n\\begin{poem*}\nteh\n\nteh\n\\end{poem*}\n\\footnote{three}"
    assert FORMATS[name].mask_source(source).count("teh") == 4
    assert re.findall("[a-z]+", format.mask_source(source).lower()) == ["one", "two", "three"]


def test_an_accent_is_its_letter_then_continuation_codes():
    assert FORMATS["latex"].mask_source(r"caf\'{e}s") == f"café{CONTINUATION * 4}s"
