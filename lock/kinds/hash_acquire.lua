local lock, token_counter = KEYS[1], KEYS[2] -- Only the fenced lock passes a counter.
local me, lease_ms = ARGV[1], ARGV[2]

-- pcall, because a key of another type is simply someone else's lock.
local holders = redis.pcall('HKEYS', lock)
if holders.err then
    return {'taken'}
end
-- The holder can be me already, if the reply to my last try was lost.
local holder = holders[1]
if holder and holder ~= me then
    return {'taken', redis.call('PTTL', lock), holder}
end

local token = token_counter and redis.call('INCR', token_counter)
redis.call('HSET', lock, me, '1')
redis.call('PEXPIRE', lock, lease_ms)
return {'granted', token}
