--include refusal.lua
--include balance.lua
--include keep_record.lua
--include payment.lua
-- After these come each member's id, its jine, and whether the next record's key is its own.
local me, balance_read, variant, node = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]

return all_or_nothing(function()
    local totals = read_totals()
    if totals.owner ~= me or (KEYS[4] and call('EXISTS', unpack(KEYS, 4)) > 0) then
        return {'lock_lost'}
    end

    local sum = 0
    for i = 6, #ARGV, 3 do
        sum = sum + ARGV[i]
    end
    check_may_set_balance(decimal(balance_read - sum))
    add_to_totals(totals, sum)

    local left, last_key = decimal(balance_read), 3
    for i = 5, #ARGV, 3 do
        local id, jine, keyed = ARGV[i], ARGV[i + 1], ARGV[i + 2] == 'keyed'
        left, last_key = decimal(left - jine), last_key + (keyed and 1 or 0)
        add_to_ledger(left, id, jine, variant, node, keyed and KEYS[last_key])
        -- If the next member is refused, the members up to here stay paid.
        undo_with('SET', balance_key, left)
        undo_with('HSET', totals_key, 'paid', decimal(totals.paid + (balance_read - left)))
    end
    call('SET', balance_key, left)
    return {'ok'}
end)
