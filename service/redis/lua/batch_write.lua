--include refusal.lua
--include balance.lua
--include keep_record.lua
--include payment.lua
-- After these come each member's id, its jine, and whether the next record's key is its own.
local me, balance_read, variant, node = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]
local holder, channel = ARGV[5], ARGV[6]
local lock = holder ~= '-' and table.remove(KEYS) -- If given, it is released after the write.

-- pcall, because a refusal here must not hide the outcome. The service then sends hash_release.lua.
local function release()
    if lock and redis.pcall('HDEL', lock, holder) == 1 then -- The key goes with its only field.
        redis.pcall('PUBLISH', channel, '0')
        return 'released'
    end
end

return all_or_nothing(function()
    local totals = read_totals()
    if totals.owner ~= me or (KEYS[4] and call('EXISTS', unpack(KEYS, 4)) > 0) then
        return {'lock_lost', release()}
    end

    local sum = 0
    for i = 8, #ARGV, 3 do
        sum = sum + ARGV[i]
    end
    check_may_set_balance(decimal(balance_read - sum))
    add_to_totals(totals, sum)

    local left, last_key = balance_read, 3
    for i = 7, #ARGV, 3 do
        if i > 7 then -- If this member is refused, those before it stay paid.
            undo_with('SET', balance_key, left)
            undo_with('HSET', totals_key, 'paid', decimal(totals.paid + (balance_read - left)))
        end
        local id, jine, keyed = ARGV[i], ARGV[i + 1], ARGV[i + 2] == 'keyed'
        left, last_key = decimal(left - jine), last_key + (keyed and 1 or 0)
        add_to_ledger(left, id, jine, variant, node, keyed and KEYS[last_key])
    end
    call('SET', balance_key, left)
    return {'ok', release()}
end)
