import pytest

EXAMPLES = [
    ("<!DOCTYPE html>\n<title>Plans</title><h1 class='teh'>Go</h1><P>One <B>t</B>wo</P>", "Plans ¶ Go ¶ One two"),
    ("<style>.teh {}\n\n</style><script>a = '<script>teh' < teh</script>Text", "Text"),
    ("<pre>teh\n\nteh</pre><p>Use <code>teh</code> <!-- teh --> now</p>", "Use □ now"),
    ('<p>One<img src="teh.png" alt="A cat &amp; dog" data-title="teh">two</p>', "One ¶ A cat & dog ¶ two"),
    ('<meta name="description" content="Our plans"><meta name="teh" content="teh">', "Our plans"),
    ('<a onclick="teh < 1" href="teh">Caf&eacute;s</a> don&#39;t', "Cafés don't"),
    ("<p>A {{ teh }}, {% teh %}, <?php teh ?> or <%= teh %>{# teh #}</p>", "A □, □, □ or □"),
    ("<ul>\n  <li>one\n      two\n  <li>three<br>four</ul>", "one two ¶ three ¶ four"),
    ("<p>Use <code >teh</code > and <KBD>teh</KBD\n>.</p><pre>teh</pre >", "Use □ and □."),
    ('<p>One <span spellcheck="false">teh <span>teh</span> teh</span> two</p>', "One □ two"),
    ("<div SPELLCHECK=FALSE>teh<p spellcheck='true'>One</p>teh</div><input spellcheck=false>Two", "One ¶ Two"),
    ('<ul><li spellcheck="false">teh<li>One</ul>', "One"),
    ("One {{/* teh\n\n{{ teh }} */}} two {{! teh }}", "One two"),
    ("---\nlayout: teh\ntitle: Plans\n---\n<p>Text</p>", "Plans ¶ Text"),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_html(extract_prose, source, expected):
    assert extract_prose("html", source) == expected
