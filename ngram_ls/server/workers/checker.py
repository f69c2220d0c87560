"""The worker that keeps a fully parsed copy of each buffer, and runs the jobs that need a whole document."""

from typing import assert_never

from ngram_ls.engine import Engine
from ngram_ls.server.workers import jobs, reports, revision_results
from ngram_ls.server.workers.buffer_copy import BufferCopy
from ngram_ls.server.workers.certain_fix import find_certain_fix
from ngram_ls.server.workers.job_loop import JobLoop

_WARM_UP_TEXT = "This sentnce loads what teh first check would wait for."
_SPARE_SENTENCE_COUNT = 200
"""The sentence cache holds this many besides two versions of each open sentence. Each edit leaves an outdated one."""


class _Checker:
    def __init__(self) -> None:
        self._engines: dict[str | None, tuple[jobs.WorkspaceConfig, Engine]] = {}
        self._copies: dict[str, BufferCopy] = {}

    def run_job(self, job: jobs.CheckerJob) -> object:
        match job:
            case jobs.Close():
                self._close_buffer(job.uri)
            case jobs.WarmUp():
                engine = self._get_engine(job.config)
                # Without `ignore-patterns`, which could reveal a problem with no reply to report it in.
                engine.checks.create_session(engine.open(_WARM_UP_TEXT)).run_step(0)
            case jobs.AddWord():
                self._get_engine(job.config).add_word(job.word, job.personal)
            case jobs.BlockWord():
                self._get_engine(job.config).never_suggest(job.word)
            case jobs.GetWordList():
                return self._get_engine(job.config).word_list(job.personal).as_uri()
            case _:
                return self._run_buffer_job(job)
        return None

    def _run_buffer_job(self, job: jobs.CheckerBufferJob) -> object:
        copy = self._update_copy(job)
        engine = self._get_engine(job.config)
        match job:
            case jobs.CheckStep():
                copy.get_document(engine, is_urgent=True)
                sentence_count = sum(map(BufferCopy.count_sentences, self._copies.values()))
                engine.snapshot.sentence_cache.max_sentence_count = 2 * sentence_count + _SPARE_SENTENCE_COUNT
                return copy.run_check_step(engine, job)
            case jobs.Reparse():
                return copy.reparse_document(engine)
            case jobs.GetStatus():
                document = copy.get_document(engine, is_urgent=True)
                return reports.build_perplexity(copy.get_checked_snapshot(engine), document, None)
            case jobs.GetPerplexity():
                return reports.build_perplexity(engine.snapshot, copy.get_document(engine), job.span)
            case jobs.GetHeatMap():
                return reports.build_heat_map(engine, copy.get_document(engine), copy.lines, job.span)
            case jobs.GetHover():
                return reports.build_hover(engine, copy.get_document(engine), copy.lines, job.offset, job.is_markdown)
            case jobs.GetRevisionLists():
                return revision_results.build_sections(engine, copy.get_document(engine), job)
            case jobs.FindCertainFix():
                return find_certain_fix(engine, copy.get_document(engine, is_urgent=True), job.word_end)
            case jobs.AcceptFinding():
                engine.accept(copy.get_document(engine), job.finding)
                return None
            case _:
                assert_never(job)

    def _get_engine(self, config: jobs.WorkspaceConfig) -> Engine:
        previous_config, engine = self._engines.get(config.root, (None, None))
        if engine is None:
            engine = Engine(config.root, settings=config.settings)
        elif previous_config != config:
            engine.configure(config.settings)
        self._engines[config.root] = config, engine
        engine.reload()
        return engine

    def _update_copy(self, job: jobs.BufferJob) -> BufferCopy:
        update = job.update
        if update.replaced_span is None:
            self._copies[update.uri] = BufferCopy(job)
        elif update.text or update.replaced_span[0] < update.replaced_span[1]:
            self._copies[update.uri].apply_edit(*update.replaced_span, update.text)
        return self._copies[update.uri]

    def _close_buffer(self, uri: str) -> None:
        """Drop the copy of `uri` and idle engines, except its own, which the next buffer probably needs."""
        if uri in self._copies:
            roots = {copy.root for copy in self._copies.values()}
            self._engines = {root: entry for root, entry in self._engines.items() if root in roots}
            del self._copies[uri]


if __name__ == "__main__":
    JobLoop().serve_jobs(jobs.CheckerJob, _Checker().run_job)
