--include refusal.lua
--include balance.lua
--include record.lua
--include keep_record.lua
--include payment.lua
local me, balance_read, id, jine, variant, node = unpack(ARGV)

return all_or_nothing(function()
    local earlier = earlier_payment(KEYS[4], jine)
    if earlier then
        return earlier
    end
    local totals = read_totals()
    if totals.owner ~= me then
        return {'lock_lost'}
    end

    -- Like the plain debit, this does not read the balance again. Only the owner check above differs.
    return {'ok', pay(balance_read, totals, id, jine, variant, node)}
end)
