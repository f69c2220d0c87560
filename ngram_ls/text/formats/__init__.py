"""The registry of formats, and detection of the format of a file or an editor's buffer."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from pathlib import PurePath
from types import ModuleType
from typing import Literal

from ngram_ls.text.formats.masking import LatexOptions, build_mask
from ngram_ls.text.formats.source_languages import INTERPRETERS, SOURCE_LANGUAGES
from ngram_ls.text.text_buffer import TextBuffer

ExtraFormat = Literal["source", "html", "mail"]


@dataclass(frozen=True)
class Format:
    name: str
    module_name: str
    """The module in this package that has its `mask_markup`, and its `escape_text` if it needs one."""
    mask_source: Callable[[str], str]
    """Returns the mask of a source text, which has the same length."""
    language_ids: tuple[str, ...]
    """The format's names in VS Code, Neovim and Helix."""
    extensions: tuple[str, ...]
    """In lower case, with the dot."""
    file_names: tuple[str, ...]
    """Whole file names, in upper case."""
    dialect_of: str
    """The format that an editor reports for these files when it does not know this one."""
    opt_in: ExtraFormat | None
    """The value of the setting `extra-formats` without which a directory search skips these files."""
    latex_options: LatexOptions = LatexOptions()  # noqa: RUF009 (immutable)

    @property
    def is_source_code(self) -> bool:
        return self.opt_in == "source"

    def escape_text(self, text: str, source: TextBuffer, offset: int) -> str | None:
        """Return the source that is rendered as `text` at `offset` of `source`, or None if there is none."""
        escape = vars(_import_format(self.module_name)).get("escape_text")  # A failing `getattr` is slow.
        return escape(text, source, offset) if escape else text

    def with_latex_options(self, options: LatexOptions) -> "Format":
        """Return this format with `options` applied, if it is LaTeX or a dialect of it."""
        if "latex" not in (self.name, self.dialect_of) or options == self.latex_options:
            return self
        return replace(
            self, latex_options=options, mask_source=partial(_mask_source, self.module_name, options=options)
        )


FORMATS: dict[str, Format] = {}


@cache
def _import_format(module_name: str) -> ModuleType:
    """Formats are imported on first use, since their patterns and libraries take time to load."""
    return import_module(f"{__name__}.{module_name}")


def _mask_source(module_name: str, source: str, **arguments: object) -> str:
    return build_mask(partial(_import_format(module_name).mask_markup, **arguments), source)


def _register_format(
    name: str,
    language_ids: str,
    extensions: str,
    file_names: str = "",
    dialect_of: str = "text",
    opt_in: ExtraFormat | None = None,
) -> None:
    """Register the format in the module `name`, or the programming language `name`. The lists are space-separated."""
    module_name, arguments = ("source_code", {"language": name}) if opt_in == "source" else (name, {})
    FORMATS[name] = Format(
        name,
        module_name,
        partial(_mask_source, module_name, **arguments),
        tuple(language_ids.split()),
        tuple(extensions.split()),
        tuple(file_names.split()),
        dialect_of,
        opt_in,
    )


_register_format("text", "text plaintext", ".txt .text .docx .odt")
_register_format("markdown", "markdown pandoc", ".md .markdown .mdown .mkd .mkdn .mdwn")
_register_format("latex", "latex tex plaintex", ".tex .ltx .latex")
_register_format("sweave", "rnoweb rsweave sweave", ".rnw .snw", dialect_of="latex")
_register_format("rst", "rst restructuredtext", ".rst .rest")
_register_format("typst", "typst", ".typ")
_register_format("asciidoc", "asciidoc asciidoctor", ".adoc .asciidoc .asc")
_register_format("org", "org", ".org")
_register_format("mdx", "mdx", ".mdx", dialect_of="markdown")
_register_format("quarto", "quarto rmd rmarkdown", ".qmd .rmd", dialect_of="markdown")
_register_format("notebook", "", ".ipynb")
_register_format(
    "gitcommit",
    "gitcommit git-commit scminput",
    "",
    file_names="COMMIT_EDITMSG MERGE_MSG SQUASH_MSG TAG_EDITMSG NOTES_EDITMSG EDIT_DESCRIPTION",
)
# HTML in a directory is usually generated, and mail is usually by other people.
_register_format("html", "html xhtml htmldjango", ".html .htm .xhtml", opt_in="html")
_register_format("mail", "mail", ".eml", opt_in="mail")
for _name, _lists in SOURCE_LANGUAGES.items():
    _register_format(_name, *_lists, opt_in="source")

PLAIN = FORMATS["text"]
_BY_LANGUAGE_ID = {language_id: format for format in FORMATS.values() for language_id in format.language_ids}
_BY_FILE_NAME = {file_name: format for format in FORMATS.values() for file_name in format.file_names}
_BY_EXTENSION = {extension: format for format in FORMATS.values() for extension in format.extensions}
_SHEBANG = re.compile(r"#! ?\S{0,200}/(?:env (?:-\S+ )?)?([A-Za-z]+)")


def detect_format(path: PurePath | None, language_id: str | None = None) -> Format | None:
    """Return the format for an editor's `language_id` or else for the name of `path`, or None if neither has one."""
    # Neovim joins file types with dots, as in "markdown.mdx", with the most specific last.
    parts = reversed((language_id or "").lower().split("."))
    by_language = next(filter(None, map(_BY_LANGUAGE_ID.get, parts)), None)
    by_name = (_BY_FILE_NAME.get(path.name.upper()) or _BY_EXTENSION.get(path.suffix.lower())) if path else None
    if by_name and (by_language is None or by_language.name in (PLAIN.name, by_name.dialect_of)):
        return by_name
    return by_language


def detect_script_format(text: str) -> Format | None:
    """Return the format of the interpreter that the "#!" line of `text` names, or None."""
    shebang = _SHEBANG.match(text)
    return FORMATS.get(INTERPRETERS.get(shebang[1], "")) if shebang else None


def is_document_name(file_name: str, extra_formats: Collection[str] = ()) -> bool:
    """Return whether a directory search takes the file `file_name`, given the setting `extra_formats`."""
    format = _BY_EXTENSION.get(file_name[file_name.rfind(".") :].lower())
    if format is None and "source" in extra_formats:
        format = _BY_FILE_NAME.get(file_name.upper())
        return format is not None and format.is_source_code
    return format is not None and (format.opt_in is None or format.opt_in in extra_formats)
