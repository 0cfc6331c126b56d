"""Who is measured, under which load, and with which settings."""
import os
from dataclasses import dataclass

REIMBURSED = os.path.join(os.environ.get("BUILD", "build"), "reimbursed")
GO_PEER = "tests/peers/go/target/peer"


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    accounts: int
    processes: int = 1
    connections: int = 64
    in_order: bool = False  # Otherwise each claim draws its account.


SPREAD = Workload("spread", "1,000 accounts, one process", 1000)
HOT = Workload("hot", "One hot account, two processes", 1, processes=2)
MANY_CLIENTS = Workload("crowd", "1,000 accounts, 640 connections", 1000,
                        connections=640)
FEW_ACCOUNTS, MANY_ACCOUNTS = 10_000, 100_000


@dataclass(frozen=True)
class Contestant:
    name: str
    title: str
    command: str
    path: str = "/reimbursement"
    when_hot: str = ""  # More flags.
    setup_group: str = ""  # What scripts/setup must build for a peer.
    warms_up: bool = False  # If so, its processes serve every run.

    def words(self, redis_url: str, workload: Workload) -> list[str]:
        flags = self.when_hot if workload == HOT else ""
        return [*self.command.split(" "), *flags.split(),
                f"--redis={redis_url}"]


def variant(name: str) -> Contestant:
    return Contestant(name, f"`{name}`", f"{OURS} --variant={name}")


OURS = f"{REIMBURSED} --listen=127.0.0.1:0 --log=errors"
HEALTHZ = Contestant("healthz", "`/healthz`", OURS, path="/healthz")

# tests/bench/README.md says how these settings were chosen.
PEERS = [
    Contestant(
        "redisson", "Spring Boot, Redisson",
        "java -XX:+UseSerialGC -Xmx128m -Xmn64m -XX:-UsePerfData"
        " -XX:-UseDynamicNumberOfCompilerThreads"
        " -jar tests/peers/java/target/peers.jar"
        " --server.tomcat.threads.max=16",
        path="/reimbursement6", setup_group="peers", warms_up=True),
    Contestant(
        "redsync", "Go, redsync", f"{GO_PEER} --lock=redsync",
        when_hot="--retry-delay=500ms --auto-pipeline=false --threads=1",
        setup_group="go"),
    Contestant(
        "rueidislock", "Go, rueidislock", f"{GO_PEER} --lock=rueidislock",
        setup_group="go"),
]
FENCED = ["fenced", "batched"]
USUAL = [*(peer.name for peer in PEERS), "watchdog", *FENCED, "atomic",
         HEALTHZ.name]


def named(name: str) -> Contestant:
    others = {each.name: each for each in (*PEERS, HEALTHZ)}
    return others.get(name) or variant(name)


def takes_part(contestant: Contestant, workload: Workload) -> bool:
    if workload == MANY_CLIENTS:
        return contestant.name in FENCED
    return contestant != HEALTHZ or workload == SPREAD
