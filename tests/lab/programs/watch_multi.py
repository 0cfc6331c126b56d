"""Sound, with no lock: EXEC fails if the balance was written after WATCH."""
from typing import Optional, cast

import redis

from budget import AMOUNT, BUDGET, client


def reimburse() -> str:
    with client.pipeline() as transaction:
        while True:
            try:
                transaction.watch(BUDGET)
                # Between WATCH and MULTI, a pipeline answers at once.
                reply = cast(Optional[bytes], transaction.get(BUDGET))
                balance = int(reply or 0)
                if balance < AMOUNT:
                    return "insufficient"
                transaction.multi()
                transaction.set(BUDGET, balance - AMOUNT)
                transaction.execute()
                return "approved"
            except redis.WatchError:
                continue


print(reimburse())
