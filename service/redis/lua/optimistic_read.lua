--include refusal.lua
--include balance.lua
--include record.lua
local jine = ARGV[1]

return all_or_nothing(function()
    local earlier = earlier_payment(KEYS[4], jine)
    if earlier then
        return earlier
    end
    local balance, problem = read_balance()
    return {problem or 'ok', balance}
end)
