--include refusal.lua
--include balance.lua
-- The weakened read refuses nobody. It only notes the holder's token for the write to find.
local me, token = ARGV[1], ARGV[3]

redis.call('HSET', totals_key, me, token)
return {'ok', (read_balance())}
