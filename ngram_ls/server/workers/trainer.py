"""The worker that reads a workspace's files and writes its cache."""

import time
from functools import partial

from ngram_ls.engine import Engine
from ngram_ls.errors import NgramError
from ngram_ls.server.workers import jobs
from ngram_ls.server.workers.job_loop import JobLoop


def _run_job(job_loop: JobLoop, job: jobs.TrainerJob) -> object:
    """Return the result of `job` and its CPU time in seconds, from which the server computes a cooldown."""
    start_time = time.process_time()
    engine = Engine(job.config.root, settings=job.config.settings)
    engine.record_editor_excludes(job.config.editor_name)
    if isinstance(job, jobs.Scan):
        return engine.is_stale(), time.process_time() - start_time
    percent = 0

    def report_progress(done_count: int, total_count: int) -> None:
        nonlocal percent
        if 100 * done_count // max(1, total_count) > percent:
            percent = 100 * done_count // max(1, total_count)
            job_loop.send_reply(jobs.Reply(progress=(done_count, total_count)))

    result = engine.learn(report_progress, afresh=job.rebuild)
    if not result.is_stored:
        raise NgramError(f"neither {engine.cache_directory.parents[1]} nor the temporary directory can be written to")
    return result.read, time.process_time() - start_time


if __name__ == "__main__":
    _job_loop = JobLoop()
    _job_loop.serve_jobs(jobs.TrainerJob, partial(_run_job, _job_loop))
