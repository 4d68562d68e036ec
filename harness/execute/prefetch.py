"""Builds the environments that a search is likely to ask for next, and takes back those that it does not."""

import threading
from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from harness.envs.build import Builder, entry_name
from harness.log import log, tolerating
from harness.model import PackageSet


class Prefetcher:
    def __init__(self, builder: Builder, at_once: int) -> None:
        self._builder = builder
        self._pool = ThreadPoolExecutor(at_once, "prefetch")
        self._cleaner = ThreadPoolExecutor(1, "trash")
        self._lock = threading.Lock()
        self._likely: Sequence[PackageSet] = ()
        self._started: dict[PackageSet, tuple[threading.Event, Future[None]]] = {}
        self._stops: list[threading.Event] = []
        self._guessed_wrong = False

    def expect(self, likely: Sequence[PackageSet]) -> None:
        self._likely = likely

    def start(self) -> None:
        """Starts to build the likely environments. Call it when a core falls free."""
        with self._lock:
            for packages in self._likely:
                if packages not in self._started and not self._builder.is_built(packages):
                    self._stops.append(stop := threading.Event())
                    self._started[packages] = (stop, self._pool.submit(self._build, packages, stop))
            self._likely = ()

    def settle(self, needed: Collection[PackageSet]) -> None:
        """Keeps the builds that are needed. Stops and removes those that are neither needed nor likely any more."""
        with self._lock:
            unasked = {packages: build for packages, build in self._started.items() if packages not in needed}
            wrong = {packages: build for packages, build in unasked.items() if packages not in self._likely}
            self._started = {packages: build for packages, build in unasked.items() if packages not in wrong}
        for packages, (stop, _) in wrong.items():
            log.info("Dropping the prefetched %s, which is not needed", entry_name(packages))
            stop.set()
        wait([future for _, future in wrong.values()])
        if wrong:
            self._guessed_wrong = True
            self._builder.cache.discard(map(entry_name, wrong))
            self._cleaner.submit(self._builder.cache.empty_trash)

    def close(self) -> None:
        self.expect(())
        for stop in self._stops:
            stop.set()
        self.settle(())
        self._pool.shutdown()
        if self._guessed_wrong:
            self._builder.cache.discard(())
            self._cleaner.submit(self._builder.cache.empty_trash)
        self._cleaner.shutdown()

    def _build(self, packages: PackageSet, stop: threading.Event) -> None:
        name = entry_name(packages)
        log.info("Prefetching %s", name)
        # A failure is met again, and reported, if the environment is asked for.
        with tolerating(f"prefetch {name}", Exception), self._builder.stopped_by(stop).installed(packages):
            log.info("Prefetched %s", name)
