--include balance.lua

local balance, problem = read_balance()
if problem then
    return {problem}
end

local totals = redis.call('HMGET', totals_key, 'granted', 'paid')
local granted, paid = tonumber(totals[1]), tonumber(totals[2]) or 0

local function balance_last_written()
    local entry = paid > 0 and redis.call('XREVRANGE', ledger_key, '+', '-', 'COUNT', '1')[1]
    return entry and tonumber(entry[2][6]) or granted
end

-- A balance that was set by hand has nothing to do with what the last PUT granted.
if not granted or balance ~= balance_last_written() or balance < granted - paid then
    return {'ok', balance, paid}
end
return {'ok', balance, paid, granted}
