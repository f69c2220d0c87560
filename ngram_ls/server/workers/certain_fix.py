"""The checker's side of autocorrect."""

from ngram_ls.engine import Engine
from ngram_ls.proofreading.autofix import select_certain_fixes
from ngram_ls.proofreading.findings import Fix
from ngram_ls.text.document import Document

_TIME_LIMIT_SECONDS = 0.3
"""Only a long document that was just opened needs more, and a later correction would startle the writer."""


def find_certain_fix(engine: Engine, document: Document, word_end: int) -> list[Fix]:
    """Return the certain fix of the finding that ends at `word_end`, if any. Only the fast checkers run."""
    session = engine.checks.create_session(document)
    session.update_document(document, word_end)
    findings = engine.checks.run_step(session, _TIME_LIMIT_SECONDS) or []
    return select_certain_fixes(document, [finding for finding in findings if finding.end == word_end])[:1]
