"""Holds objbench live against an independent reading of /proc, and shows the cure that it finds.

usage: PYTHON live_against_proc.py OBJBENCH accuracy|cures [CASE...]

The cases run on this interpreter, which needs flask, gunicorn and pandas for some of them. Both
readings are of the same run. This one polls as fast as it can, so give it an idle core.
"""

import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

CASES = Path(__file__).resolve().parent / "live_cases"
BATCH = ["worker_pool", "thread_arenas", "burst_then_idle", "pandas_batch"]
MIB = 1 << 20


def arguments(case: str) -> list[str]:
    if case != "gunicorn":
        return ["--", sys.executable, f"{case}.py"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    load = shlex.join([sys.executable, "web_load.py", str(port)])
    server = ["-m", "gunicorn", "-w", "2", "-b", f"127.0.0.1:{port}", "flask_app:app"]
    return ["--load", load, "--", sys.executable, *server]


@dataclass
class Run:
    cpu_s: dict[int, float] = field(default_factory=dict)
    pss: list[tuple[float, int]] = field(default_factory=list)


def read(pid: int, name: str) -> bytes:
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except OSError:
        return b""


def cpu_seconds(pid: int) -> float:
    """By the process's own clock, whose number the kernel derives from its pid."""
    try:
        return time.clock_gettime((~pid << 3) | 2)
    except OSError:
        return 0


def pss_bytes(pid: int) -> int:
    _, found, rest = read(pid, "smaps_rollup").partition(b"\nPss:")
    return 1024 * int(rest.split()[0]) if found else 0


def watch(objbench: subprocess.Popen[bytes], scratch: str) -> Run:
    """Knows the program's processes by their environment, and a run by their session."""
    mark = b"\0OBJBENCH_WITNESS=" + scratch.encode()
    runs: dict[int, Run] = {}
    ours: dict[int, Run] = {}
    others = {int(name) for name in os.listdir("/proc") if name.isdigit()}
    while objbench.poll() is None:
        present = {int(name) for name in os.listdir("/proc") if name.isdigit()} - others
        for pid in present - ours.keys():
            if mark in b"\0" + read(pid, "environ") and (stat := read(pid, "stat")):
                ours[pid] = runs.setdefault(int(stat.rpartition(b")")[2].split()[3]), Run())
        living = sorted(present & ours.keys())
        total = sum(map(pss_bytes, living))
        for pid in living:
            run = ours[pid]
            run.cpu_s[pid] = max(run.cpu_s.get(pid, 0), cpu_seconds(pid))
        if total > 0:
            ours[living[-1]].pss.append((time.monotonic(), total))
        time.sleep(0.001)
    return list(runs.values())[-1]


def measure(objbench: str, case: str, options: list[str], scratch: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [objbench, "live", "--out", f"{scratch}/out", *options, *arguments(case)],
        cwd=CASES,
        env=os.environ | {"TMPDIR": scratch, "PYTHONDONTWRITEBYTECODE": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )


def show_accuracy(objbench: str, case: str, scratch: str) -> None:
    run = watch(measure(objbench, case, ["--arms", "pymalloc", "--rounds", "1"], scratch), scratch)
    ours = json.loads(Path(scratch, "out/results.json").read_text())["rows"][0]["metrics"]
    area = sum((b[0] - a[0]) * (a[1] + b[1]) / 2 for a, b in pairwise(run.pss))
    for metric, truth, unit in [
        ("ns_per_op", 1e9 * sum(run.cpu_s.values()), 1e6),
        ("tree_peak_pss_bytes", max(total for _, total in run.pss), MIB),
        ("tree_mean_pss_bytes", area / (run.pss[-1][0] - run.pss[0][0]), MIB),
    ]:
        value = ours[metric][0]
        print(
            f"{case:16}{metric:20}{value / unit:9.1f}{truth / unit:9.1f}{value / truth - 1:+8.1%}"
        )
    sampling = ours["sampling_cpu_ns"][0] / ours["wall_ns_per_op"][0]
    print(f"{case:16}objbench sampled for {sampling:.1%} of the wall time")


def show_cures(objbench: str, case: str, scratch: str) -> None:
    measure(objbench, case, ["--rounds", os.environ.get("ROUNDS", "7")], scratch).wait()
    found = json.loads(Path(scratch, "out/live.json").read_text())
    print(f"{case}: {found['verdict']}")
    for advice in found["recommendations"]:
        ratios = next(arm["ratio"] for arm in found["arms"] if arm["name"] == advice["arm"])
        figures = ["cpu_ns", *(f"tree_{part}_pss_bytes" for part in ("peak", "mean", "end"))]
        changes = ", ".join(f"{name} {ratios[name]['value']:.2f}x" for name in figures)
        print(f"  {advice['goal']}: {advice['arm']} ({changes})")


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[2] not in ("accuracy", "cures"):
        sys.exit(__doc__)
    show = show_accuracy if sys.argv[2] == "accuracy" else show_cures
    for case in sys.argv[3:] or [*BATCH, "gunicorn"]:
        with tempfile.TemporaryDirectory() as scratch:
            show(str(Path(sys.argv[1]).resolve()), case, scratch)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
