"""Real uv against indexes on loopback: as companies run them, and as they fail."""

import shutil
import socket
import ssl

import pytest
import trustme

from harness.envs.cache import Cache
from tests.standin.index import Index, wheel

PASSWORD = "s3/cr@t:pw"
IN_AN_ADDRESS = "s3%2Fcr%40t%3Apw"
NEEDS_KERAS_1_3 = "import keras\nassert keras.V < (1, 3)"


def _on_loopback():
    from harness.releases.index_settings import _pip_settings

    return lambda: {"index-url": "http://127.0.0.1:9/simple", **_pip_settings()}


@pytest.fixture
def employee(user, cold_cache, tmp_path, monkeypatch):
    """Has no index until a test names one."""
    monkeypatch.delenv("UV_NO_CONFIG")
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    (tmp_path / "pip.conf").write_text("")
    # Whatever a test leaves unsaid, nothing but loopback is asked.
    monkeypatch.setattr("harness.releases.index_settings._pip_settings", _on_loopback())
    return user


@pytest.fixture
def corporate(index, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = Index(index.projects, context)
    server.password = PASSWORD
    yield server
    server.shutdown()


@pytest.fixture
def second():
    def project(name, version):
        filename, content = wheel(name, version, {f"{name}.py": f"V = {version}\n"})
        return {filename: (content, 1)}

    server = Index({"private": project("private", "1.0"), "helper": project("helper", "7.0")})
    yield server
    server.shutdown()


def lists_resolves_and_installs(user):
    """Blame lists Keras's versions, resolves a swap for each and installs it."""
    reply = user.json("blame", user.script(NEEDS_KERAS_1_3), "--between", "9.2.0", "9.3.0", "--no-switches")
    assert reply.json["cause"] == {"package": "keras", "before": "1.2.0", "after": "1.3.0"}
    return reply.out + reply.err + user.everything_written()


@pytest.mark.parametrize("way", ["pyproject", "variable", "pip cert", "pip trusted-host"])
def test_a_password_and_a_private_authority(employee, corporate, tmp_path, monkeypatch, cold_cache, way):
    with_password = corporate.url.replace("://", f"://ada:{IN_AN_ADDRESS}@")
    if way.startswith("pip"):
        trust = f"cert = {tmp_path / 'ca.pem'}" if way == "pip cert" else "trusted-host = 127.0.0.1"
        (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {with_password}\n{trust}\n")
    else:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        monkeypatch.setenv("UV_INDEX_OUR_CORP_USERNAME", "ada")
        monkeypatch.setenv("UV_INDEX_OUR_CORP_PASSWORD", PASSWORD)
        if way == "variable":
            monkeypatch.setenv("UV_DEFAULT_INDEX", f"our-corp={corporate.url}")
        else:
            table = f'[[tool.uv.index]]\nname = "our-corp"\nurl = "{corporate.url}"\ndefault = true\n'
            employee.write("pyproject.toml", table)
    said = lists_resolves_and_installs(employee) + employee("doctor", status=None).out
    said += "".join(path.read_text("utf-8") for path in (cold_cache / "resolutions").glob("*.json"))
    assert PASSWORD not in said and IN_AN_ADDRESS not in said


def test_an_unknown_authority_is_not_trusted_and_the_password_stays_out_of_the_error(employee, corporate, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", corporate.url.replace("://", f"://ada:{IN_AN_ADDRESS}@"))
    reply = employee("run", employee.script(""), "--tf", "9.4", status=None)
    assert reply.status and not corporate.requests
    assert IN_AN_ADDRESS not in reply.out + reply.err


def test_an_index_in_a_folder(employee, index, cold_cache, tmp_path, monkeypatch):
    for project, files in index.projects.items():
        (folder := tmp_path / "simple" / project).mkdir(parents=True)
        (folder / "index.html").write_text("".join(f'<a href="{name}">{name}</a>' for name in files))
        for name, (content, _) in files.items():
            (folder / name).write_bytes(content)
    monkeypatch.setenv("UV_DEFAULT_INDEX", (tmp_path / "simple").as_uri())
    reply = employee.json("run", employee.script("import keras\nassert keras.V == (1, 5, 0)"), "--tf", "9.2.0")
    assert reply.outcomes == ["pass"]
    assert "today's dependencies" in reply.json["notices"][0]
    shutil.rmtree(cold_cache / "envs")
    Cache(cold_cache, 0)._remove_unlinked_wheels()
    assert employee.json("run", "repro.py", "--tf", "9.2.0", "--rerun").outcomes == ["pass"]


def test_an_extra_index_with_another_pythons_wheel_hides_nothing(employee, index, second, tmp_path):
    filename, content = wheel("keras", "1.4.0", {}, tag="cp36-none-any")
    second.projects["keras"] = {filename: (content, 1)}
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {index.url}\nextra-index-url = {second.url}\n")
    assert employee.json("run", employee.script(""), "--tf", "9.4").outcomes == ["pass"]


@pytest.mark.parametrize("way", ["pyproject", "explicit", "pip", "requirements"])
def test_a_private_package_on_a_second_index(employee, index, second, tmp_path, monkeypatch, way):
    (tmp_path / "pip.conf").write_text(
        f"[global]\nindex-url = {index.url}\n" + f"extra-index-url = {second.url}\n" * (way == "pip")
    )
    table = f'[[tool.uv.index]]\nname = "ours"\nurl = "{second.url}"\n'
    held = 'explicit = true\n[tool.uv.sources]\nprivate = { index = "ours" }\n'
    employee.write("pyproject.toml", {"pyproject": table, "explicit": table + held}.get(way, ""))
    employee.write("needs.txt", f"--extra-index-url {second.url}\n" * (way == "requirements") + "private\n")
    script = employee.script(
        f"import private, helper\nassert helper.V == {2 if way in ('explicit', 'requirements') else 7}"
    )
    assert employee.json("run", script, "--tf", "9.4", "-r", "needs.txt").outcomes == ["pass"]


def test_a_date_cannot_be_answered_without_upload_times(employee, index, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
    index.dates = False
    reply = employee("run", employee.script(""), "--tf", "9.4", "--as-of", "2025-03-15", status=3)
    assert "The index gives no upload times" in reply.err


def test_an_index_that_has_nothing_is_not_called_reachable(employee, second, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", second.url)
    assert not employee.json("doctor").json["index_reachable"]


HOSTILE = """
    override-dependencies = ["keras==1.5.0"]
    constraint-dependencies = ["helper==0.1"]
    exclude-dependencies = ["helper"]
    exclude-newer = "2020-01-01"
    required-version = "==0.1"
    [pip]
    require-hashes = true
    generate-hashes = true
"""


@pytest.mark.parametrize("place", ["pyproject.toml", "uv.toml", "../uv/uv.toml"])
def test_no_setting_of_uv_changes_what_is_installed(employee, index, monkeypatch, place):
    is_project = place == "pyproject.toml"
    employee.write(place, "    [tool.uv]" + HOSTILE.replace("[pip]", "[tool.uv.pip]") if is_project else HOSTILE)
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
    monkeypatch.setenv("UV_OVERRIDE", str(employee.folder / employee.write("override.txt", "keras==1.4.0")))
    monkeypatch.setenv("UV_RESOLUTION", "lowest")
    script = employee.script("import keras, helper\nassert (keras.V, helper.V) == ((1, 1, 0), 1)")
    assert employee.json("run", script, "--tf", "9.1.0").outcomes == ["pass"]


def test_an_index_that_is_down_gives_no_verdict_and_is_asked_again(user, cold_cache, index, monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    user("releases")
    index.down = True
    (run,) = user.json("matrix", user.script(""), "--tf", "9.4", status=3).json["runs"]
    assert run["outcome"] == "broken" and "503" in run["detail"] and "127.0.0.1" not in user.everything_written()
    index.down = False
    assert user.json("matrix", "repro.py", "--tf", "9.4").outcomes == ["pass"]


def test_nothing_listening_is_not_mistaken_for_an_unknown_release(user, cold_cache, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{unused.getsockname()[1]}/simple")
        assert "index could not be reached" in user("run", user.script(""), "--tf", "9.4", status=2).err
        assert "not reachable" in user("doctor").out


def test_a_slow_rate_limiting_index_is_waited_for(user, cold_cache, index):
    user("releases")
    index.delay, index.failures = 0.2, [429, 503]
    assert user.json("run", user.script(""), "--tf", "9.4").outcomes == ["pass"]
    index.delay, index.failures = 0, [429]
    assert user.json("run", "repro.py", "--tf", "nightly").outcomes == ["pass"]


def test_credentials_work_and_are_never_printed_or_stored(user, cold_cache, index, monkeypatch):
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url.replace("//", "//ada:s3cr3t-pw@"))
    index.password = "s3cr3t-pw"
    replies = [user.json("matrix", user.script(""), "--tf", "9.4"), user("doctor"), user("pin", "repro.py")]
    index.password = "changed"
    replies.append(user.json("matrix", "repro.py", "--tf", "9.3", status=3))
    assert (replies[0].outcomes, replies[-1].outcomes) == (["pass"], ["broken"])
    assert "s3cr3t" not in user.everything_written() + "".join(reply.out + reply.err for reply in replies)
    assert not [path for path in cold_cache.rglob("*") if path.is_file() and b"s3cr3t" in path.read_bytes()]


def test_an_index_without_upload_dates_works_and_says_what_that_means(user, cold_cache, index):
    index.dates = False
    reply = user.json("run", user.script(""), "--tf", "9.0.0")
    assert reply.outcomes == ["pass"] and "no upload times" in reply.err


def test_a_yanked_release_is_not_offered_but_a_known_one_still_installs(user, cold_cache, index):
    index.yanked = {"9.4.0"}
    assert user.json("releases").json["releases"][-1]["version"] == "9.3.0"
    index.yanked = {"9.3.0"}
    assert user.json("run", user.script(""), "--tf", "9.3.0").outcomes == ["pass"]
