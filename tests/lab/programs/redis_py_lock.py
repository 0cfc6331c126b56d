"""redis-py's own Lock, with a plain write. It overspends if the lease ends.

A late holder's release raises, so it is paid and never prints `approved`.
"""
from budget import AMOUNT, BUDGET, LEASE_MS, LOCK, client, read_balance


def reimburse() -> str:
    lock = client.lock(LOCK, timeout=LEASE_MS / 1000)
    if not lock.acquire(blocking_timeout=1):
        return "busy"
    try:
        balance = read_balance()
        if balance < AMOUNT:
            return "insufficient"
        client.set(BUDGET, balance - AMOUNT)
        return "approved"
    finally:
        lock.release()


print(reimburse())
