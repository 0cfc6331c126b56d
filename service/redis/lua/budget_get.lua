--include refusal.lua
--include balance.lua

return all_or_nothing(function()
    local balance, problem = read_balance()
    if problem then
        return {problem}
    end

    local totals = call('HMGET', totals_key, 'granted', 'paid')
    local granted, paid = tonumber(totals[1]), parse_paid(totals[2])

    local function balance_last_written()
        local entry = paid > 0 and call('XREVRANGE', ledger_key, '+', '-', 'COUNT', '1')[1]
        return entry and tonumber(entry[2][6]) or granted
    end

    -- A balance that was set by hand has nothing to do with what the last PUT granted.
    if not granted or balance ~= balance_last_written() or balance < granted - paid then
        return {'ok', balance, paid}
    end
    return {'ok', balance, paid, granted}
end)
