import pytest

EXAMPLES = [
    ("=====\nPlans\n=====\nPlans *change*\n**now**.", "Plans ¶ Plans change now."),
    ("Use ``teh``, :func:`teh`, `teh`, |teh| and [1]_ here.", "Use □, □, □, □ and □ here."),
    (
        "See `the page <teh>`_, `the\nbook`_, Python_ and :ref:`this <teh>`.",
        "See the page , the book, Python and this .",
    ),
    ("Run this::\n\n    teh\n\n    teh\n\nDone.", "Run this: ¶ Done."),
    ("- Run ::\n\n    teh\n\n  Then rest.\n- Next", "Run ¶ Then rest. ¶ Next"),
    (".. code-block:: teh\n   :teh:\n\n   teh\n\n\tteh\n\nDone.", "Done."),
    (".. note:: Take\n   care.\n\n   .. math:: teh\n\n   More.", "Take care. ¶ More."),
    (".. function:: teh(a,\n      teh)\n   :teh:\n\n   Does it.\n\n   :param teh: The size.", "Does it. ¶ The size."),
    (".. _teh: teh\n.. |teh| image:: teh\n.. teh\n   teh\n\n.. [1] A note.", "A note."),
    ("..\n\n   A quotation.\n\n>>> teh\nteh\n\nDone.", "A quotation. ¶ Done."),
    ("Term\n   Its meaning.\n\n#. one\n#. two", "Term ¶ Its meaning. ¶ one ¶ two"),
    ("=== ===\na b  c\nd    e\n=== ===\n\n+---+---+\n| f | g |\n+---+---+", "a b ¶ c ¶ d ¶ e ¶ f ¶ g"),
    (".. versionadded:: 3.1 It is new.", "It is new."),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_rst(extract_prose, source, expected):
    assert extract_prose("rst", source) == expected
