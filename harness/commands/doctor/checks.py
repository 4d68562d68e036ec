"""Examines the machine, and checks GPU environments as far as can be done without a card."""

import json
import os
import shutil
import threading
from pathlib import Path

from harness.commands.doctor.answer import CudaCheck, CudaExamination, Examination
from harness.envs.build import ROOM_FOR_ONE, Builder
from harness.envs.cache import Cache
from harness.envs.interpreters import on_this_machine
from harness.envs.resolve import Resolver
from harness.envs.uv import Uv
from harness.errors import BuildError
from harness.execute import cuda, machine, variables
from harness.execute.guard import guard_for
from harness.execute.workspace import open_workspace
from harness.model import Device, EnvironmentSpec
from harness.processes import WORKER, run_quietly
from harness.progress import Progress
from harness.releases import selector
from harness.releases.catalogue import Catalogue
from harness.releases.index_settings import index_settings
from harness.releases.recipes import gpu_recipe


def examine(cache: Cache) -> Examination:
    catalogue, kind, cards = Catalogue(cache.root), machine.cpu_machine(), machine.gpus()
    reachable, free = catalogue.refresh(), shutil.disk_usage(cache.root).free
    releases = [catalogue[version] for version in catalogue.installable]
    minors = dict.fromkeys(release.default_python(release.distribution() or "") for release in releases)
    problems = [
        kind.system == "linux-x86_64" and "avx" not in kind.features and "TensorFlow needs AVX, which this CPU lacks.",
        min(free, cache.cap) < ROOM_FOR_ONE and "One environment takes up to 1.7 GB: free some disk or raise the cap.",
        not reachable and "Only environments already in the cache can be used until the index can be reached.",
    ]
    return Examination(
        machine=str(kind),
        releases=tuple(catalogue.stable),
        without_wheels=tuple(catalogue.without_wheels),
        pythons={minor: str(path) if (path := on_this_machine(minor)) else None for minor in minors},
        index=", ".join(index_settings().hosts),
        guard=guard_for(Path.cwd(), cache),
        index_reachable=reachable,
        cache=str(cache.root),
        cap=cache.cap,
        free=free,
        gpus=tuple(f"{card.name} (driver {card.driver}, compute capability {card.capability})" for card in cards),
        gpu_releases={version: cuda.why_not(cards[0], version) for version in catalogue.installable} if cards else {},
        problems=tuple(problem for problem in problems if isinstance(problem, str)),
    )


def check_cuda(cache: Cache, releases: str, progress: Progress) -> CudaExamination:
    catalogue, uv = Catalogue(cache.root), Uv(cache, threading.Event())
    resolver, builder = Resolver(uv, progress), Builder(uv, progress)
    checks = []
    for release in selector.many(releases, catalogue):
        try:
            packages = resolver.resolve(catalogue[release], Device.GPU, EnvironmentSpec())
            with builder.use(packages) as environment, open_workspace(cache) as workspace:
                env = variables.usual(workspace, environment) | cuda.variables(environment, "-1", workspace.downloads)
                env["TENSORBISECT_CUDA_FOLDERS"] = os.pathsep.join(map(str, cuda.library_folders(environment)))
                done = run_quietly([environment.python, "-I", WORKER / "cuda_libraries.py"], uv.cancel, env)
            if done.returncode:
                raise BuildError(f"the check itself failed: {done.stderr.strip()[-300:]}")
            found = json.loads(done.stdout.splitlines()[-1])
            loaded, problem, need_driver = tuple(found["loaded"]), "; ".join(found["problems"]), found["need_driver"]
            checks.append(CudaCheck(release, gpu_recipe(release).cuda, loaded, problem, tuple(need_driver)))
        except BuildError as error:
            checks.append(CudaCheck(release, gpu_recipe(release).cuda, problem=error.message))
        progress.say(f"{release}: {checks[-1].problem or 'ok'}")
        cache.trim()
    return CudaExamination(cuda=tuple(checks))
