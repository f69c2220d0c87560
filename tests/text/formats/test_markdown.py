import pytest

from ngram_ls.text.formats import FORMATS
from ngram_ls.text.mask_codes import CONTINUATION, HIDDEN_MARKUP

EXAMPLES = [
    ("# Winter plans\nPlans change.\n", "Winter plans ¶ Plans change."),
    ("Title\n=====\nOne\ntwo.\n\nThree.", "Title ¶ One two. ¶ Three."),
    ("> I got a letter\n> from the bank.\n", "I got a letter from the bank."),
    ("- one\n  two\n- [x] three\n  1. four\n", "one two ¶ three ¶ four"),
    ("one  \ntwo\\\nthree<br>four", "one two three four"),
    ("The **Lig**hthouse, a **café**s, ~~no~~ ==yes== “_so_”", "The Lighthouse, a cafés, no yes “so”"),
    ("👩‍🔬 기차 `x` é *b*", "👩‍🔬 기차 □ é b"),
    ("| Item | Note |\n|---|---|\n| rope | too short |\n", "Item ¶ Note ¶ rope ¶ too short"),
    ("a\n\n```sh\nteh\n```\n\n    teh\n\nb", "a ¶ b"),
    ("a\n\n```sh\nteh\n\nteh", "a"),
    ("See <https://example.invalid/teh>, `teh` and https://a.invalid/b_c.", "See □, □ and https://a.invalid/b_c."),
    ('A [good link](teh.md "teh") here. ![A cat](teh.png)', "A good link here. ¶ A cat"),
    ("A [good link][teh], [this][] and [that].\n\n[teh]: teh.md\n[that]: teh", "A good link, this and that."),
    ("A [good link][teh] and [![cat][teh]][teh]", "A good link and ¶ cat"),
    ("---\nslug: teh\n\nmore: teh\n---\nText.", "Text."),
    ('+++\nslug = "teh"\n+++\nText.', "Text."),
    ("Start.\n\n---\n\nNote: middle.\n\n---\n", "Start. ¶ Note: middle."),
    ("---\n\nMiddle part.\n\n---\nEnd.", "Middle part. ¶ End."),
    ("See [[teh-plan]], ![[teh.png|300]] and [[teh-b|the plan]].", "See □, □ and the plan."),
    ("Let $teh_{n}$ grow. It cost $5 here and $6 or US$7 there.", "Let □ grow. It cost $5 here and $6 or US$7 there."),
    ("So\n$$\nteh\n- teh\n$$\nand \\(a_b\\) or \\[ \\teh \\] hold \\(really\\).", "So □ and □ or □ hold (really)."),
    ("The tide[^teh] rose[^no].\n\n[^teh]: A little.\n\n    More.\n", "The tide rose. ¶ A little. ¶ More."),
    ("Fine. <!-- teh\nteh --> On&hellip; caf&eacute;&nbsp;x &teh;", "Fine. On… café x □"),
    ("a\n\n<!-- teh\n\nteh -->\n\nb %% teh %% c\n\n%%\nteh\n\nteh\n%%\n\nd", "a ¶ b c ¶ d"),
    ("> [!teh] Plans\n> We left #a/b early [see @teh, p. 3]. Yes. ^teh1\n", "Plans ¶ We left #a/b early □. Yes."),
    ('<div class="teh">\n<p>One <b>t</b>wo <code>teh</code></p><p>three</p>\n</div>', "One two □ ¶ three"),
    ("<script>\nteh\n\nteh\n</script>\n\nText <kbd>teh</kbd>", "Text □"),
    ("# Title {#teh .teh}\n\n::: {.teh}\nA [span]{.teh} :tada:\n:::\n", "Title ¶ A span □"),
    ("!!! teh\n\n    Inside it.\n\nTerm\n: Its meaning.", "Inside it. ¶ Term ¶ Its meaning."),
    ("(teh)=\n```{note}\n:class: teh\nSee {ref}`teh`.\n```\nAfter.", "See □. ¶ After."),
    ("A {{ teh }} b\n\n{% highlight c %}\nteh\n\nteh\n{% endhighlight %}\n\nc", "A □ b ¶ c"),
    ("Write `<!--` then prose, then `-->`, `%%` and `%%`.", "Write □ then prose, then □, □ and □."),
    ("a\n\n{{< highlight sh >}}\nteh `teh`\n\nteh\n{{< /highlight >}}\n\nb", "a ¶ b"),
    ("Use `{{< highlight >}}` before\n`{{< /highlight >}}`.", "Use □ before □."),
    ("a \\*b\\* c", "a *b* c"),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_markdown(extract_prose, source, expected):
    assert extract_prose("markdown", source) == expected


def test_mask_codes_keep_their_source_offsets():
    assert FORMATS["markdown"].mask_source(
        "*é*&eacute;"
    ) == f"{HIDDEN_MARKUP}é{HIDDEN_MARKUP}é{CONTINUATION * 7}".replace(HIDDEN_MARKUP, "\n", 1)


def test_link_definitions_do_not_change_a_paragraph():
    paragraph = "[`i`] [b][c], [d], e[1] and f[^g].\n\n"
    mask = FORMATS["markdown"].mask_source
    assert mask(paragraph + "[`i`]: u\n[c]: u\n[d]: u\n[1]: u\n\n[^g]: h\n").startswith(mask(paragraph))
