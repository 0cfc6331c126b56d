"""The figures and the targets, as Markdown."""
import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from contestants import (FENCED, FEW_ACCOUNTS, HEALTHZ, HOT, MANY_ACCOUNTS,
                         MANY_CLIENTS, PEERS, SPREAD, Workload, named)
from measure import Growth, Run

COLUMNS = {
    "per_second": "Approvals a second",
    "p50_ms": "p50, ms",
    "p99_ms": "p99, ms",
    "service_us": "Service CPU, µs each",
    "redis_us": "Redis CPU, µs each",
    "peak_mib": "Peak MiB a process",
}


@dataclass
class Results:
    runs: dict[Workload, dict[str, list[Run]]] = field(default_factory=dict)
    growth: dict[str, Growth] = field(default_factory=dict)

    def median(self, workload: Workload, name: str,
               figure: str = "per_second") -> float:
        runs = self.runs[workload][name]
        return median(float(getattr(run, figure)) for run in runs)

    def ratio(self, workload: Workload, name: str, other: str,
              figure: str = "per_second") -> float:
        return (self.median(workload, name, figure)
                / self.median(workload, other, figure))

    def fastest(self, workload: Workload, names: Iterable[str]) -> str:
        return max(names, key=lambda name: self.median(workload, name))


def table(title: str, head: Sequence[str],
          rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (head, *rows)]
    lines.insert(1, "|---" * len(head) + "|")
    return "\n".join([f"### {title}", "", *lines])


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def with_spread(values: Sequence[float]) -> str:
    middle = number(median(values))
    least, most = number(min(values)), number(max(values))
    return middle if least == most else f"{middle} ({least}–{most})"


def least_even(runs: Iterable[Run]) -> list[float]:
    return min(run.shares for run in runs)


def workload_table(workload: Workload, results: dict[str, list[Run]]) -> str:
    head = ["Contestant", *COLUMNS.values(), "Errors"]
    if workload == HOT:
        head.append("Shares, least even round")
    rows = []
    for name, runs in results.items():
        row = [named(name).title,
               *(with_spread([getattr(run, figure) for run in runs])
                 for figure in COLUMNS),
               str(sum(run.errors for run in runs))]
        if workload == HOT:
            row.append(" : ".join(f"{part:.0%}" for part in least_even(runs)))
        rows.append(row)
    return table(workload.title, head, rows)


def growth_table(results: dict[str, Growth]) -> str:
    return table(
        "Memory and accounts",
        ["Contestant", f"Peak MiB after {FEW_ACCOUNTS:,}",
         f"After {MANY_ACCOUNTS:,}"],
        ([named(name).title, f"{each.few_mib:.2f}", f"{each.many_mib:.2f}"]
         for name, each in results.items()))


# Each target yields its parts: what was measured, and whether that is enough.
Parts = Iterator[tuple[str, bool]]


def watchdog_spread(results: Results) -> Parts:
    speed = results.ratio(SPREAD, "watchdog", "redisson")
    yield f"{speed:.2f}x", speed >= 2
    memory = results.ratio(SPREAD, "redisson", "watchdog", "peak_mib")
    yield f"1/{memory:.1f} of the memory", memory >= 15


def watchdog_hot(results: Results) -> Parts:
    speed = results.ratio(HOT, "watchdog", "redisson")
    yield f"{speed:.2f}x", speed >= 1
    tail = results.ratio(HOT, "redisson", "watchdog", "p99_ms")
    yield f"1/{tail:.1f} of the p99", tail >= 3
    share = least_even(results.runs[HOT]["watchdog"])[0]
    yield f"smaller share {share:.0%}", share >= 0.35


def against_peers(results: Results, workload: Workload, name: str,
                  least: float) -> Parts:
    peer = results.fastest(workload, (peer.name for peer in PEERS))
    speed = results.ratio(workload, name, peer)
    yield f"{speed:.2f}x, `{name}` against {peer}", speed >= least


def fenced_spread(results: Results) -> Parts:
    return against_peers(results, SPREAD, results.fastest(SPREAD, FENCED),
                         1.25)


def batched_hot(results: Results) -> Parts:
    return against_peers(results, HOT, "batched", 8)


def atomic_spread(results: Results) -> Parts:
    speed = results.ratio(SPREAD, "atomic", HEALTHZ.name)
    yield f"{speed:.2f}x", speed >= 0.5


def many_clients(results: Results) -> Parts:
    for name, runs in results.runs[MANY_CLIENTS].items():
        speed = (results.median(MANY_CLIENTS, name)
                 / results.median(SPREAD, name))
        errors = sum(run.errors for run in runs)
        yield (f"`{name}` {speed:.2f}x, {errors} errors",
               speed >= 0.7 and errors == 0)


def growth(results: Results) -> Parts:
    for name, each in results.growth.items():
        change = each.many_mib / each.few_mib - 1
        yield f"`{name}` {change:+.1%}", change <= 0.1


TARGETS = [
    ("`watchdog` against Redisson, 1,000 accounts",
     "2x, 1/15 of the memory", watchdog_spread),
    ("The same, hot account",
     "1x, 1/3 of the p99, no share under 35%", watchdog_hot),
    ("Fastest fenced variant against fastest peer, 1,000 accounts",
     "1.25x", fenced_spread),
    ("`batched` against fastest peer, hot account", "8x", batched_hot),
    ("`atomic` against `/healthz`", "0.5x", atomic_spread),
    ("640 connections against 64", "0.7x, no errors", many_clients),
    ("100,000 accounts against 10,000", "Memory within 10%", growth),
]


def judge(target: Callable[[Results], Parts], results: Results) -> list[str]:
    try:
        parts = list(target(results))
    except KeyError:  # It needs a contestant or workload that was left out.
        parts = []
    if not parts:
        return ["", "not measured"]
    return ["; ".join(text for text, _ in parts),
            "met" if all(enough for _, enough in parts) else "missed"]


def hardware() -> str:
    models = re.findall(r"model name\s*: (.*)",
                        Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (f"{len(os.sched_getaffinity(0))} cores of "
            f"{models[0] if models else platform.machine()}, "
            f"{memory / 2**30:.0f} GiB, Linux {platform.release()}")


def report(results: Results, method: str) -> str:
    parts = [workload_table(*each) for each in results.runs.items()]
    if results.growth:
        parts.append(growth_table(results.growth))
    parts.append(table(
        "Targets", ["What", "Target", "Measured", "Result"],
        ([what, goal, *judge(target, results)]
         for what, goal, target in TARGETS)))
    return "\n\n".join([*parts, f"Hardware: {hardware()}. {method}"])
