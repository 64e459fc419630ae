"""A plug-in of pytest that has pytest-benchmark time its tests in the gate's turns."""

from __future__ import annotations

import os
import sys

from objbench_turns import WANTED, Benchmark, append, shared_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A pytest that a test starts may not find this module.
os.environ["PYTEST_PLUGINS"] = os.environ["PYTEST_PLUGINS"].rpartition("objbench_pytest")[0][:-1]


class TimedRunner:
    """Stands for the function with which the fixture runs a number of loops."""

    def __init__(self, fixture: Any, runner: Any) -> None:
        self.benchmark = Benchmark(fixture.fullname)
        self.warmups = getattr(fixture, "objbench_warmups", 0)
        self.runner = runner

    def __call__(self, loops: range | None) -> Any:
        self.warmups -= 1
        if not self.benchmark.is_wanted or self.warmups >= 0:
            return self.runner(loops)
        results = []

        # Without loops it is one call, whose result comes back too.
        def run() -> float:
            results.append(self.runner(loops))
            return float(results[0] if loops else results[0][0])

        self.benchmark.timed_turn(run, len(loops) if loops else 1)
        return results[0]


def calibrate(fixture: Any, timed: TimedRunner) -> tuple[float, int, range]:
    loops, turns = 1, 1
    if timed.benchmark.is_wanted:
        loops, turns = timed.benchmark.calibrate(lambda loops: timed.runner(range(loops)))
    fixture._min_rounds, fixture._max_time, fixture._warmup = turns, 0.0, False
    return 1.0, loops, range(loops)


def pytest_configure(config: Any) -> None:
    plugin: Any = sys.modules.get("pytest_benchmark.plugin")
    if plugin is None:
        return
    fixture = plugin.BenchmarkFixture
    if not all(hasattr(fixture, name) for name in ("_make_runner", "_calibrate_timer")):
        append("refused", "this release of pytest-benchmark is not known")
        return
    # Projects keep benchmarks out of everyday runs by addopts. Start-up would then hide any change.
    config.option.benchmark_disable &= "--benchmark-disable" in config.invocation_params.args
    config.option.benchmark_skip &= "--benchmark-skip" in config.invocation_params.args
    make_runner, pedantic = fixture._make_runner, fixture.pedantic

    def note_warmups(self: Any, *args: Any, **options: Any) -> Any:
        self.objbench_warmups = options.get("warmup_rounds", 0)
        return pedantic(self, *args, **options)

    fixture.pedantic = note_warmups
    fixture._make_runner = lambda self, *call: TimedRunner(self, make_runner(self, *call))
    fixture._calibrate_timer = calibrate
    # It takes a second.
    plugin.get_cpu_info = dict


def pytest_itemcollected(item: Any) -> None:
    session = getattr(item.config, "_benchmarksession", None)
    if session and "benchmark" in getattr(item, "fixturenames", ()):
        is_off_by_choice = session.skip or item.config.option.benchmark_disable
        if session.disabled and not is_off_by_choice:
            append("refused", "xdist switches them off, unless pytest gets `-n0`")


def pytest_collection_modifyitems(items: list[Any]) -> None:
    if WANTED is not None:
        items[:] = [item for item in items if shared_name(item.nodeid) in WANTED]
