"""One run of one contestant, and the audit of its money."""
import math
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from contestants import (FEW_ACCOUNTS, HEALTHZ, MANY_ACCOUNTS, SPREAD,
                         Contestant, Workload)
from harness import Failure, Process, Redis, Totals, http, service, wrk
from results import Run
from settings import Conditions

# Many accounts, so many calls; few connections, so the compiler gets a core.
WARM_UP = replace(SPREAD, connections=4)
WARM_UP_STEP_SECONDS = 5
# A warm JVM has little left to compile for another workload.
REWARM_SECONDS, REWARM_STEP_SECONDS = 9, 3
RESTING_COMPILER = 0.1


def say(progress: str) -> None:
    print(progress, file=sys.stderr)


def audit(name: str, totals: Totals, approved: int, in_flight: int) -> None:
    if totals.unbalanced > 0:
        raise Failure(
            f"{name} failed the audit with lost updates: the balances fell by "
            f"{totals.debited}, the totals say {totals.paid} paid, and the "
            f"ledgers hold {totals.entries} payments")
    if not approved <= totals.entries <= approved + in_flight:
        raise Failure(
            f"{name} failed the audit: {approved} approvals and at most "
            f"{in_flight} claims in flight, but {totals.entries} payments")


class Bench:
    def __init__(self, redis: Redis, until_the_end: ExitStack, seconds: int,
                 warm_up_seconds: int) -> None:
        self.redis = redis
        self.until_the_end = until_the_end
        self.seconds = seconds
        self.warm_up_seconds = warm_up_seconds
        self.warm: dict[Contestant, list[Process]] = {}
        self.compiling: dict[Workload, float] = {}
        self.conditions = Conditions()
        self.walk_seconds: dict[Contestant, int] = {}

    def run(self, contestant: Contestant, workload: Workload) -> Run:
        if contestant.warms_up:
            nodes = self.warm_nodes(contestant, workload)
            return self.measure(contestant, workload, nodes, self.seconds)
        command = contestant.words(self.redis.url, workload)
        with ExitStack() as stack:
            nodes = [stack.enter_context(service(command))
                     for _ in range(workload.processes)]
            run = self.measure(contestant, workload, nodes, self.seconds)
        return run

    def warm_nodes(self, contestant: Contestant,
                   workload: Workload) -> list[Process]:
        nodes = self.warm.setdefault(contestant, [])
        while len(nodes) < workload.processes:
            nodes.append(self.until_the_end.enter_context(
                service(contestant.words(self.redis.url, workload))))
            self.warm_up(contestant, WARM_UP, nodes[-1:],
                         self.warm_up_seconds, WARM_UP_STEP_SECONDS)
        nodes = nodes[:workload.processes]
        if workload not in self.compiling:
            for node in nodes:
                http("PUT", node, contestant.tuning[workload])
            self.compiling[workload] = self.warm_up(
                contestant, workload, nodes,
                min(REWARM_SECONDS, self.warm_up_seconds), REWARM_STEP_SECONDS)
        return nodes

    def warm_up(self, contestant: Contestant, workload: Workload,
                nodes: Sequence[Process], limit: int, step: int) -> float:
        """Loads a JVM until it hardly compiles, or time is up. Returns the
        share of its CPU that it last spent on compiling."""
        seconds = min(step, limit)
        for _ in range(limit // seconds):
            before = sum(node.compiler_seconds() for node in nodes)
            run = self.measure(contestant, workload, nodes, seconds)
            spent = sum(node.compiler_seconds() for node in nodes) - before
            share = spent * 1e6 / (run.service_us * run.per_second * seconds)
            say(f"warming up {contestant.name}: {run.per_second:,.0f} a "
                f"second, {share:.0%} of its CPU in the compiler")
            if share < RESTING_COMPILER:
                break
        return share

    def measure(self, contestant: Contestant, workload: Workload,
                nodes: Sequence[Process], seconds: int) -> Run:
        self.redis.start_afresh(workload.accounts)
        proxies = [self.conditions.proxy] if self.conditions.proxy else []
        before = {process: process.cpu_seconds()
                  for process in (self.redis, *nodes, *proxies)}
        load = wrk(nodes, contestant.path, workload, seconds)
        spent = {process: process.cpu_seconds() - earlier
                 for process, earlier in before.items()}
        if load.approved == 0:
            raise Failure(f"{contestant.name} approved nothing, "
                          f"with {load.errors} errors")

        def micros_each(processes: Sequence[Process]) -> float:
            return sum(spent[each] for each in processes) * 1e6 / load.approved

        self.redis.await_quiet()
        totals = self.redis.totals(workload.accounts)
        if contestant != HEALTHZ:
            audit(contestant.name, totals, load.approved, workload.connections)
        shares = sorted(paid / totals.entries
                        for paid in totals.by_node.values())
        return Run(
            per_second=load.approved / load.seconds,
            p50_ms=load.p50_ms, p99_ms=load.p99_ms,
            service_us=micros_each(nodes), redis_us=micros_each([self.redis]),
            proxy_us=micros_each(proxies),
            peak_mib=max(node.peak_mib() for node in nodes),
            errors=load.errors, accounts_paid=totals.used,
            shares=[0.0] * (len(nodes) - len(shares)) + shares)

    def growth(self, contestant: Contestant) -> tuple[Run, Run]:
        """Two fresh processes, under loads that differ only in accounts."""
        while True:
            seconds = self.walk_seconds.get(contestant, 1)
            many = self.walk(contestant, MANY_ACCOUNTS, seconds)
            if many.accounts_paid == MANY_ACCOUNTS.accounts:
                return self.walk(contestant, FEW_ACCOUNTS, seconds), many
            self.walk_seconds[contestant] = math.ceil(
                1.15 * seconds * MANY_ACCOUNTS.accounts / many.accounts_paid)

    def walk(self, contestant: Contestant, workload: Workload,
             seconds: int) -> Run:
        with service(contestant.words(self.redis.url, workload)) as node:
            run = self.measure(contestant, workload, [node], seconds)
        if run.errors > 0:
            raise Failure(f"{contestant.name} gave {run.errors} errors "
                          f"on {workload.title}")
        return run
