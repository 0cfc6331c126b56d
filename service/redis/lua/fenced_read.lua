--include refusal.lua
--include balance.lua
--include record.lua
--include fence.lua
local me, kind, token, lease_ms, jine = unpack(ARGV)

return all_or_nothing(function()
    local earlier = earlier_payment(KEYS[4], jine)
    if earlier then
        return earlier
    end
    local balance, problem = read_balance()
    if problem then
        return {problem}
    end
    if not become_owner(me, kind, token, lease_ms) then
        return {'lock_lost'}
    end
    return {'ok', balance}
end)
