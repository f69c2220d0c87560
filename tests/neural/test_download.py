"""`install neural` against a hub on the loopback interface."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ngram_ls.errors import NgramError
from ngram_ls.neural.installation import get_model_directory
from ngram_ls.neural.installer import InstallProgress, install_model
from ngram_ls.neural.releases import count_missing_bytes

PREFIX = f"/test/tiny/resolve/{'0' * 40}/"


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, dict(self.headers)))
        path = hub.directory / self.path.rpartition("/")[2]
        if not path.exists():
            return self.send_error(404)
        offset = int(self.headers.get("Range", "0").strip("bytes=-")) if hub.supports_ranges else 0
        data = path.read_bytes()[offset:]
        self.send_response(206 if offset else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: hub.max_response_size])
        return hub.can_close.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(source, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as hub:
        hub.directory = source[0]
        hub.requests = []
        hub.supports_ranges = True
        hub.max_response_size = None
        hub.can_close = threading.Event()
        hub.can_close.set()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.can_close.set()
        hub.shutdown()


def list_entries():
    return sorted(path.name for path in get_model_directory().parent.iterdir() if path.suffix != ".lock")


def start_installer():
    command = [sys.executable, "-m", "ngram_ls", "install", "neural", "--progress", "json"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_download_is_pinned_and_anonymous(source, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")
    byte_count = sum(path.stat().st_size for path in source[0].iterdir())
    release = source[1]
    updates = []
    progress = InstallProgress(byte_count, lambda *update: updates.append(update))
    install_model(get_model_directory(), None, release, progress)
    assert [path for path, _ in hub.requests] == [PREFIX + name for name in release.sha256_by_file]
    assert {name for _, headers in hub.requests for name in headers} == {
        "Accept-Encoding",
        "Connection",
        "Host",
        "User-Agent",
    }
    assert updates[0] == ("download", 0, byte_count)
    assert updates[-2:] == [(phase, byte_count, byte_count) for phase in ("download", "prepare")]
    assert list_entries() == ["neural"]


def test_lost_connections_are_resumed(source, hub):
    hub.max_response_size = (source[0] / "model.safetensors").stat().st_size // 3
    install_model(get_model_directory(), None, source[1])
    assert sum("Range" in headers for _, headers in hub.requests) >= 2


@pytest.mark.parametrize(
    "attributes, expected_reason",
    [({"max_response_size": 0}, "IncompleteRead"), ({"max_response_size": 9, "supports_ranges": False}, "resume")],
)
def test_failed_download_leaves_nothing(source, hub, attributes, expected_reason):
    vars(hub).update(attributes)
    with pytest.raises(NgramError, match=f"cannot download .*{expected_reason}"):
        install_model(get_model_directory(), None, source[1])
    assert list_entries() == []


def test_editor_gets_the_reason_of_a_failure(hub, tmp_path):
    hub.directory = tmp_path
    installer = start_installer()
    output, errors = installer.communicate()  # The end of standard input does not cancel.
    assert installer.returncode == 2
    assert json.loads(output) == {"phase": "download", "doneBytes": 0, "totalBytes": count_missing_bytes()}
    assert errors.startswith("ngram-ls: cannot download config.json") and errors.count("\n") == 1


@pytest.mark.parametrize("uses_signal", [False, True])
def test_editor_can_cancel_a_stalled_download(hub, wait_until, uses_signal):
    if sys.platform == "win32" and uses_signal:
        pytest.skip("Windows has no signal between processes")
    hub.max_response_size = 9
    hub.can_close.clear()
    installer = start_installer()
    wait_until(lambda: hub.requests)
    if uses_signal:
        installer.terminate()
    assert installer.communicate("" if uses_signal else "cancel\n", timeout=60)[1] == ""
    assert installer.returncode == 130
    assert list_entries() == []
