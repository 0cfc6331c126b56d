local balance_key, totals_key, ledger_key = KEYS[1], KEYS[2], KEYS[3]

-- The balance, or nil and why there is none. Lua counts exactly up to 15 digits.
local function read_balance()
    local stored = call('GET', balance_key)
    if not stored then
        return nil, 'no_budget'
    end
    if not string.find(stored, '^%d+$') or tonumber(stored) >= 1e15 then
        return nil, 'bad_balance'
    end
    return tonumber(stored)
end

-- tostring would round to 14 digits.
local function decimal(number)
    return string.format('%d', number)
end

-- The total `paid`, as a number.
local function parse_paid(stored)
    if stored and (not string.find(stored, '^%d+$') or tonumber(stored) >= 9e15) then
        error('WRONGTYPE paid is not a whole number (' .. totals_key .. ')', 0)
    end
    return tonumber(stored) or 0
end

