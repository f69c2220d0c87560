"""Fuzzes the format readers and the file readers, guided by coverage. It needs atheris.

    python scripts/fuzz_formats.py -max_total_time=300

Arguments go to libFuzzer. With `--scaling` it looks for input whose cost grows faster than its length instead.
"""

import io
import itertools
import random
import re
import sys
import time
import zipfile
from contextlib import suppress

# Coverage cannot see into a pattern or a compiled parser, so input is built from fragments of markup.
_MARKUP = r"""
    ` `` ``` ```{note} ~~~ $ $$ * ** _ __ ~ = == ==== ---- --- -- + ++ +++ # ## > >>> | |=== |---| +-- : :: ::: ; , . ..
    [ ] [[ ]] [^ ]: ]( ][ ![ [! [@ ^ ^[ ( ) { } {{ }} {% %} {# < </ /> <a <div> </div> <pre> </pre> <code> </code> <!--
    --> <? << >> <<<<<<< ======= % %% & &amp; &#0; &#x1; &#10; &#xD800; &nGt; &ampx; &shy; " ' '' @ / // /* */ //// {/*
    */} !!! \ \\ \( \) \[ \] \' \c \i \ss \verb \emph \cite \section \item[ \foo \def \newcommand \iffalse \fi \title{
    \begin{ \end{ \begin{equation} \end{equation} \begin{verbatim} \end{verbatim} \documentclass \begin{document}
    #let #f #f( #emph[ #+begin_src #+end_src #+begin_comment #+end_comment #+title: :PROPERTIES: :END: [fn: src_c
    note:: code:: :ref: `_ [source] footnote:[ link: https://a import export 1. - a: a word 1 é 기 😀
    >>= #| fig-cap: title: alt=" image::a[ :alt: {{<highlight <script> </script> <blockquote> ''' @param @code
    =begin -- (*
    Subject: Content-Type:multipart/mixed;boundary=a --a Content-Transfer-Encoding:base64 =C3 =?utf-8?Q? ?= wrote: YQ==
    Content-Transfer-Encoding:quoted-printable {"cell_type":"markdown","source":[" \n \u00e9 \ud83d ","
"""
FRAGMENTS = [*_MARKUP.split(), *"\r\t\0\x01\x04\x05\f\x85\xa0\xad\u2028\ufeff\ud800", *[" ", "\n", "\n\n", "    "] * 12]

_INVALID_MASK_CHARACTER = re.compile(r"[^\S \n\t\v]|[\0\x04-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def check_mask(text_format, source):
    mask = text_format.mask_source(source)
    assert len(mask) == len(source), (text_format.name, source)
    assert not _INVALID_MASK_CHARACTER.search(mask), (text_format.name, source)


def _make_archive(xml):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", xml)
        archive.writestr("content.xml", xml)
    return file.getvalue()


def run_fuzzer():
    import atheris

    with atheris.instrument_imports(include=["ngram_ls"]):
        from ngram_ls.errors import NgramError
        from ngram_ls.text.docx import DocxReader
        from ngram_ls.text.files import decode_text
        from ngram_ls.text.formats import FORMATS
        from ngram_ls.text.odt import OdtReader

        for text_format in FORMATS.values():
            text_format.mask_source("")
    document_formats = [format for format in FORMATS.values() if not format.is_source_code]
    source_formats = [format for format in FORMATS.values() if format.is_source_code]
    valid_archive = _make_archive(b"<a><b>text</b></a>")

    def test_input(data):
        for source in (data.decode(errors="replace"), "".join(FRAGMENTS[byte % len(FRAGMENTS)] for byte in data)):
            for text_format in (*document_formats, source_formats[len(data) % len(source_formats)]):
                check_mask(text_format, source)
        with suppress(NgramError):
            decode_text(data, "fuzz")
        corrupted_archive = bytearray(valid_archive)
        for index, byte in zip(data[:6:2], data[1:6:2], strict=False):
            corrupted_archive[index % len(corrupted_archive)] = byte
        for archive, reader in itertools.product((corrupted_archive, _make_archive(data)), (DocxReader, OdtReader)):
            with suppress(NgramError):
                reader().read_text(io.BytesIO(archive), "fuzz", 10_000)

    atheris.Setup(sys.argv, test_input)
    atheris.Fuzz()


def find_superlinear_inputs(names):
    """Print the repeated fragments for which a format in `names` takes over 9 times as long at 4 times the length."""
    from ngram_ls.text.formats import FORMATS

    def measure_seconds(mask, prefix, unit, length):
        source = prefix + unit * (length // len(unit)) + "".join(f"\n\n{fragment}" for fragment in _MARKUP.split())
        start = time.process_time()
        mask(source)
        return time.process_time() - start

    cases = [("", fragment + after) for fragment in sorted(set(FRAGMENTS)) for after in ("", " ", "a", "\n", "a\n\n")]
    cases += itertools.product(_MARKUP.split(), ("a", " ", "a ", "\n", "\na"))
    rng = random.Random(1)
    cases += [(rng.choice(FRAGMENTS), "".join(rng.choices(FRAGMENTS, k=rng.randint(2, 4)))) for _ in range(3000)]
    for name, (prefix, unit) in itertools.product(names or FORMATS, cases):
        short_seconds = measure_seconds(FORMATS[name].mask_source, prefix, unit, 20_000)
        if (
            short_seconds > 0.02
            and (long_seconds := measure_seconds(FORMATS[name].mask_source, prefix, unit, 80_000)) > 9 * short_seconds
        ):
            print(
                f"{name}: {prefix!r} then {unit!r} repeated: {short_seconds:.3f} s, then {long_seconds:.3f} s",
                flush=True,
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--scaling"]:
        find_superlinear_inputs(sys.argv[2:])
    else:
        run_fuzzer()
