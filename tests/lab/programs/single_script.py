"""Sound, with no lock: one script reads, checks and writes."""
from budget import AMOUNT, BUDGET, client

debit = client.register_script("""
local balance = tonumber(redis.call('GET', KEYS[1]) or 0)
if balance < tonumber(ARGV[1]) then return 0 end
redis.call('DECRBY', KEYS[1], ARGV[1])
return 1""")

print("approved" if debit([BUDGET], [AMOUNT]) else "insufficient")
