"""Ways to guard a budget with PostgreSQL alone. Each is a script for
`overspend check --store postgres`, and the first argument chooses one.
"""
import os
import sys
import time

import psycopg

READ = "SELECT balance FROM budgets WHERE kmcode = '6602'"
WRITE = "UPDATE budgets SET balance = %s WHERE kmcode = '6602'"
AMOUNT = 100

database = psycopg.connect(os.environ["DATABASE_URL"], autocommit=True)


def pay(read: str = READ) -> bool:
    [(balance,)] = database.execute(read)
    if balance < AMOUNT:
        return False
    database.execute(WRITE, [balance - AMOUNT])
    return True


def only_a_transaction() -> bool:
    with database.transaction():
        return pay()


def for_update() -> bool:
    with database.transaction():
        return pay(READ + " FOR UPDATE")


def lock_table() -> bool:
    with database.transaction():
        database.execute("LOCK TABLE budgets")
        return pay()


def advisory() -> bool:
    database.execute("SELECT pg_advisory_lock(6602)")
    return pay()  # The lock ends with the session.


def advisory_after_snapshot() -> bool:
    """The snapshot is taken before the wait, so the sum misses a payment."""
    database.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
    with database.transaction():
        database.execute("SELECT pg_advisory_xact_lock(6602)")
        [(balance,)] = database.execute("SELECT sum(amount) FROM entries")
        if balance < AMOUNT:
            return False
        database.execute("INSERT INTO entries (amount) VALUES (%s)", [-AMOUNT])
        return True


def one_update() -> bool:
    update = database.execute(
        "UPDATE budgets SET balance = balance - %(amount)s"
        " WHERE kmcode = '6602' AND balance >= %(amount)s",
        {"amount": AMOUNT})
    return bool(update.rowcount)


def version() -> bool:
    while True:
        [(cents, seen)] = database.execute(
            "SELECT cents, version FROM shop.accounts WHERE id = 7")
        if cents < AMOUNT:
            return False
        if database.execute(
                "UPDATE shop.accounts SET cents = %s, version = version + 1"
                " WHERE id = 7 AND version = %s",
                [cents - AMOUNT, seen]).rowcount == 1:
            return True


def serializable() -> bool:
    database.isolation_level = psycopg.IsolationLevel.SERIALIZABLE
    while True:
        try:
            return only_a_transaction()
        except psycopg.errors.SerializationFailure:
            continue


def roll_back() -> bool:
    with database.transaction():
        [(balance,)] = database.execute(
            "UPDATE budgets SET balance = balance - %s RETURNING balance",
            [AMOUNT])
        if balance < 0:
            raise psycopg.Rollback()
    return bool(balance >= 0)


def lease_in_a_table() -> bool:
    lease = f"{os.environ['LEASE_MS']} ms"
    while database.execute(
            "UPDATE leases SET ends = now() + %s::interval WHERE ends < now()",
            [lease]).rowcount == 0:
        time.sleep(0.02)
    try:
        return pay()
    finally:
        database.execute("UPDATE leases SET ends = '-infinity'")


def forgets_to_commit() -> bool:
    database.autocommit = False
    return pay()


design = globals()[sys.argv[1].replace("-", "_")]
print("approved" if design() else "insufficient")
