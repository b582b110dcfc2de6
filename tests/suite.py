"""Suites of Java programs, which tests/semantics and bench share.

A suite is a folder with a suite.toml: an optional `prepare` script, then `[[case]]` tables with `name`, `about`, `run`
and optionally `prepare`, `packages`, `status` and `timeout`. Scripts are bash. `prepare` runs once, with the system's
JDK, in the folder $WORK; the suite's own leaves its folder as $SUITE. `run` starts in an empty folder, with $JAVA (the
launcher and its options), $JAVA_FLAGS, $JAVA_HOME and $HERE (the suite's folder). An output line `#metric NAME VALUE`
is a figure and not part of the output.
"""

import contextlib
import ctypes
import fcntl
import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("DEWAR_BUILD", ROOT / "build")).resolve()
SYSTEM_JDK = (BUILD / "jdk/lib/modules").resolve().parent.parent
PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Vm:
    home: Path
    flags: str = ""

    def environment(self):
        inherited = {name: value for name, value in os.environ.items()
                     if name not in ("CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")}
        return inherited | {"JAVA": f"{self.home}/bin/java {self.flags}", "JAVA_HOME": str(self.home),
                            "JAVA_FLAGS": self.flags, "PATH": f"{self.home}/bin:{os.environ['PATH']}",
                            "LC_ALL": "C.UTF-8", "TZ": "UTC"}


def dewar(flags=""):
    return Vm(BUILD / "jdk", flags)


def hotspot(flags=""):
    return Vm(SYSTEM_JDK, flags)


def require_dewar():
    """A broken home makes the launcher fall back on HotSpot without a word."""
    shown = subprocess.run([dewar().home / "bin/java", "-Xinternalversion"], capture_output=True, text=True)
    if not shown.stdout.startswith("Dewar"):
        raise SystemExit(f"{dewar().home} does not run Dewar: {shown.stdout}{shown.stderr}")


@dataclass
class Outcome:
    status: int
    output: str
    errors: str
    figures: dict[str, float]  # wall_s, cpu_s, rss_mb, background_cpu_s and the case's own


def settle(patience_s):
    """Waits for the processes that a run orphaned, ends those that outlast the patience, and gives their CPU time."""
    deadline, cpu_s = time.monotonic() + patience_s, 0.0
    with contextlib.suppress(ChildProcessError):
        while True:
            pid, _, usage = os.wait4(-1, os.WNOHANG)
            if pid:
                cpu_s += usage.ru_utime + usage.ru_stime
                continue
            if time.monotonic() >= deadline:
                for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
                    os.kill(int(child), signal.SIGKILL)
            time.sleep(0.005)
    return cpu_s


class Suite:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.settings = tomllib.loads((self.folder / "suite.toml").read_text())
        self.cases = {case["name"]: case for case in self.settings["case"]}
        sources = sorted(path for path in self.folder.rglob("*") if path.is_file() and "expected" not in path.parts)
        self.digest = hashlib.sha256(b"".join(path.read_bytes() for path in [*sources, SYSTEM_JDK / "release"]))

    def prepared(self, name, script, variables):
        work = BUILD / "suites" / self.folder.name / name
        work.parent.mkdir(parents=True, exist_ok=True)
        with open(f"{work}.state", "a+") as state:
            fcntl.flock(state, fcntl.LOCK_EX)
            state.seek(0)
            if state.read() != self.digest.hexdigest():
                shutil.rmtree(work, ignore_errors=True)
                work.mkdir()
                subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=work, check=True,
                               env=hotspot().environment() | variables | {"WORK": str(work)})
                state.truncate(0)
                state.write(self.digest.hexdigest())
        return str(work)

    def variables(self, case):
        variables = {"HERE": str(self.folder)}
        variables["SUITE"] = self.prepared("suite", self.settings.get("prepare", ""), variables)
        return variables | {"WORK": self.prepared(case["name"], case.get("prepare", ""), variables)}

    def run(self, case, vm, cache, settle_s=0):
        environment = vm.environment() | self.variables(case) | {"XDG_CACHE_HOME": cache}
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
        with tempfile.TemporaryDirectory() as scratch:
            work, output, errors, peak = (Path(scratch, name) for name in ("work", "output", "errors", "peak"))
            work.mkdir()
            # time(1) measures the memory, because a child of ours would start with this interpreter's peak.
            command = ["timeout", "-s", "KILL", str(5 * case.get("timeout", 120)), "time", "-qf", "%M", "-o", peak,
                       "bash", "-o", "pipefail", "-c", case["run"]]
            with output.open("w") as stdout, errors.open("w") as stderr:
                start = time.perf_counter()
                child = subprocess.Popen(command, cwd=work, env=environment, stdin=subprocess.DEVNULL, stdout=stdout,
                                         stderr=stderr)
                _, status, usage = os.wait4(child.pid, 0)
                figures = {"wall_s": time.perf_counter() - start, "cpu_s": usage.ru_utime + usage.ru_stime}
            child.returncode = os.waitstatus_to_exitcode(status)
            figures |= {"rss_mb": int(peak.read_text() or 0) / 1024, "background_cpu_s": settle(settle_s)}
            lines = output.read_text(errors="replace").splitlines(keepends=True)
            figures |= {line.split()[1]: float(line.split()[2]) for line in lines if line.startswith("#metric ")}
            text = "".join(line for line in lines if not line.startswith("#metric "))
            return Outcome(child.returncode, text, errors.read_text(errors="replace"), figures)
