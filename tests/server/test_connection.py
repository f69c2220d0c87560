import json
import re
import shlex
import subprocess

from benchmarks.client import SERVE


def frame_message(header, **message):
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    return header % len(body) + b"\r\n\r\n" + body


def test_input_that_cannot_be_polled_is_read_to_its_end(tmp_path):
    """A regular file takes the path that a pipe takes on Windows."""
    headers = [b"Content-Length: %d", b"Content-Type: application/vscode-jsonrpc\r\ncontent-length: %d"]
    input_path = tmp_path / "input"
    input_path.write_bytes(
        frame_message(headers[0], id=1, method="initialize", params={"clientInfo": {"name": "é" * 100_000}})
        + frame_message(headers[1], id=2, method="shutdown")
    )
    with input_path.open("rb") as stdin:
        finished = subprocess.run(shlex.split(SERVE), stdin=stdin, capture_output=True, timeout=60, cwd=tmp_path)
    responses = [json.loads(body) for body in re.split(rb"Content-Length: \d+\r\n\r\n", finished.stdout)[1:]]
    assert [(response["id"], "result" in response) for response in responses] == [(1, True), (2, True)]
    assert (finished.returncode, finished.stderr) == (0, b"")
