"""Word completion and proofreading, learned from a writer's own documents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ngram_ls.analysis.perplexity import Fluency
    from ngram_ls.engine import Engine
    from ngram_ls.errors import NgramError
    from ngram_ls.evaluation.comparison import evaluate
    from ngram_ls.prediction import Suggestion
    from ngram_ls.proofreading.findings import Finding, Fix
    from ngram_ls.text.document import Document
    from ngram_ls.toolkit.model import LanguageModel
    from ngram_ls.toolkit.text import Text

__all__ = [
    "Document",
    "Engine",
    "Finding",
    "Fix",
    "Fluency",
    "LanguageModel",
    "NgramError",
    "Suggestion",
    "Text",
    "evaluate",
]

# Imported on first use, as numpy takes longer to load than `--help` should.
_MODULES = {
    "Document": "text.document",
    "Engine": "engine",
    "Finding": "proofreading.findings",
    "Fix": "proofreading.findings",
    "Fluency": "analysis.perplexity",
    "LanguageModel": "toolkit.model",
    "NgramError": "errors",
    "Suggestion": "prediction",
    "Text": "toolkit.text",
    "evaluate": "evaluation.comparison",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
