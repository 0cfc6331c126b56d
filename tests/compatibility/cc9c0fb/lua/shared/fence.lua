-- Makes this holder the account's owner, unless a newer one has been here.
local function sign(me, kind, token, lease_ms)
    local time = redis.call('TIME')
    local now_ms = time[1] * 1000 + math.floor(time[2] / 1000)
    local token_field, time_field = 'token:' .. kind, 'token_at:' .. kind
    local highest, highest_at_ms = unpack(redis.call('HMGET', budget_key, token_field, time_field))

    -- Believe a higher token for one lease only: a failover can roll the counter back, and then every
    -- token is low. Letting a low token read is safe, as the write checks the owner.
    if highest and tonumber(token) < tonumber(highest) and now_ms - highest_at_ms < tonumber(lease_ms) then
        return false
    end
    redis.call('HSET', budget_key, 'owner', me, token_field, token, time_field, decimal(now_ms))
    return true
end

