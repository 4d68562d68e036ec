"""Describes this kind of machine."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from harness import system
from harness.execute import memory
from harness.log import tolerating
from harness.model import Machine

# The instruction sets by which TensorFlow and oneDNN choose kernels.
_FEATURES = ("avx", "avx2", "fma", "avx512f", "avx512_vnni", "avx512_bf16", "avx_vnni", "amx_tile", "sve")


@dataclass(frozen=True)
class Gpu:
    # The UUID, for CUDA_VISIBLE_DEVICES. It identifies the card, so it is never stored.
    address: str
    name: str
    driver: str
    capability: str
    memory_mb: int = 0


def cores() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        available = min(available, max(1, round(quota / period)))
    return available


@cache
def cpu_machine() -> Machine:
    from archspec.cpu import detect

    return Machine(
        system=system.this_platform(),
        cpu=" ".join((detect.brand_string() or platform.machine()).split()),
        features=tuple(filter(detect.detected_info().features.__contains__, _FEATURES)),
        cores=cores(),
        memory_gb=round(memory.total() / 2**30),
    )


def gpu_machine(gpu: Gpu) -> Machine:
    return replace(cpu_machine(), gpu=gpu.name, driver=gpu.driver)


@cache
def gpus() -> tuple[Gpu, ...]:
    """Returns the NVIDIA cards that CUDA_VISIBLE_DEVICES allows, of the first one's kind: a result names one kind."""
    # Drivers before 510 do not know compute_cap.
    queries = ("uuid,name,driver_version,compute_cap,memory.total", "uuid,name,driver_version")
    listings = (_nvidia_smi(f"--query-gpu={fields}", "--format=csv,noheader") for fields in queries)
    rows = [[*map(str.strip, row.split(",")), "", ""] for row in next(filter(None, listings), "").splitlines()]
    cards = [Gpu(row[0], row[1], row[2], row[3], int(re.sub(r"\D", "", row[4]) or 0)) for row in rows if len(row) >= 5]
    if cards and os.environ.get("CUDA_DEVICE_ORDER") != "PCI_BUS_ID":
        # CUDA puts the fastest card first. nvidia-smi does not say which that is, so the largest stands for it.
        first = max(cards, key=lambda card: (card.memory_mb, tuple(map(int, re.findall(r"\d+", card.capability)))))
        cards.sort(key=lambda card: card.name != first.name)
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if allowed is not None:
        wanted = [word.strip() for word in allowed.split(",") if word.strip()]
        cards += _slices(cards) if "MIG-" in allowed else []
        listed = list(enumerate(cards))
        cards = [card for word in wanted for n, card in listed if word == str(n) or card.address.startswith(word)]
    return tuple(card for card in cards if card.name == cards[0].name)


def _nvidia_smi(*arguments: str) -> str:
    with tolerating("list the GPUs", OSError, subprocess.SubprocessError):
        return subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True, timeout=30, check=True).stdout
    return ""


def _slices(cards: list[Gpu]) -> list[Gpu]:
    """Returns the multi-instance GPUs, which `nvidia-smi -L` lists under their cards."""
    slices, card = [], None
    for profile, address in re.findall(r"(?m)^(?:\s+MIG (\S+))?.*\(UUID: (\S+)\)", _nvidia_smi("-L")):
        card = next((whole for whole in cards if whole.address == address), card)
        if profile and card:
            slices.append(replace(card, address=address, name=f"{card.name} MIG {profile}"))
    return slices
