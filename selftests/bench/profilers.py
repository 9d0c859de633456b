# SPDX-License-Identifier: GPL-2.0-only
"""How to attach each profiler to a process, and how to read the outermost frame of each of its samples.

The peers get the settings that cost them least and cut fewest stacks. bpftrace and SystemTap count user stacks in a
map, and take no kernel stack. perf only records. kstrobe takes both stacks, and names them.
"""

import abc
import contextlib
import os
import pathlib
import platform
import re
import shutil
import signal
import subprocess
import sys

import lab
from wholeness import Frame, Mappings, outermost_frames

FAST_RATE = 24999
# The profilers that read or copy the stack at length would leave the job no time at that rate.
SLOW_RATE = 2999
SYSTEMTAP_RATE = 999
DEPTH = 127
MOST_STACKS = 40_000
UNTIL_INPUT_ENDS = ["--", "sh", "-c", "echo ready; read -r _ || true"]
# A guest has the programs of Debian unstable here.
UNSTABLE = "/opt/sid/wrappers"

SYSTEMTAP_SCRIPT = f"""global stacks[{MOST_STACKS // 10}]
    probe begin {{ println("ready") }}
    probe perf.sw.cpu_clock.hz({SYSTEMTAP_RATE}) {{ if (pid() == target()) stacks[ubacktrace()]++ }}
    probe end {{ foreach (stack in stacks) printf("@[%s]: %d\\n", stack, stacks[stack]) }}"""


def answer_of(*command: str) -> str:
    """A peer that is broken fails later, in its own row."""
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace").stdout


def version_of(*command: str) -> str:
    match = re.search(r"\d+(\.\d+)+", answer_of(*command))
    return match[0] if match else "unknown"


class Profiler(abc.ABC):
    """Its command prints @ready once it samples."""
    name: str
    version: str
    ready = "ready"
    rate = FAST_RATE
    is_in_page_cache = False

    @abc.abstractmethod
    def command(self, pid: int, rate: int) -> list[str]:
        pass

    def stop(self, process: subprocess.Popen[bytes]) -> int:
        """Returns the busy time that still counts: a recorder has yet to write what is in its buffers."""
        before = lab.busy_time()
        process.communicate()
        return lab.busy_time() - before

    @abc.abstractmethod
    def samples(self, output: str) -> int:
        """Fails if any were lost."""

    @abc.abstractmethod
    def outermost(self, output: str, mappings: Mappings) -> list[Frame]:
        pass


class Kstrobe(Profiler):
    name = "kstrobe"

    def __init__(self) -> None:
        self.version = version_of("kstrobe", "--version")

    def command(self, pid: int, rate: int) -> list[str]:
        return ["kstrobe", "record", "-e", "cpu-clock", "-F", str(rate), "--cpu-share", "90", "--no-scripts",
                "-o", "kstrobe.data", "-p", str(pid), *UNTIL_INPUT_ENDS]

    def samples(self, output: str) -> int:
        if lab.number(r"(\d+) lost", output):
            sys.exit(f"kstrobe lost samples: {output}")
        return lab.number(r"(\d+) samples", output)

    def outermost(self, output: str, mappings: Mappings) -> list[Frame]:
        return outermost_frames(lab.run("kstrobe", "script", "kstrobe.data").output)


class Perf(Profiler):
    def __init__(self, name: str, method: str, rate: int) -> None:
        self.name, self.method, self.rate = name, method, rate
        self.version = version_of("perf", "--version")

    def command(self, pid: int, rate: int) -> list[str]:
        return ["perf", "record", "-e", "cpu-clock", "-F", str(rate), "--call-graph", self.method, "-m", "4M", "-N", "-B",
                "--no-bpf-event", "-o", "perf.data", "-p", str(pid), *UNTIL_INPUT_ENDS]

    def samples(self, output: str) -> int:
        stats = lab.run("perf", "report", "--stats", "-i", "perf.data").output
        if "LOST events" in stats:
            sys.exit(f"{self.name} lost samples")
        return lab.number(r"SAMPLE events: +(\d+)", stats)

    def outermost(self, output: str, mappings: Mappings) -> list[Frame]:
        return outermost_frames(lab.run("perf", "script", "-i", "perf.data", "--no-inline", "--max-stack", "512",
                                        "-F", "comm,ip,dso").output)


class Tracer(Profiler):
    """At its end, it prints each stack from the innermost frame, as "@[STACK]: COUNT". @address finds the frames.

    That printing is its report, so stop() counts no time.
    """
    address: re.Pattern[str]

    def samples(self, output: str) -> int:
        complaint = re.search(r"^(WARNING|ERROR).*(skipped probes: [1-9]|Map full|overflow).*", output, re.M)
        if complaint:
            sys.exit(f"{self.name} lost samples: {complaint[0]}")
        return sum(map(int, re.findall(r"\]: (\d+)$", output, re.M)))

    def outermost(self, output: str, mappings: Mappings) -> list[Frame]:
        result = []
        for entry in output.split("\n@[")[1:]:
            stack, _, rest = entry.partition("]: ")
            addresses = self.address.findall(stack) or ["0"]
            result += [mappings.frame_at(int(addresses[-1], 16))] * int(rest.split()[0])
        return result


class Bpftrace(Tracer):
    # It prints this if the environment has it. A BEGIN probe would run before the timer is attached.
    ready = "__BPFTRACE_NOTIFY_PROBES_ATTACHED"
    address = re.compile(r"^\t?([0-9a-f]+)\b", re.M)

    def __init__(self, program: str, function: str) -> None:
        self.program, self.function = program, function
        self.version = version_of(program, "--version")
        self.release = tuple(map(int, re.findall(r"\d+", self.version)[:2]))
        self.name = f"bpftrace {'.'.join(self.version.split('.')[:2])} {function}"
        self.rate = SLOW_RATE if function == "dw_ustack" else FAST_RATE

    def command(self, pid: int, rate: int) -> list[str]:
        settings = [self.ready, "BPFTRACE_CACHE_USER_SYMBOLS"] if self.release < (0, 18) else [self.ready]
        most = "BPFTRACE_MAP_KEYS_MAX" if self.release < (0, 20) else "BPFTRACE_MAX_MAP_KEYS"
        stack = f"{self.function}({'perf' if self.release < (0, 18) else 'raw'}, {DEPTH})"
        tables = ["--dwarf-pid", str(pid)] if self.function == "dw_ustack" else []
        return ["env", *(f"{name}=1" for name in settings), f"{most}={MOST_STACKS}", self.program, *tables,
                "-e", f"profile:hz:{rate} /pid == {pid}/ {{ @[{stack}] = count(); }}"]

    def stop(self, process: subprocess.Popen[bytes]) -> int:
        """bpftrace 0.17 misses a signal that comes between two of its waits. A second SIGINT would end its printing."""
        while process.poll() is None:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(2)
        return 0


class Systemtap(Tracer):
    name = "SystemTap"
    rate = SYSTEMTAP_RATE
    address = re.compile(r"0x[0-9a-f]+")

    def __init__(self, module: str) -> None:
        self.module = module
        self.staprun = ["staprun"]
        if os.path.exists(UNSTABLE):
            self.staprun = ["env", f"SYSTEMTAP_STAPIO={UNSTABLE}/stapio", f"SYSTEMTAP_STAPRUN={UNSTABLE}/staprun",
                            f"{UNSTABLE}/staprun"]
        # "staprun -V" prints only to a terminal. The module has the versions of stap and of elfutils.
        match = re.search(rb"\0(\d+\.\d+)/0\.\d+", pathlib.Path(module).read_bytes())
        self.version = match[1].decode() if match else "unknown"

    def command(self, pid: int, rate: int) -> list[str]:
        return [*self.staprun, "-x", str(pid), self.module]

    def stop(self, process: subprocess.Popen[bytes]) -> int:
        process.send_signal(signal.SIGINT)
        process.communicate()
        return 0


def systemtap_arguments(files: set[str]) -> list[str]:
    """For stap, to build a module that has the unwind data of @files. An address takes 15 characters."""
    return [f"-DMAXBACKTRACE={DEPTH}", f"-DMAXSTRINGLEN={15 * (DEPTH + 1)}", "-DMAX_CFI=65536", "-g",
            "--suppress-time-limits", *(f"-d{file}" for file in sorted(files)), "-e", " ".join(SYSTEMTAP_SCRIPT.split())]


def find(systemtap_module: str) -> tuple[list[Profiler], list[str]]:
    """Returns the profilers that this machine can run, kstrobe first, and why each of the others is left out."""
    found: list[Profiler] = [Kstrobe()]
    missing = []
    if shutil.which("perf"):
        found += [Perf("perf -g", "fp", FAST_RATE), Perf("perf --call-graph dwarf", "dwarf", SLOW_RATE)]
    else:
        missing.append("perf is not installed.")
    tracers = [Bpftrace(program, "ustack") for program in ("bpftrace", f"{UNSTABLE}/bpftrace") if shutil.which(program)]
    found += tracers
    if not tracers:
        missing.append("bpftrace is not installed.")
    elif platform.machine() != "x86_64":
        missing.append("bpftrace has dw_ustack only on x86_64.")
    elif re.search(r"dwunwind.*: yes", answer_of(tracers[-1].program, "--info")):
        found.append(Bpftrace(tracers[-1].program, "dw_ustack"))
    else:
        missing.append(f"bpftrace {tracers[-1].version} has no dw_ustack.")
    if systemtap_module:
        found.append(Systemtap(systemtap_module))
    else:
        missing.append("SystemTap is not installed, or could not build its module.")
    return found, missing
