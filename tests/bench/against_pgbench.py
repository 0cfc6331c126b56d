"""The store in PostgreSQL, against pgbench running the store's own SQL."""
import re
import tempfile
from dataclasses import replace

from contestants import OURS, POSTGRES, SQL_VARIANTS, pgbench_of
from harness import BUDGET, Failure, Totals, output_of, service, wrk
from measure import audit, say
from postgres_server import Postgres, private_postgres, program
from results import Results, Run

POOL_SIZE = 16  # The default of --postgres-connections.
UNMEASURED = Run(per_second=0, p50_ms=0, p99_ms=0, service_us=0, redis_us=0,
                 proxy_us=0, peak_mib=0, errors=0, accounts_paid=0, shares=[])


def statement(name: str) -> str:
    """A variable of pgbench cannot be empty, as the Idempotency-Key is."""
    sql = output_of("scripts/embed", "sql", f"service/postgres/sql/{name}.sql")
    return sql.strip().replace(":key", "''")


def pgbench_script(variant: str) -> str:
    start = f"\\set kmcode random(1, {POSTGRES.accounts})\n"
    if variant == "atomic":
        return f"{start}{statement('atomic_debit')};\n"
    return (f"{start}BEGIN;\n{statement('row_lock_read')} \\gset\n"
            "\\set new_balance :balance - :jine\n"
            f"{statement('row_lock_write')};\nCOMMIT;\n")


def start_afresh(postgres: Postgres, prefix: str) -> None:
    postgres.ask(
        "TRUNCATE budgets, ledger;"
        f"INSERT INTO budgets (kmcode, balance) SELECT '{prefix}' || n,"
        f" {BUDGET} FROM generate_series(1, {POSTGRES.accounts}) AS n;"
        "ANALYZE budgets")


def totals(postgres: Postgres) -> Totals:
    entries, paid, debited, used, unbalanced = map(int, postgres.ask(
        f"SELECT sum(entries), sum(paid), sum({BUDGET} - balance),"
        " count(*) FILTER (WHERE paid > 0), count(*) FILTER"
        f" (WHERE paid <> entries OR paid <> {BUDGET} - balance)"
        " FROM budgets, LATERAL (SELECT count(*) AS entries FROM ledger"
        " WHERE ledger.kmcode = budgets.kmcode) AS counted").split("|"))
    return Totals(entries, paid, debited, used, unbalanced, {})


def run_ours(postgres: Postgres, variant: str, seconds: int) -> Run:
    with service([*OURS.split(), "--store=postgres", f"--variants={variant}",
                  f"--postgres={postgres.url}"]) as node:
        start_afresh(postgres, "a")  # As load.lua names them.
        load = wrk([node], "/reimbursement", POSTGRES, seconds)
    audit(variant, totals(postgres), load.approved, POSTGRES.connections)
    return replace(UNMEASURED, per_second=load.approved / load.seconds,
                   errors=load.errors)


def run_pgbench(postgres: Postgres, variant: str, seconds: int) -> Run:
    start_afresh(postgres, "")
    with tempfile.NamedTemporaryFile("w") as script:
        script.write(pgbench_script(variant))
        script.flush()
        output = output_of(
            program("pgbench"), "--no-vacuum", "--protocol=prepared",
            f"--client={POOL_SIZE}", f"--time={seconds}",
            f"--file={script.name}", "--define=jine=1",
            "--define=id=0123456789abcdef-1", f"--define=variant={variant}",
            "--define=node=127.0.0.1:8080", postgres.url)
    found = re.search(r"actually processed: (\d+).*tps = ([\d.]+)", output,
                      re.DOTALL)
    if found is None:
        raise Failure(f"pgbench gave no result:\n{output}")
    audit(pgbench_of(variant), totals(postgres), int(found[1]), POOL_SIZE)
    return replace(UNMEASURED, per_second=float(found[2]))


def compare(seconds: int, rounds: int, results: Results) -> None:
    """Ours goes first, because it makes the tables."""
    turns = [turn for variant in SQL_VARIANTS
             for turn in ((variant, variant, run_ours),
                          (pgbench_of(variant), variant, run_pgbench))]
    with private_postgres() as postgres:
        version = postgres.ask("SHOW server_version").split()[0]
        results.notes[POSTGRES.name] = (
            f"PostgreSQL {version}, with `fsync` off, and {POOL_SIZE} "
            "connections to it from each contestant.")
        for count in range(1, rounds + 1):
            for name, variant, measure in turns if count % 2 else turns[::-1]:
                run = measure(postgres, variant, seconds)
                say(f"{POSTGRES.name}, round {count}, {name}: "
                    f"{run.per_second:,.0f} a second")
                results.add(POSTGRES.name, name, run)
