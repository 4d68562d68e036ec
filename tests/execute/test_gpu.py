"""GPU runs, with a stand-in for nvidia-smi and for TensorFlow. Nothing here has touched a card."""

import pytest

from harness.commands.blame import mixing
from harness.execute import cuda, machine
from harness.execute.machine import Gpu
from harness.releases.recipes import gpu_recipe
from tests.support import pretend_gpus

pytestmark = pytest.mark.linux
A100 = "NVIDIA A100, 550.54, 8.0"
GPU_BUG = """\
title: wrong on the GPU
devices: [gpu, cpu]
claim: {text: fixed in 9.3.0., fixed: 9.3.0, device: gpu, hardware: an old card.}
checks: [assert: "tb.device == 'cpu' or tf.V >= (9, 3)"]
"""


@pytest.fixture
def cards(user, tmp_path, monkeypatch):
    def install(*listed):
        monkeypatch.setenv("PATH", pretend_gpus(tmp_path / "bin", *listed))
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
        machine.gpus.cache_clear()

    return install


def test_with_no_gpu_the_control_runs_and_nothing_is_called_fixed(user):
    scenario = user.write("s.yaml", GPU_BUG)
    reply = user.json("bisect", scenario, "--tf", ">=9").json
    assert (reply["not_measured"], reply["transitions"], reply["control"]) == (["gpu"], [], True)
    assert {record["release"] for record in user.records()} == {"9.0.0", "9.2.0", "9.3.0", "9.4.0"}
    text = user("bisect", scenario, "--tf", ">=9").out
    for sentence in ("The GPU was not measured here", "claims, unverified here: fixed in 9.3.0", "takes an old card"):
        assert sentence in text
    assert "Fixed" not in text


def test_naming_a_missing_gpu_exits_3_before_any_download(user, cold_cache, index):
    user("run", user.script(""), "--device", "gpu", status=3)
    assert not [path for path in index.requests if path.startswith("/files")]


def test_a_gpu_only_scenario_is_listed_as_not_measured(user):
    scenario = user.write("s.yaml", GPU_BUG.replace("[gpu, cpu]", "[gpu]"))
    for command in ("matrix", "bisect"):
        assert user.json(command, scenario).json["not_measured"] == ["gpu"]
    assert user.records() == []


def test_each_present_device_runs_and_a_cpu_run_is_never_called_a_gpu_run(user, cards):
    cards(A100)
    runs = user.json("matrix", user.write("s.yaml", GPU_BUG), "--tf", "9.0.1,9.1.1,9.2,9.3").json["runs"]
    assert [run["outcome"] for run in runs if run["device"] == "cpu"] == ["pass"] * 4
    on_gpu = [run for run in runs if run["device"] == "gpu"]
    assert [run["outcome"] for run in on_gpu] == ["unavailable", "unavailable", "wrong", "pass"]
    assert "does not see the GPU" in on_gpu[0]["detail"] and "computed on /device:CPU:0" in on_gpu[1]["detail"]
    assert on_gpu[3]["notes"]["gpu_peak_bytes"] == 4096
    assert "NVIDIA A100 (driver 550.54)" in user.everything_written() and "GPU-0" not in user.everything_written()
    assert not any(record.get("forked") for record in user.records() if record["device"] == "gpu")
    assert user.json("bisect", "s.yaml", "--tf", ">=9.2").transitions == [("fixed", "9.2.0", "9.3.0")]


def test_a_target_that_hides_the_gpu_is_not_a_gpu_run(user, cards):
    cards(A100)
    script = user.write("s.py", "import os\nos.environ['CUDA_VISIBLE_DEVICES'] = '-1'\nimport tensorflow")
    assert user.json("run", script, "--device", "gpu", status=3).outcomes == ["unavailable"]


def test_runs_spread_over_the_cards_and_never_share_one(user, cards):
    cards(A100, A100)
    for number in range(4):
        user.script(
            """
            import os, time, tensorbisect as tb
            start = time.time(); time.sleep(0.3)
            tb.note(card=os.environ["CUDA_VISIBLE_DEVICES"][-1], span=[start, time.time()])
            """,
            f"all/s{number}.py",
        )
    notes = [
        run["notes"] for run in user.json("matrix", "all", "--tf", "9.4", "--device", "gpu", "--jobs", 4).json["runs"]
    ]
    assert {note["card"] for note in notes} == {"0", "1"}
    for card in "01":
        moments = [moment for span in sorted(note["span"] for note in notes if note["card"] == card) for moment in span]
        assert moments == sorted(moments)


@pytest.mark.parametrize(
    ("driver", "capability", "release", "reason"),
    [
        ("550.54", "7.5", "2.0.0", ""),
        ("550.54", "9.0", "2.3.4", "too new"),
        ("550.54", "9.0", "2.4.0", ""),
        ("550.54", "5.2", "2.17.0", "too old"),
        ("470.82", "8.0", "2.15.0", "needs driver 525"),
        ("470.82", "", "2.14.0", ""),
    ],
)
def test_which_releases_a_card_can_run(driver, capability, release, reason):
    found = cuda.why_not(Gpu("GPU-0", "card", driver, capability), release)
    assert reason in found and bool(found) == bool(reason)


def test_doctor_says_why_not(user, cards):
    cards(A100)
    assert "2.0.0 to 2.0.4: NVIDIA A100 (compute capability 8.0) is too new" in user("doctor").out


def test_a_check_compares_the_gpu_with_the_cpu(user, cards):
    scenario = user.write("s.yaml", "title: t\nchecks: [equal: {call: abs, args: [-1], ways: [cpu, gpu]}]\n")
    assert user.json("run", scenario, status=3).outcomes == ["unavailable"]
    cards(A100)
    assert user.json("run", scenario, "--device", "gpu").outcomes == ["pass"]


def test_blame_says_when_cuda_changes(user, cards, monkeypatch):
    cards(A100)
    monkeypatch.setattr(mixing, "gpu_recipe", lambda release: gpu_recipe("2.0.0" if release < "9.3" else "2.1.0"))
    text = user("blame", user.write("s.yaml", GPU_BUG), "--between", "9.2.0", "9.3.0", "--no-switches").out
    assert "CUDA 10.0 -> 10.1" in text


def test_the_largest_card_comes_first_and_a_mig_slice_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", pretend_gpus(tmp_path, "T400, 550, 7.5, 2048 MiB", "A100, 550, 8.0, 40960 MiB"))
    slices = "GPU 1: A100 (UUID: GPU-1)\n  MIG 1g.5gb Device 0: (UUID: MIG-a)"
    program = tmp_path / "nvidia-smi"
    program.write_text(program.read_text("utf-8").replace("\n", f"\n[ $1 = -L ] && echo '{slices}' && exit\n", 1))

    def found(visible):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
        return [(card.name, card.address) for card in machine.gpus.__wrapped__()]

    assert found("0") == [("A100", "GPU-1")]
    assert found("MIG-a") == [("A100 MIG 1g.5gb", "MIG-a")]
    monkeypatch.setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
    assert found("0") == [("T400", "GPU-0")]


def test_the_users_xla_flags_are_added_to_the_one_that_finds_libdevice(user, cards, monkeypatch):
    cards(A100)
    usual = cuda.variables
    monkeypatch.setattr(cuda, "variables", lambda *given: usual(*given) | {"XLA_FLAGS": "--xla_gpu_cuda_data_dir=d"})
    script = user.script("import os\nassert os.environ['XLA_FLAGS'] == '--xla_gpu_cuda_data_dir=d --mine'")
    assert user.json("run", script, "--device", "gpu", "--env", "XLA_FLAGS=--mine").outcomes == ["pass"]
