"""The only module that imports ONNX Runtime, whose official builds send telemetry unless it is disabled first."""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from onnxruntime import InferenceSession, RunOptions

__all__ = ["InferenceSession", "RunOptions", "create_session"]

_LOG_FATAL_ONLY = 4


def create_session(graph_path: Path) -> InferenceSession:
    """Return a session for the graph at `graph_path` that runs on the calling thread, so uses no CPU when idle."""
    onnxruntime.disable_telemetry_events()  # For the Windows builds that ignore the environment variable.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # Input shapes change with every run.
    options.log_severity_level = _LOG_FATAL_ONLY  # A run that is terminated on purpose is logged as an error.
    return InferenceSession(graph_path, options, providers=["CPUExecutionProvider"])
