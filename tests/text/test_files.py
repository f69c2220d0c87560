import codecs
import random
import zipfile

import pytest

from ngram_ls.errors import NgramError
from ngram_ls.text.document import Document
from ngram_ls.text.files import MAX_DOCUMENT_BYTES, decode_text, read_text
from ngram_ls.text.formats import PLAIN

TEXTS = [
    "",
    "a",
    "é",
    "It’s on the table.",
    "It cost £5 — “so” she said…\r\nA naïve café\rÜber\n",
    "coding: latin-1 café",
    "+/v8 is not a mark of UTF-7 here",
    "plain words " * 2000 + "café" + " plain words" * 2000,
]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_every_encoding_gives_the_same_text(text):
    saved = [text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
    for data in (*saved, codecs.BOM_UTF16_BE + text.encode("utf-16-be")):
        assert decode_text(data, "a.md") == text


def test_utf_8_is_never_decoded_as_another_encoding():
    rng = random.Random(1)
    for _ in range(500):
        text = "".join(rng.choices("ab .\n\x1béÃ©’ß€기في😀\u0301", k=rng.randrange(12)))
        assert decode_text(text.encode(), "a.md") == text


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(100), random.Random(1).randbytes(2000)], ids=range(3)
)
def test_binary_is_refused_by_name(data):
    with pytest.raises(NgramError, match=r"a\.md: is binary"):
        decode_text(data, "a.md")


def test_a_file_that_is_too_large_or_unreadable_is_named(tmp_path):
    (tmp_path / "big.md").write_bytes(b"a" * (MAX_DOCUMENT_BYTES + 1))
    with pytest.raises(NgramError, match=r"big\.md: is larger than 20 MB"):
        read_text(tmp_path / "big.md")
    assert len(read_text(tmp_path / "big.md", limit=MAX_DOCUMENT_BYTES + 1)) == MAX_DOCUMENT_BYTES + 1
    for path in (tmp_path / "gone.md", tmp_path):
        with pytest.raises(NgramError, match=f"{path.name}: cannot be read"):
            read_text(path)


def write_docx(path, prolog="", **parts):
    namespaces = (
        'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
        'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(f"word/{name}.xml", f"{prolog}<{name} {namespaces}>{xml}</{name}>")
    return path


def test_docx_gives_the_visible_paragraphs(tmp_path):
    box = "<p><r><t>A box.</t></r></p>"
    body = f"""
        <p><pPr><tabs><tab/></tabs></pPr><r><t>Light</t></r><r><t>house</t><tab/><t>café</t></r></p><p/>
        <p><del><r><delText>teh</delText><tab/></r></del><moveFrom><r><t>teh</t></r></moveFrom>
           <ins><r><t>New</t><noBreakHyphen/></r></ins><r><instrText>TEH</instrText><t>ish</t></r>
           <m:oMath><m:t>teh</m:t></m:oMath></p>
        <tbl><tr><tc><p><r><t>One</t></r></p></tc><tc><p><r><t>Two</t></r></p></tc></tr></tbl>
        <p><r><t>Before </t><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback><t>after.</t></r></p>"""
    path = write_docx(tmp_path / "A.DOCX", document=body, footnotes="<p><r><t>A note.</t></r></p>", comments=box)
    expected = ["Lighthouse café", "New-ish\ufffc", "One", "Two", "A box.", "Before after.", "A note."]
    assert read_text(path) == "\n\n".join(expected)


def test_a_damaged_word_file_is_named(tmp_path):
    (tmp_path / "text.docx").write_text("Not a zip.")
    for path in (
        tmp_path / "text.docx",
        write_docx(tmp_path / "empty.docx"),
        write_docx(tmp_path / "unclosed.docx", document="<p>"),
        write_docx(tmp_path / "deep.docx", document="<p>" * 5000 + "</p>" * 5000),
        write_docx(tmp_path / "entities.docx", '<!DOCTYPE d [<!ENTITY a "b">]>', document="<p><t>&a;</t></p>"),
    ):
        with pytest.raises(NgramError, match=f"{path.name}: is not a Word document"):
            read_text(path)


@pytest.mark.parametrize("body", ["<p/>" * 3000, f"<p><t>{'a' * 2000}</t></p>"], ids=["markup", "text"])
def test_a_word_file_that_unpacks_to_too_much_is_refused(tmp_path, body):
    with pytest.raises(NgramError, match=r"a\.docx: holds more than"):
        read_text(write_docx(tmp_path / "a.docx", document=body), limit=1000)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Mieszkam w mieście Łódź od wielu lat, bo to miasto jest piękne."),
        ("cp1250", "Bydlím ve městě Třeboň už řadu let, protože je krásné."),
        ("cp1251", "Я живу в городе Москва много лет."),
        ("cp1253", "Μένω στην πόλη εδώ και πολλά χρόνια."),
        ("cp1254", "Yıllardır bu şehirde yaşıyorum, çünkü çok güzel değil mi."),
        ("cp1256", "أعيش في هذه المدينة منذ سنوات"),
        ("koi8-u", "Сьогодні ми йдемо до лісу, і їжак теж."),
        ("cp866", "Мы живём в маленьком городе у реки."),
        ("iso8859-7", "Άνοιξε το σπίτι μας, που είναι κοντά στη θάλασσα."),
        ("mac-roman", "She didn’t go to the café, and they couldn’t agree."),
        ("mac-roman", "L’été dernier, nous sommes allés à la mer."),
        ("mac-roman", "Die Größe der Häuser ist für uns schön."),
        ("cp932", "私は長年この町に住んでいます。"),
        ("gb18030", "我在这座城市住了很多年。"),
    ],
)
def test_legacy_encoding_is_decoded(encoding, text):
    for prefix in ("", "A line of ASCII.\n" * 20_000):
        assert decode_text((prefix + text).encode(encoding), "a.md") == prefix + text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("They couldn’t agree.\r\n".encode() + b"It cost \xa35.", "line 2 has a byte of another encoding"),
        ("They couldn’t.\n".encode() + b"It cost \xa35 at the caf\xe9 in Z\xfcrich.", "line 2 has a byte"),
        (codecs.BOM_UTF8 + b"caf\xe9", "line 1 has a byte"),
        ("§§§ ¶¶¶ ±±± ÷÷÷".encode("cp1252"), "encoding is ambiguous"),
    ],
)
def test_doubtful_encoding_is_refused_with_the_cause(data, message):
    with pytest.raises(NgramError, match=rf"a\.md: .*{message}"):
        decode_text(data, "a.md")


def test_equation_is_one_token_and_drop_cap_joins_its_word(tmp_path):
    word_namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    equation = "<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>"
    body = f"""
        <p><pPr><framePr {word_namespace} w:dropCap="drop"/></pPr><r><t>O</t></r></p>
        <p><r><t>nce, one and </t></r>{equation}<r><t> and </t><object/><t> and two.</t></r></p>
        <p><m:oMathPara>{equation}</m:oMathPara></p>
        <p><pPr><rPr><del/></rPr></pPr><r><t>Joined </t></r></p><p><r><t>up.</t></r></p>"""
    text = read_text(write_docx(tmp_path / "a.docx", document=body))
    assert text == "Once, one and \ufffc and \ufffc and two.\n\nJoined up."
    assert Document.parse(text, PLAIN).tokens.get_word(5) == "<code>"


def test_odt_gives_the_visible_paragraphs(tmp_path):
    prefixes = {"office": "office", "text": "text", "draw": "drawing", "svg": "svg-compatible", "table": "table"}
    namespaces = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in prefixes.items())
    body = """
        <text:tracked-changes><text:deletion><text:p>teh</text:p></text:deletion></text:tracked-changes>
        <text:h>Light<text:span>house</text:span><text:s text:c="3"/>café</text:h><text:p/>
        <text:p>One<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>A note.</text:p>\
</text:note-body></text:note> and
            <draw:frame text:anchor-type="as-char"><draw:object/><svg:desc>teh</svg:desc></draw:frame>\
<office:annotation><text:p>teh</text:p></office:annotation>.</text:p>
        <table:table><table:table-cell><text:p>A cell</text:p></table:table-cell></table:table>"""
    with zipfile.ZipFile(tmp_path / "a.ODT", "w") as archive:
        archive.writestr("content.xml", f"<office:text {namespaces}>{body}</office:text>")
    assert read_text(tmp_path / "a.ODT") == "Lighthouse café\n\nA note.\n\nOne and \ufffc.\n\nA cell"
    (tmp_path / "b.odt").write_text("Not a zip.")
    with pytest.raises(NgramError, match=r"b\.odt: is not an OpenDocument text"):
        read_text(tmp_path / "b.odt")


@pytest.mark.parametrize("word", ["naïve", "£5", "20°C", "½", "à", "crêpe", "Brontë", "Muñoz", "µm", "Émile", "—", "×"])
@pytest.mark.parametrize("template", ["{}", "She wrote {} on the card and left."])
def test_one_windows_1252_character_is_never_misread(template, word):
    text = template.format(word)
    try:
        result = decode_text(text.encode("cp1252"), "a.md")
    except NgramError as error:
        result = str(error)
    assert result in (text, "a.md: line 1 is not UTF-8, and its encoding is ambiguous; save it as UTF-8")
