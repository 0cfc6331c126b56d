"""Sound: a waiter blocks in BLPOP until a release wakes it, or for 1 s."""
import uuid

from budget import LEASE_MS, LOCK, client, pay_if_owner

SIGNAL = "released:6602"

release_and_signal = client.register_script("""
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('DEL', KEYS[1], KEYS[2])
redis.call('LPUSH', KEYS[2], 1)
return redis.call('PEXPIRE', KEYS[2], 1000)""")


def reimburse() -> str:
    owner = uuid.uuid4().hex
    while not client.set(LOCK, owner, nx=True, px=LEASE_MS):
        if client.blpop([SIGNAL], timeout=1) is None:
            return "busy"
    try:
        return pay_if_owner(owner)
    finally:
        release_and_signal([LOCK, SIGNAL], [owner])


print(reimburse())
