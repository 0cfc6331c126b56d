"""Sound, with no lock: takes the amount, and puts it back if it was too much.

A refused request writes the balance twice, and is paid nothing.
"""
from budget import AMOUNT, BUDGET, client

if client.decrby(BUDGET, AMOUNT) >= 0:
    print("approved")
else:
    client.incrby(BUDGET, AMOUNT)
    print("insufficient")
