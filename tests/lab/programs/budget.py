"""What the programs here share. Each is a script for `overspend check`."""
import os

import redis

BUDGET = "6602"
LOCK = "lock:6602"
AMOUNT = 100
LEASE_MS = int(os.environ["LEASE_MS"])

client = redis.Redis.from_url(os.environ["REDIS_URL"])

WRITE_IF_OWNER = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call('SET', KEYS[2], ARGV[2])"""


def read_balance() -> int:
    return int(client.get(BUDGET) or 0)


def pay_if_owner(owner: str) -> str:
    """Reads the balance, then writes it only if LOCK still holds `owner`."""
    balance = read_balance()
    if balance < AMOUNT:
        return "insufficient"
    write = client.register_script(WRITE_IF_OWNER)
    written = write([LOCK, BUDGET], [owner, balance - AMOUNT])
    return "approved" if written else "expired"
