"""What the log says of a helper program."""

import sys
import threading
from urllib.parse import quote

from harness import log
from harness.processes import run_quietly


def run_and_read_log(folder, code, *words, env=None):
    log.keep_in(folder)
    run_quietly([sys.executable, "-c", code, *words], threading.Event(), env)
    return (folder / log.FILE_NAME).read_text("utf-8")


def test_standard_error_is_logged_only_for_a_failure(tmp_path):
    code = "import sys; print('OUT'.lower()); print('TROUBLE'.lower(), file=sys.stderr); sys.exit(int(sys.argv[1]))"
    logged = run_and_read_log(tmp_path, code, "0")
    assert "Exit status 0 after" in logged and code in logged and "trouble" not in logged
    logged = run_and_read_log(tmp_path, code, "2")
    assert "Exit status 2 after" in logged and "trouble" in logged and "\nout" not in logged


def test_a_password_that_a_program_prints_without_its_address_is_hidden(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_INDEX_CORP_PASSWORD", "correct horse")
    password = "battery/st@ple"
    env = {"UV_DEFAULT_INDEX": f"http://ada:{quote(password, safe='')}@127.0.0.1/simple"}
    printed = tmp_path / "printed"
    printed.write_text(f"refused {password}, {quote(password, safe='')}, correct horse, {env}", "utf-8")
    code = "import sys; sys.exit(open(sys.argv[1]).read())"
    logged = run_and_read_log(tmp_path, code, str(printed), "--token", "hunter22", env=env)
    assert "refused" in logged and not any(word in logged for word in ("battery", "horse", "hunter22"))
