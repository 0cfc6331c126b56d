"""Measures reimbursed and its peers in turn, on one private Redis.
Prints Markdown, and exits with 1 if an audit of the money fails."""
import argparse
import json
import signal
import subprocess
import sys
from contextlib import ExitStack

from contestants import (FENCED, HEALTHZ, HOT, MANY_CLIENTS, PEERS, SPREAD,
                         USUAL, Contestant, named, takes_part)
from harness import Failure, Redis, output_of, private_redis, service
from measure import Bench, say
from report import Results, report

WORKLOADS = [SPREAD.name, MANY_CLIENTS.name, HOT.name, "memory"]


def positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a whole number of 1 or more")
    return int(text)


def names(text: str) -> list[str]:
    found = text.lower().replace(",", " ").split()
    if not found:
        raise argparse.ArgumentTypeError("name one or more")
    return list(dict.fromkeys(found))


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    flags.add_argument("--seconds", type=positive, default=4, metavar="N",
                       help="the length of a run")
    flags.add_argument("--rounds", type=positive, default=3, metavar="N",
                       help="runs for each contestant and workload")
    flags.add_argument("--warm-up", type=positive, default=60, metavar="N",
                       help="the most seconds for a stage of a JVM's warm-up")
    flags.add_argument("--workloads", type=names, metavar="A,B",
                       default=",".join(WORKLOADS),
                       help="1,000 accounts; the same at 640 connections; "
                            "one account; 100,000 accounts")
    flags.add_argument("--contestants", type=names, metavar="A,B",
                       default=", ".join(USUAL),
                       help="peers, healthz, or any of our variants")
    return flags


def prepare(*command: str) -> None:
    if subprocess.run(command).returncode != 0:
        sys.exit(2)  # It has said why.


def choose(wanted: list[str], redis: Redis) -> list[Contestant]:
    with service(HEALTHZ.words(redis.url, SPREAD)) as node:
        variants = json.loads(output_of(
            "curl", "--disable", "--silent", "--show-error", "--noproxy", "*",
            f"http://127.0.0.1:{node.port}/variants"))["variants"]
    known = [*(peer.name for peer in PEERS), HEALTHZ.name,
             *(each["name"] for each in variants if each["available"])]
    for name in wanted:
        if name in known:
            continue
        if name not in USUAL:
            parser().error(f"no contestant '{name}': try {', '.join(known)}")
        say(f"{name} is left out: this build has no such variant")
    return [named(name) for name in wanted if name in known]


def compete(bench: Bench, contestants: list[Contestant],
            workloads: list[str], rounds: int) -> Results:
    results = Results()
    # Runs that a target compares share their rounds, so drift hits all alike.
    for together in (SPREAD, MANY_CLIENTS), (HOT,):
        turns = [(workload, contestant)
                 for workload in together if workload.name in workloads
                 for contestant in contestants
                 if takes_part(contestant, workload)]
        for count in range(1, rounds + 1):
            for workload, contestant in turns:
                run = bench.run(contestant, workload)
                say(f"{workload.name}, round {count}, {contestant.name}: "
                    f"{run.per_second:,.0f} a second")
                runs = results.runs.setdefault(workload, {})
                runs.setdefault(contestant.name, []).append(run)
    for contestant in contestants:
        if "memory" in workloads and contestant.name in FENCED:
            say(f"memory, {contestant.name}")
            results.growth[contestant.name] = bench.growth(contestant)
    return results


def main() -> None:
    options = parser().parse_args()
    for name in options.workloads:
        if name not in WORKLOADS:
            parser().error(f"no workload '{name}': try {', '.join(WORKLOADS)}")
    prepare("scripts/build")

    with ExitStack() as stack:
        redis = stack.enter_context(private_redis())
        contestants = choose(options.contestants, redis)
        for group in sorted({each.setup_group for each in contestants} - {""}):
            prepare("scripts/setup", group)
        bench = Bench(redis, stack, options.seconds, options.warm_up)
        results = compete(bench, contestants, options.workloads,
                          options.rounds)
        if not results.runs and not results.growth:
            parser().error("none of those contestants runs those workloads")
        warmth = "".join(
            f" After its warm-up for `{workload.name}`, the JVM spent "
            f"{share:.0%} of its CPU on compiling."
            for workload, share in bench.compiling.items())
        print(report(results, (
            f"Redis {redis.info('redis_version')}, wrk and the service share "
            f"it. Median (least–most) of {options.rounds} × "
            f"{options.seconds} s; every audit passed.{warmth}")))


if __name__ == "__main__":
    for ending in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        main()
    except Failure as failure:
        sys.exit(f"scripts/bench: {failure}")
