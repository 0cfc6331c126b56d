--include refusal.lua
--include balance.lua
--include keep_record.lua
--include payment.lua
-- The textbook fence: a write is refused if one with a higher token came before it.
local me, balance_read, id, jine, variant, node = unpack(ARGV)

local token, highest = unpack(redis.call('HMGET', totals_key, me, 'highest'))
if tonumber(token) < (tonumber(highest) or 0) then
    return {'lock_lost'}
end
redis.call('HSET', totals_key, 'highest', token)
return {'ok', pay(balance_read, read_totals(), id, jine, variant, node)}
