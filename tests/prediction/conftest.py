import pytest

from ngram_ls.prediction import Predictor, SuggestOptions
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

CURSOR = "‸"


class Editor:
    """Calls a Predictor on text in which the cursor is at CURSOR, or else at the end."""

    def __init__(self, model):
        self.predictor = Predictor(model)

    def open(self, text, format="markdown", name=None):
        offset = text.index(CURSOR) if CURSOR in text else len(text)
        return Document.parse(text.replace(CURSOR, ""), FORMATS[format], name), offset

    def get_suggestions(self, text, format="markdown", name=None, **options):
        return self.predictor.complete(*self.open(text, format, name), SuggestOptions(**options))

    def get_words(self, text, **options):
        return [suggestion.text for suggestion in self.get_suggestions(text, **options)]

    def accept_first(self, text):
        source = text.replace(CURSOR, "")
        best = self.get_suggestions(text)[0]
        return source[: best.start] + best.text + source[best.end :]

    def get_ghost_text(self, text, selected=None, **options):
        return self.predictor.get_ghost_text(*self.open(text), SuggestOptions(**options), selected)


@pytest.fixture
def create_editor(learn):
    """Returns an Editor whose workspace has the documents `sources` and `sources_by_name`."""

    def create_editor(*sources, **sources_by_name):
        return Editor(learn({f"{index}.md": source for index, source in enumerate(sources)} | sources_by_name))

    return create_editor
