"""redis-py's Lock, driven by the same commands as Holder.java.

usage: holder.py URL NAME
"""
import sys

import redis

HOUR_SECONDS = 3600


def obey(lock, order):
    if order in ("try", "lock"):
        return "held" if lock.acquire(blocking=order == "lock") else "busy"
    if order != "unlock":
        raise ValueError(f"no such order: {order}")
    try:
        lock.release()
    except redis.exceptions.LockNotOwnedError:
        return "lost"
    return "released"


def main(url, name):
    lock = redis.Redis.from_url(url).lock(name, timeout=HOUR_SECONDS)
    print("ready", flush=True)
    for line in sys.stdin:
        print(obey(lock, line.strip()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
