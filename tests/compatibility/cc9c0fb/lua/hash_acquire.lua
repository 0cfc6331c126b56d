local lock, token_counter = KEYS[1], KEYS[2]
local me, lease_ms, count_listeners, channel = unpack(ARGV)
local POLL_MS, HEAD_START_MS = 50, 2

-- Other kinds of lock announce no release, so their waiters have to come back and look.
local holders = redis.pcall('HKEYS', lock)
if holders.err then
    return {'taken', POLL_MS}
end
-- The lock is mine already if the reply to my last try was lost.
local holder = holders[1]
if holder and holder ~= me then
    local left_ms = redis.call('PTTL', lock)
    return {'taken', left_ms >= 0 and left_ms + 1 or POLL_MS, holder}
end
-- A process that has just had its turn names the channel, and lets any other that listens go first.
if channel and not holder and (redis.pcall('PUBSUB', count_listeners, channel)[2] or 0) > 1 then
    return {'taken', HEAD_START_MS}
end

local token = token_counter and redis.call('INCR', token_counter)
redis.call('HSET', lock, me, '1')
redis.call('PEXPIRE', lock, lease_ms)
return {'granted', token}
