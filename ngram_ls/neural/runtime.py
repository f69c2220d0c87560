"""The only module that imports ONNX Runtime, whose official builds send telemetry unless it is disabled first.

Importing it raises `MissingLibraryError` where the library is absent.
"""

import os
from pathlib import Path

from ngram_ls.errors import MissingLibraryError, describe_missing_library

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

try:
    import onnxruntime
    from onnxruntime import InferenceSession, RunOptions
except ImportError as error:
    raise MissingLibraryError(describe_missing_library("onnxruntime", error)) from None

__all__ = ["InferenceSession", "RunOptions", "create_session"]

_LOG_FATAL_ONLY = 4


def create_session(graph: Path | bytes) -> InferenceSession:
    """Return a session for the ONNX `graph` that runs on the calling thread, so uses no CPU when idle."""
    onnxruntime.disable_telemetry_events()  # For the Windows builds that ignore the environment variable.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # Input shapes change with every run.
    options.log_severity_level = _LOG_FATAL_ONLY  # A run that is terminated on purpose is logged as an error.
    return InferenceSession(graph, options, providers=["CPUExecutionProvider"])
