"""The processes of a benchmark: its Redis, the services, and wrk."""
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from contestants import BUILD, Workload

HERE = Path(__file__).parent
TIMEOUT_SECONDS = 120
BUDGET = 10**12


class Failure(Exception):
    """The benchmark cannot go on, or its figures would be false."""


def cpu_seconds(stat: str) -> float:
    user, system = stat.rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Process:
    pid: int
    port: int

    def cpu_seconds(self) -> float:
        return cpu_seconds(Path(f"/proc/{self.pid}/stat").read_text())

    def compiler_seconds(self) -> float:
        """What a JVM has spent on compiling."""
        seconds = 0.0
        for thread in Path(f"/proc/{self.pid}/task").iterdir():
            with suppress(OSError):  # The thread has just ended.
                if "CompilerThre" in (stat := (thread / "stat").read_text()):
                    seconds += cpu_seconds(stat)
        return seconds

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


@contextmanager
def started(command: Sequence[str], ready: str) -> Iterator[tuple[int, str]]:
    """Yields its id, and the first match of `ready` in its output."""
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith("REIMBURSED_")}
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.NamedTemporaryFile("a") as log,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            # A killed Tomcat leaves its temporary folders behind.
            env=environment | {
                "JAVA_TOOL_OPTIONS": f"'-Djava.io.tmpdir={folder}'"},
        ) as process,
    ):
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            output = Path(log.name)
            while not (found := re.findall(ready, output.read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise Failure(f"{command[0]} did not start:\n"
                                  + output.read_text())
                time.sleep(0.01)
            yield process.pid, found[0]
        finally:
            process.kill()


@contextmanager
def service(command: Sequence[str]) -> Iterator[Process]:
    with started(command, r"listening on http://[\d.]+:(\d+)") as (pid, port):
        yield Process(pid, int(port))


def output_of(*command: str, **environment: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True,
                          env={**os.environ, **environment})
    if done.returncode != 0:
        raise Failure(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def http(method: str, node: Process, path: str) -> str:
    return output_of("curl", "--disable", "--silent", "--show-error", "--fail",
                     "--noproxy", "*", "--request", method,
                     f"http://127.0.0.1:{node.port}{path}")


@dataclass(frozen=True)
class Totals:
    entries: int
    paid: int
    debited: int
    used: int
    unbalanced: int
    by_node: dict[str, int]


@dataclass(frozen=True)
class Redis(Process):
    folder: Path
    unix_socket: Path  # For the harness, and for the proxy.

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}"

    def ask(self, *words: str) -> str:
        return output_of("redis-cli", "-e", "-s", str(self.unix_socket),
                         *words)

    def configure(self, name: str, value: str) -> None:
        self.ask("CONFIG", "SET", name, value)

    def info(self, field: str) -> str:
        return self.ask("INFO").partition(f"\n{field}:")[2].split()[0]

    def start_afresh(self, accounts: int) -> None:
        self.ask("FLUSHALL", "SYNC")
        self.ask("--eval", str(HERE / "grant.lua"), ",",
                 str(accounts), str(BUDGET))

    def await_quiet(self) -> None:
        """Claims that wrk left in flight may still be paid."""
        before = None
        while before != (now := self.info("rdb_changes_since_last_save")):
            before = now
            time.sleep(0.1)

    def totals(self, accounts: int) -> Totals:
        return Totals(**json.loads(
            self.ask("--eval", str(HERE / "totals.lua"), ",", str(accounts))))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def private_redis() -> Iterator[Redis]:
    port = free_port()
    # The data needs a disk, which /tmp may not be; a socket, a short path.
    with (tempfile.TemporaryDirectory(dir=Path(BUILD).resolve()) as folder,
          tempfile.TemporaryDirectory() as short):
        unix_socket = Path(short, "redis")
        # It says that it is ready only if the port is still free.
        with started(
                ["redis-server", "--bind", "127.0.0.1", "--port", str(port),
                 "--unixsocket", str(unix_socket), "--save", "",
                 "--dir", folder],
                "(?i)ready to accept connections") as (pid, _):
            yield Redis(pid, port, Path(folder), unix_socket)


@dataclass(frozen=True)
class Load:
    seconds: float
    approved: int
    errors: int
    p50_ms: float
    p99_ms: float


def wrk(nodes: Sequence[Process], path: str, workload: Workload,
        seconds: int) -> Load:
    """Each node gets a thread and an equal part of the connections."""
    output = output_of(
        "wrk", f"--threads={len(nodes)}", "--timeout=30",
        f"--connections={workload.connections}", f"--duration={seconds}",
        f"--script={HERE / 'load.lua'}",
        f"http://127.0.0.1:{nodes[0].port}{path}",
        PORTS=" ".join(str(node.port) for node in nodes),
        ACCOUNTS=str(workload.accounts), IN_ORDER=str(workload.in_order))
    micros, approved, errors, p50, p99 = map(int, output.split()[-5:])
    return Load(micros / 1e6, approved, errors, p50 / 1e3, p99 / 1e3)
