"""A private PostgreSQL for the benchmark. It does not wait for its disk."""
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from glob import glob

from harness import free_port, output_of, started

NOBODY = 65534


def program(name: str) -> str:
    """Debian keeps them off the PATH, in a folder for each version."""
    debians = sorted(glob(f"/usr/lib/postgresql/[1-9][0-9]/bin/{name}"))
    return debians[-1] if debians else shutil.which(name) or name


def unprivileged(folder: str, name: str, *arguments: str) -> list[str]:
    """PostgreSQL refuses to run as root, and `nobody` may not pass through
    the folders above its own. So it reaches that through a descriptor."""
    drop_root = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}",
                 "--clear-groups"] if os.geteuid() == 0 else []
    return ["sh", "-c", 'cd / && exec "$@" 9<"$0"', folder, *drop_root,
            program(name), "-D", "/proc/self/fd/9/data", *arguments]


@dataclass(frozen=True)
class Postgres:
    url: str

    def ask(self, sql: str) -> str:
        return output_of(program("psql"), "--no-psqlrc", "--quiet",
                         "--no-align", "--tuples-only", f"--command={sql}",
                         self.url).strip()


@contextmanager
def private_postgres() -> Iterator[Postgres]:
    for name in [name for name in os.environ if name.startswith("PG")]:
        del os.environ[name]  # They could lead to another server.
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
        output_of(*unprivileged(folder, "initdb", "--username=postgres",
                                "--auth=trust", "--encoding=UTF8",
                                "--locale=C", "--no-sync"))
        server = unprivileged(
            folder, "postgres", "--listen_addresses=127.0.0.1",
            f"--port={port}", "--unix_socket_directories=", "--fsync=off")
        with started(server, "ready to accept connections") as (pid, _):
            try:
                yield Postgres(
                    f"postgresql://postgres@127.0.0.1:{port}/postgres")
            finally:  # SIGKILL would leave its shared memory behind.
                os.kill(pid, signal.SIGQUIT)
                os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
