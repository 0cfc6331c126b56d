-- Answers 'MILLISECONDS_LEFT TOKEN OWNER', or nil if the lock is free. It reads any kind's key.
local lock, token_counter = KEYS[1], KEYS[2]

local left_ms = redis.call('PTTL', lock)
if left_ms == -2 then
    return nil
end
local owner = redis.pcall('HKEYS', lock)[1]
local token = owner and token_counter and redis.call('GET', token_counter)
owner = owner or redis.pcall('GET', lock)
return string.format('%d %s ', left_ms, string.match(token or '', '^%d+$') or '0')
    .. (type(owner) == 'string' and owner ~= '' and owner or '?')
