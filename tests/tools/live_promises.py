"""Deploys each line that objbench live advises, by hand, and holds the gain against its promise.

usage: PYTHON live_promises.py OBJBENCH ROUNDS [CASE...]

A case is pylint, django, the name of a program in live_cases, or the path of any script. The cases
run on this interpreter, which needs pylint, django, gunicorn and pandas. The runs by hand have
nothing of objbench in them, and memory is polled from here, so leave a core idle. The status is 1
if a promise is off by more than 5 points.
"""

import contextlib
import ctypes
import json
import os
import resource
import shlex
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from live_against_proc import BATCH, CASES, cpu_seconds, pss_bytes, read

TOLERANCE = 0.05
PR_SET_CHILD_SUBREAPER = 36


def commands(case: str) -> tuple[list[str], list[str]]:
    """The program, and its load if it is a server."""
    if case == "pylint":
        options = ["--persistent=n", "--rcfile=/dev/null", "--exit-zero"]
        return [sys.executable, "-m", "pylint", *options, shlex.__file__], []
    if case != "django":
        return [sys.executable, os.path.abspath(case) if "/" in case else f"{case}.py"], []
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = ["-m", "gunicorn", "--preload", "-w", "3", "-b", f"127.0.0.1:{port}", "django_app"]
    return [sys.executable, *server], [sys.executable, "web_load.py", str(port)]


def family(pid: int) -> list[int]:
    children = read(pid, f"task/{pid}/children").split()
    return [pid, *(each for child in children for each in family(int(child)))]


def start(words: list[str], variables: dict[str, str]) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    environment = os.environ | {"PYTHONHASHSEED": "0"} | variables
    return subprocess.Popen(
        words, cwd=CASES, env=environment, stdin=quiet, stdout=quiet, stderr=quiet
    )


def time_unwatched(words: list[str], variables: dict[str, str]) -> dict[str, float]:
    """Polling would slow the program down, and miss the end of each of its processes."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    start(words, variables).wait()
    wall = time.monotonic() - began
    wait_for_orphans()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"speed": cpu, "wall time": wall}


def wait_for_orphans() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def run_by_hand(case: str, advice: dict[str, str]) -> dict[str, float]:
    """One run's figures, by the names of the goals. A line of Python goes in sitecustomize."""
    program, load = commands(case)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sitecustomize.py").write_text(advice.get("python", ""))
        line = f'exec env {advice.get("environment", "")} "$@"'
        words = ["sh", "-c", line, "sh", *program]
        # Even an empty one moves the heap, and with it how often glibc trims.
        variables = {"PYTHONPATH": folder} if "python" in advice else {}
        times = {} if load else time_unwatched(words, variables)
        began = time.monotonic()
        running = start(words, variables)
        watched = start(load, {}) if load else running
        cpu: dict[int, float] = {}
        pss = [(began, 0)]
        while not os.waitid(os.P_PID, watched.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            pids = family(running.pid)
            cpu |= {pid: max(cpu.get(pid, 0), cpu_seconds(pid)) for pid in pids}
            pss.append((time.monotonic(), sum(map(pss_bytes, pids))))
            time.sleep(max(0.002, 4 * (time.monotonic() - pss[-1][0])))
        wall = time.monotonic() - began
        cpu[running.pid] = cpu_seconds(running.pid)
        if load:
            running.send_signal(signal.SIGTERM)
        if watched.wait() != 0 or running.wait() != 0:
            sys.exit(f"{case} failed under {advice}")
        wait_for_orphans()
    figures = {
        "speed": sum(cpu.values()),
        "wall time": wall,
        "memory": max(total for _, total in pss),
        "held memory": sum((b[0] - a[0]) * (a[1] + b[1]) / 2 for a, b in pairwise(pss)) / wall,
    }
    # From outside, a program's end cannot be told from its shutdown.
    return figures | ({"end memory": pss[-1][1]} if load else times)


def check(objbench: str, rounds: int, case: str) -> bool:
    program, load = commands(case)
    with tempfile.TemporaryDirectory() as out:
        options = ["--load", shlex.join(load)] if load else []
        if start([objbench, "live", "--out", out, *options, "--", *program], {}).wait() != 0:
            sys.exit(f"objbench live failed on {case}")
        found = json.loads(Path(out, "live.json").read_text())
    runs = 1 + sum(arm.get("rounds", 0) for arm in found["arms"])
    runs += sum(arm.get("rounds", 0) > 1 for arm in found["arms"])
    print(f"{case}: {found['verdict']}, after {runs} runs")
    lines: dict[str, dict[str, str]] = {"": {}}
    lines |= {advice["arm"]: advice for advice in found["recommendations"]}
    by_hand: dict[str, list[dict[str, float]]] = {arm: [] for arm in lines}
    for turn in range(rounds if len(lines) > 1 else 0):
        for arm in sorted(lines, reverse=turn % 2 == 1):
            by_hand[arm].append(run_by_hand(case, lines[arm]))
    kept = True
    for advice in found["recommendations"]:
        arm, goal, promised = advice["arm"], advice["goal"], advice["ratio"]["value"]
        pairs = zip(by_hand[arm], by_hand[""], strict=True)
        if ratios := [ours[goal] / usual[goal] for ours, usual in pairs if goal in usual]:
            got = statistics.median(ratios)
            kept &= abs(got - promised) <= TOLERANCE
            print(f"  {arm:48}{goal:12} promised {promised:.2f}x, got {got:.2f}x", flush=True)
    return kept


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    objbench, rounds = str(Path(sys.argv[1]).resolve()), int(sys.argv[2])
    kept = [check(objbench, rounds, case) for case in sys.argv[3:] or ["pylint", "django", *BATCH]]
    sys.exit(0 if all(kept) else 1)


if __name__ == "__main__":
    main()
