"""The site, built from the published results and from hostile ones, in a real browser."""

import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from html.parser import HTMLParser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

import pytest

from harness.atlas import api, files
from harness.atlas.api_steps import api_step
from tests.support import ROOT

pytest.importorskip("pagefind")
webdriver = pytest.importorskip("selenium.webdriver")
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait
# The whole atlas takes over a minute to build. These have each kind of page, and errors that resemble one another.
SAMPLE = ("dep_", "stateful_", "xlogy_", "callback_", "dynamic_", "embedding_w", "h5_", "bench_import", "matmul_")
HOSTILE = "<img src=x onerror=document.title='hit'> {raw}`html` [x](javascript:1) <script>document.title='hit'</script>"


def build(results, site):
    command = [sys.executable, "-m", "harness.maintenance.site", results, site]
    return subprocess.run(command, env={**os.environ, "PYTHONPATH": str(ROOT)}, capture_output=True, text=True)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def address(tmp_path):
    """Below the root, as on GitHub Pages."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site"
        server.shutdown()


@pytest.fixture
def phone():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs chromedriver on PATH")
    options = webdriver.ChromeOptions()
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    for flag in ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *["--no-sandbox"] * as_root):
        options.add_argument(flag)
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": 375, "height": 800}})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def results_shown(browser):
    def is_done(browser):
        return any(one.text.startswith(("Closest", "Nothing")) for one in browser.find_elements("id", "status"))

    WebDriverWait(browser, 60).until(is_done)
    return browser.find_elements("css selector", "#found a")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.loads = {""}, set(), set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.ids.add(given.get("id"))
        (self.links if tag == "a" else self.loads).update(filter(None, map(given.get, ("href", "src", "action"))))


def broken_links(site):
    pages = {path: Page(path) for path in site.rglob("*.html")}
    for path, page in pages.items():
        for link in page.links | page.loads:
            parts = urlsplit(link)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            if parts.scheme or parts.netloc:
                is_sound = link not in page.loads and parts.scheme in ("http", "https")
            else:
                is_sound = parts.fragment in pages[target].ids if target in pages else target.is_file()
            if not is_sound:
                yield path.name, link


@pytest.mark.parametrize("starts", [SAMPLE, pytest.param("", marks=pytest.mark.slow)], ids=["sample", "whole"])
def test_a_pasted_error_leads_to_its_page_and_no_link_is_broken(tmp_path, address, phone, starts):
    site, results, atlas = tmp_path / "site", tmp_path / "results", files.read()
    left_out = [entry.name for entry in atlas.scenarios if not entry.name.startswith(starts)]
    shutil.copytree(ROOT / "results", results, ignore=shutil.ignore_patterns("mine", *left_out))
    assert (done := build(results, site)).returncode == 0, done.stderr
    assert list(broken_links(site)) == []
    assert len(list(site.glob("scenarios/*.html"))) == len(atlas.scenarios) - len(left_out)
    assert len(list(site.glob("versions/*.html"))) == len(atlas.releases)
    assert len(list(site.glob("upgrades/*.html"))) == len(list(site.glob("releases/*.html"))) - 1

    phone.get(f"{address}/")
    phone.find_element("id", "question").send_keys(
        'Traceback (most recent call last):\n  File "/home/ada/train.py", line 12, in <module>\n    net = Net()\n'
        "TypeError: this __dict__ descriptor does not support '_DictWrapper' objects"
    )
    phone.find_element("css selector", ".ask button").click()
    results_shown(phone)[0].click()
    assert phone.current_url == f"{address}/scenarios/dep_typing_ext_dictwrapper.html"
    assert "Affected:" in phone.find_element("tag name", "article").text

    for query, page in [
        ("ValueError: Unrecognized keyword arguments passed to LSTM: {'batch_input_shape': (64, 5, 9)}", "stateful_b"),
        ("tf.math.xlogy", "xlogy_grad_zero"),
        ("AttributeError: module 'tensorflow' has no attribute 'estimator'", "2.15-to-2.16.html#apis-removed"),
        ("AttributeError: _ARRAY_API not found", "breakages"),
        ("TypeError: Descriptors cannot not be created directly.", "breakages"),
        ("'Sequential' object has no attribute 'predict_classes'", "2.5-to-2.6.html#methods-removed"),
        ("AttributeError: module 'keras' has no attribute 'engine'", "2.12-to-2.13.html#apis-removed"),
        ("AttributeError: property 'model' of 'MyCallback' object has no setter", "callback_model_read_only"),
        ("2.16.1", "versions/2.16.1"),
    ]:
        phone.get(f"{address}/search.html?q={quote(query)}")
        assert page in results_shown(phone)[0].get_attribute("href"), query
    for query in ("quokka marmalade", "ModuleNotFoundError: No module named 'quokka'"):
        phone.get(f"{address}/search.html?q={quote(query)}")
        assert results_shown(phone) == []

    for page in ("index", "README", "breakages", "upgrades/2.15-to-2.16", "scenarios/stateful_batch_input_shape"):
        phone.get(f"{address}/{page}.html")
        assert phone.execute_script("return document.documentElement.scrollWidth") <= 375, page


def test_users_text_stays_text(user, tmp_path, address, phone):
    prose = "".join(f'{key}: "quokka {HOSTILE}"\n' for key in ("title", "summary", "cause", "source", "apis"))
    user.write(
        "evil.yaml", f'{prose}code: |\n  import tensorflow\n  raise ValueError("""{HOSTILE}""")\nchecks: [runs: "1"]'
    )
    user("matrix", "evil.yaml", "--tf", "9.3,9.4")
    assert (done := build(user.folder / "results", tmp_path / "site")).returncode == 0, done.stderr
    assert list(broken_links(tmp_path / "site")) == []
    phone.get(f"{address}/search.html?q={quote('quokka ' + HOSTILE)}")
    assert results_shown(phone)[0].text == f"quokka {HOSTILE}"
    for page in ("scenarios/evil", "bugs", "README", "versions/9.4.0"):
        phone.get(f"{address}/{page}.html")
        assert phone.title != "hit" and not phone.find_elements("css selector", "article script, img[onerror]")
        assert HOSTILE in phone.find_element("tag name", "article").text


def test_a_folder_with_other_files_is_not_built_into(tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "holds other files" in build(ROOT / "results", tmp_path).stderr
    assert (tmp_path / "notes.txt").exists()


def test_a_step_lists_what_it_removes_and_changes():
    step = api_step(api.shipped(), "2.15.1", "2.16.2")
    assert "estimator" in step.removed["tf"] and "tf.estimator" not in step.removed
    assert (
        "tf.keras.layers.ConvLSTM2D"
        in step.defaults["the default of recurrent_activation goes from 'hard_sigmoid' to 'sigmoid'"]
    )
    assert "tf.keras.Sequential" in api_step(api.shipped(), "2.5.3", "2.6.5").members["predict_classes"]
