local balance_key, totals_key, ledger_key = KEYS[1], KEYS[2], KEYS[3]

-- The balance, or nil and why there is none. Lua counts exactly up to 15 digits.
local function read_balance()
    local stored = call('GET', balance_key)
    if not stored then
        return nil, 'no_budget'
    end
    local balance = string.find(stored, '^%d+$') and tonumber(stored)
    if not balance or balance >= 1e15 then
        return nil, 'bad_balance'
    end
    return balance
end

-- tostring would round to 14 digits.
local function decimal(number)
    return string.format('%d', number)
end

-- The total `paid`, as a number.
local function parse_paid(stored)
    if not stored then
        return 0
    end
    local paid = string.find(stored, '^%d+$') and tonumber(stored)
    if not paid or paid >= 9e15 then
        error('WRONGTYPE paid is not a whole number (' .. totals_key .. ')', 0)
    end
    return paid
end

