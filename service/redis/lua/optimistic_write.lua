--include refusal.lua
--include balance.lua
--include record.lua
--include keep_record.lua
--include payment.lua
local balance_read, id, jine, variant, node = unpack(ARGV)

return all_or_nothing(function()
    local earlier = earlier_payment(KEYS[4], jine)
    if earlier then
        return earlier
    end
    local balance, problem = read_balance()
    if balance ~= tonumber(balance_read) then
        return {problem or 'conflict'}
    end

    return {'ok', pay(balance, read_totals(), id, jine, variant, node)}
end)
