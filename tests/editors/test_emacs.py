"""Runs the documented Eglot configuration in a batch-mode Emacs."""

import json
import os
import subprocess
from pathlib import Path

from tests.editors.support import (
    LEARNED_NAME,
    SERVER_PATH,
    TIMEOUT_SECONDS,
    read_documented_snippet,
    require_program,
    skip_or_fail,
)

SCRIPT = """
(defun wait-until (predicate)
  (while (not (funcall predicate)) (accept-process-output nil 0.05)))

(defun list-completions ()
  (eglot--signal-textDocument/didChange)  ; Idle timers do not run in batch mode.
  (pcase-let ((`(,start ,end ,table . ,_) (eglot-completion-at-point)))
    (all-completions (buffer-substring start end) table)))

(find-file "draft.txt")
(run-hooks 'post-command-hook)
(wait-until #'eglot-current-server)
(wait-until (lambda () (flymake-start) (flymake-diagnostics)))

(let ((diagnostic (car (flymake-diagnostics)))
      (last-nonmenu-event ?a)  ; Selects the minibuffer prompt over a popup menu.
      (completing-read-function (lambda (_prompt choices &rest _) (caar choices))))
  (eglot-code-actions (flymake-diagnostic-beg diagnostic) (flymake-diagnostic-end diagnostic) "quickfix" t))

(goto-char (point-max))
(insert "We met Quillf")
(wait-until (lambda () (member "LEARNED_NAME" (list-completions))))
(completion-at-point)
(princ (json-encode (buffer-string)))
""".replace("LEARNED_NAME", LEARNED_NAME)


def test_documented_eglot_configuration(workspace, tmp_path):
    emacs_command = [require_program("emacs"), "--batch", "--eval", "(package-initialize)"]
    if subprocess.run([*emacs_command, "--eval", "(require 'eglot)"], capture_output=True).returncode:
        skip_or_fail("Eglot is not installed")
    (workspace / "draft.txt").write_text("We saw the whole wrold.\n")
    subprocess.run([require_program("git"), "init", "-q"], cwd=workspace, check=True)
    script_path = tmp_path / "script.el"
    script_path.write_text(read_documented_snippet(";; init.el") + SCRIPT)
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(SERVER_PATH).parent), *os.get_exec_path()])}
    result = subprocess.run(
        [*emacs_command, "--load", script_path],
        cwd=workspace,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == f"We saw the whole world.\nWe met {LEARNED_NAME}"
