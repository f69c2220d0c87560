from email import message_from_string, policy
from email.message import EmailMessage

import pytest

from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

HEADERS = "From: teh@example.invalid\nTo: Teh,\n Teh\nSubject: Re: [teh] The\n plan\n\n"
BODY = "We met at the café by the river, and we talked about the plan until the waiter sent us home.\n"
FLOWED = 'Content-Type: text/plain; format="Flowed";\n DelSp=Yes\n\n'
QUOTED_PRINTABLE = "Content-Type: text/plain; charset=ISO-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n"
EXAMPLES = [
    (HEADERS + "> teh\n>> teh\nYes.\n\n-- \nteh\n\nteh", "The plan ¶ Yes."),
    ("Yes.\n\nOn Monday, 4 May, Teh <teh@example.invalid>\nwrote:\n\n> teh\n\nNo.", "Yes. ¶ No."),
    ("Teh <teh@example.invalid> writes:\n> teh\nNo.", "No."),
    ("Yes.\n--  \nteh", "Yes."),
    ("Yes.\n--\nNo.", "Yes. ¶ No."),
    ("Yes.\n\nSent from my iPhone\n\nNo.", "Yes. ¶ No."),
    ("Sent from my office, it came late.\nNo.", "Sent from my office, it came late. No."),
    ("-----BEGIN PGP SIGNATURE-----\n\nteh\n-----END PGP SIGNATURE-----\nNo.", "No."),
    (FLOWED + "The res \ntaurant is  \nopen.\n> teh \n> teh\nNo.\n-- \nteh", "The restaurant is open. ¶ No."),
    (FLOWED.replace("Yes", "no") + "It is \nopen.", "It is open."),
    (QUOTED_PRINTABLE + "It didn=92t cost =805.", "It didn’t cost €5."),
    ('Content-Type: text/html\n\n<div class="gmail_quote"><div>teh</div>teh</div>No.', "No."),
    ("Yes.\n\n-----Original Message-----\nteh", "Yes."),
    ("Yes.\n\nFrom: Teh\nSent: Monday\n\nteh", "Yes."),
    ("Note: this is no header.\n\nYou said:\n> teh", "Note: this is no header. ¶ You said:"),
    ("Subject: =?utf-8?Q?A_caf=C3=A9?= =?iso-8859-1?B?IG3pbnU=?=\n\nText", "A café ménu ¶ Text"),
    (
        "Content-Type: text/html\n\n<p>Yes.</p><blockquote>teh<blockquote>teh</blockquote>teh</blockquote>No.",
        "Yes. ¶ No.",
    ),
]


@pytest.mark.parametrize(("source", "expected"), EXAMPLES)
def test_mail(extract_prose, source, expected):
    assert extract_prose("mail", source) == expected


def make_message(encoding, charset="utf-8"):
    message = EmailMessage(policy.SMTP)
    message["Subject"] = "Café plans"
    message.set_content(BODY + "\n> teh\n\n-- \nteh\n", cte=encoding, charset=charset)
    message.add_alternative("<p>teh</p>", subtype="html")
    message.add_attachment("teh teh", filename="teh.txt")
    return message.as_bytes().decode()


@pytest.mark.parametrize(
    ("encoding", "charset"),
    [("8bit", "utf-8"), ("base64", "utf-8"), ("quoted-printable", "utf-8"), ("quoted-printable", "iso-8859-1")],
)
def test_every_transfer_encoding_gives_the_same_prose(extract_prose, encoding, charset):
    assert extract_prose("mail", make_message(encoding, charset)) == f"Café plans ¶ {BODY.strip()}"


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_a_replacement_is_written_in_quoted_printable(charset):
    source = make_message("quoted-printable", charset)
    start = source.index("river")
    edited = (
        source[:start] + Document.parse(source, FORMATS["mail"]).escape_text("château", start) + source[start + 5 :]
    )
    assert "by the château," in message_from_string(edited, policy=policy.SMTP).get_body(["plain"]).get_content()


def test_base64_text_cannot_be_replaced():
    document = Document.parse(make_message("base64"), FORMATS["mail"])
    assert {document.escape_text("word", start) for start in document.tokens.starts[[1, -2]].tolist()} == {None}
