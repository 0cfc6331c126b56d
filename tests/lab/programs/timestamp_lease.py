"""Sound: the lock has no TTL, and its value says when its lease ends.

After a crash the key stays, but the next request takes it over.
"""
import time
import uuid

from budget import LEASE_MS, LOCK, client, pay_if_owner

IF_UNCHANGED = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end "
take_over = client.register_script(
    IF_UNCHANGED + "return redis.call('SET', KEYS[1], ARGV[2])")
release = client.register_script(
    IF_UNCHANGED + "return redis.call('DEL', KEYS[1])")


def now_ms() -> int:
    return int(time.time() * 1000)


def acquire(owner: str) -> bool:
    if client.setnx(LOCK, owner):
        return True
    holder = client.get(LOCK)
    if holder is None or int(holder.split(b":")[0]) > now_ms():
        return False
    return bool(take_over([LOCK], [holder, owner]))


def reimburse() -> str:
    owner = f"{now_ms() + LEASE_MS}:{uuid.uuid4().hex}"
    if not acquire(owner):
        return "busy"
    try:
        return pay_if_owner(owner)
    finally:
        release([LOCK], [owner])


print(reimburse())
