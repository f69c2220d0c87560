"""The worker that reads a workspace's files and writes its cache."""

import time
from functools import partial
from pathlib import Path

from ngram_ls.engine import Engine
from ngram_ls.errors import NgramError
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.job_loop import JobLoop

_engines: dict[str | None, Engine] = {}
"""That of the last job, by root. It has the corpus loaded, which takes longer than a small update."""


def _run_job(job_loop: JobLoop, job: jobs.TrainerJob) -> object:
    """Return the result of `job` and its CPU time in seconds, from which the server computes a cooldown."""
    start_time = time.process_time()
    engine = _engines.get(job.config.root) or Engine(job.config.root, settings=job.config.settings)
    _engines.clear()  # After an error, the next job must start from the cache.
    engine.configure(job.config.settings)
    engine.record_editor_excludes(job.config.editor_name)
    result = engine.is_stale() if isinstance(job, jobs.Scan) else _train_engine(job_loop, engine, job)
    _engines[job.config.root] = engine
    return result, time.process_time() - start_time


def _train_engine(job_loop: JobLoop, engine: Engine, job: jobs.Train) -> int:
    """Return the number of files read."""
    percent = 0

    def report_progress(done_count: int, total_count: int) -> None:
        nonlocal percent
        if 100 * done_count // max(1, total_count) > percent:
            percent = 100 * done_count // max(1, total_count)
            job_loop.send_reply(jobs.Reply(progress=(done_count, total_count)))

    result = engine.learn(report_progress, afresh=job.rebuild, saved_paths=list(map(Path, job.saved_paths)))
    if not result.is_stored:
        raise NgramError(f"neither {engine.cache_directory.parents[1]} nor the temporary directory can be written to")
    return result.read


if __name__ == "__main__":
    _job_loop = JobLoop()
    _job_loop.serve_jobs(jobs.TrainerJob, partial(_run_job, _job_loop))
