"""Times a Python benchmark in short turns with its twins on the other sides of a gate.

OBJBENCH_TURNS names a folder. In it, `wanted` has the names to time, each ended by a NUL; without
it, each benchmark is only tried once. `ask` and `go` are pipes to the gate, if the sides run at
once. To `times` go a name, seconds and loops for each turn, each ended by a NUL. A turn of 0 loops
only names its benchmark, and `refused` says why benchmarks cannot be timed this way.
"""

from __future__ import annotations

import math
import os
import resource
import sys
import time
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

FOLDER = os.environ["OBJBENCH_TURNS"]
# Short against the machine's slow stretches, and long against refilling the caches.
TURN_S = 0.002
BENCHMARK_S = 0.04
FEWEST_TURNS = 3
MOST_LOOPS = 1 << 32


def append(file: str, *fields: object) -> None:
    with open(f"{FOLDER}/{file}", "ab") as stream:
        stream.write("".join(f"{field}\0" for field in fields).encode(errors="replace"))


def read_wanted() -> set[str] | None:
    if not os.path.exists(f"{FOLDER}/wanted"):
        return None
    with open(f"{FOLDER}/wanted", "rb") as stream:
        return set(stream.read().decode().split("\0"))


WANTED = read_wanted()


def shared_name(name: str) -> str:
    """A parameter may be the path of a file in the side's own copy."""
    return name.replace(os.environ["OBJBENCH_ROOTS"].partition("\n")[0], ".")


def others_cpu_s() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() - time.thread_time() + children.ru_utime + children.ru_stime


def sleeps() -> int:
    return resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw


class Benchmark:
    def __init__(self, name: str) -> None:
        self.name = shared_name(name)
        self.is_wanted = WANTED is not None and self.name in WANTED
        # None until it has run. Only one that works in a single thread is kept on one core.
        self.works_alone: bool | None = None
        append("times", self.name, 0, 0)

    def wait_for_turn(self) -> None:
        if os.path.exists(f"{FOLDER}/ask"):
            with open(f"{FOLDER}/go", "rb", 0) as go, open(f"{FOLDER}/ask", "wb", 0) as ask:
                ask.write(zlib.crc32(self.name.encode(errors="replace")).to_bytes(4, "little"))
                go.read(1)

    def turn(self, run: Callable[[], float]) -> float:
        """The seconds that `run` reports, less any for which other programs had its core."""
        self.wait_for_turn()
        cores = os.sched_getaffinity(0)
        if self.works_alone:
            os.sched_setaffinity(0, {max(cores)})
        others_s, slept = others_cpu_s(), sleeps()
        wall_s, cpu_s = time.perf_counter(), time.thread_time()
        try:
            seconds = float(run())
            cpu_s, wall_s = time.thread_time() - cpu_s, time.perf_counter() - wall_s
            has_slept = sleeps() > slept
        finally:
            if self.works_alone:
                os.sched_setaffinity(0, cores)
        had_help = others_cpu_s() - others_s > 0.05 * cpu_s + 2e-5
        self.works_alone = not had_help and (self.works_alone is not False or not has_slept)
        is_all_cpu = not had_help and not has_slept and seconds <= wall_s
        return min(seconds, cpu_s) if is_all_cpu else seconds

    def timed_turn(self, run: Callable[[], float], loops: int) -> float:
        seconds = self.turn(run)
        append("times", self.name, repr(seconds), loops)
        return seconds

    def calibrate(self, run: Callable[[int], float], fixed_loops: int = 0) -> tuple[int, int]:
        """How many loops make a turn, and how many turns to take. It warms the code up too."""
        loops = fixed_loops or 1
        long_enough = 0
        while long_enough < 2:
            cpu_s = time.thread_time()
            seconds = self.turn(lambda: run(loops))  # noqa: B023
            # Set-up that it leaves out of its time still makes the turn long.
            seconds = max(seconds, time.thread_time() - cpu_s - TURN_S / 4, 1e-9)
            if seconds > TURN_S / 2 or fixed_loops or loops == MOST_LOOPS:
                long_enough += 1 if seconds < 10 * BENCHMARK_S else 2
            if not fixed_loops:
                fitting = min(math.ceil(loops * TURN_S / seconds), 10 * loops, MOST_LOOPS)
                seconds, loops = seconds * fitting / loops, fitting
        return loops, max(round(BENCHMARK_S / max(seconds, TURN_S)), FEWEST_TURNS)


def adapt_pyperf(module: ModuleType) -> None:
    """The script becomes its own worker, as each round of the gate is a new process anyway."""
    process_args = module.Runner._process_args

    def become_worker(runner: Any) -> None:
        process_args(runner)
        args = runner.args
        other_python = os.path.realpath(args.python) != os.path.realpath(sys.executable)
        if args.tracemalloc or args.track_memory or args.compare_to or other_python:
            append("refused", "pyperf is told to measure memory, or to use another Python")
        args.worker = True

    def work(runner: Any, task: Any) -> Any:
        if task.metadata.get("unit") != "second":
            append("refused", "a benchmark of pyperf has another unit than seconds")
        benchmark = Benchmark(task.name)
        fixed_loops = runner.args.loops
        inner_loops = task.inner_loops or 1
        seconds, loops = 0.0, fixed_loops or 1

        def run(loops: int) -> float:
            task.loops = loops
            return float(task.task_func(task, loops))

        if benchmark.is_wanted:
            loops, turns = benchmark.calibrate(run, fixed_loops)
            for _ in range(turns):
                seconds = benchmark.timed_turn(lambda: run(loops), loops * inner_loops)
        elif WANTED is None:
            seconds = run(loops)
        pyperf = sys.modules["pyperf"]
        values = [max(seconds / loops / inner_loops, 1e-12)]
        metadata = {"name": task.name}
        return pyperf.Benchmark([pyperf.Run(values, metadata=metadata, collect_metadata=False)])

    module.Runner._process_args = become_worker
    module.Runner._worker = work


def adapt(spec: ModuleSpec) -> None:
    """Is told of pytest or of pyperf's runner, just before it is imported."""
    append("adapted", spec.name)
    if spec.name == "_pytest":
        plugins = [os.environ.get("PYTEST_PLUGINS"), "objbench_pytest"]
        os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, plugins))
        return
    loader: Any = spec.loader
    execute = loader.exec_module

    def execute_and_adapt(module: ModuleType) -> None:
        execute(module)
        adapt_pyperf(module)

    loader.exec_module = execute_and_adapt
