"""The log in the cache, and --verbose."""

import logging

import pytest

import tensorbisect as tb
from harness import log


def logged(cache):
    return (cache / log.FILE_NAME).read_text("utf-8")


def test_the_log_is_always_kept_and_shown_only_when_asked_for(user, cold_cache):
    script = user.script("")
    assert "Started:" not in user("run", script, "--tf", "9.4").err
    assert "Started: tensorbisect run repro.py --tf 9.4" in logged(cold_cache)
    assert "pip install" in logged(cold_cache) and "Running repro on 9.4.0" in logged(cold_cache)
    reply = user.json("run", script, "--tf", "9.4", "--verbose")
    assert "Started: tensorbisect run" in reply.err and reply.outcomes == ["pass"]
    assert "Started: tensorbisect list" in user("--verbose", "list", "--tag", "none").err
    assert user("list", "--tag", "none").err == ""


def test_an_error_is_logged(user, cold_cache):
    user("run", "nothing.py", status=2)
    assert "Stopped by InputError" in logged(cold_cache)


def test_no_secret_reaches_the_log(user, cold_cache, index, monkeypatch):
    secret = "s3cr3t0123456789value"
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url.replace("://", f"://me:{secret}@"))
    script = user.script("import os, sys\nprint(sys.argv)\nraise ValueError(os.environ['MY_TOKEN'])")
    asked = ("--tf", "9.4", "--env", f"MY_TOKEN={secret}", "--verbose", "--", "python", script, "--hf-token", secret)
    reply = user("run", *asked)
    assert "Finished" in logged(cold_cache) and secret not in logged(cold_cache) + reply.err


def test_a_cache_that_cannot_be_written_does_not_stop_a_lookup(user, monkeypatch):
    monkeypatch.setenv("TENSORBISECT_CACHE", user.write("a file", ""))
    assert user("known", "2.15").err == ""


def test_a_programs_own_logging_gets_nothing(user):
    records = []
    (handler := logging.Handler()).emit = records.append
    logging.getLogger().addHandler(handler)
    try:
        tb.list(tag="none")
    finally:
        logging.getLogger().removeHandler(handler)
    assert [record for record in records if record.name == "tensorbisect"] == []


def test_a_tolerated_error_is_logged_and_no_other_is_caught(tmp_path):
    log.keep_in(tmp_path)
    with log.tolerating("read the listing", OSError):
        raise FileNotFoundError("gone")
    assert "test_log: Could not read the listing: FileNotFoundError: gone" in logged(tmp_path)
    with pytest.raises(ValueError), log.tolerating("read the listing", OSError):
        raise ValueError
