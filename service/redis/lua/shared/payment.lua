local RECORD_SECONDS = '86400'

-- Redis keeps the earlier writes of a script that fails, so read whatever could fail first.
local function read_totals()
    local totals = redis.call('HMGET', totals_key, 'paid', 'owner')
    return {paid = tonumber(totals[1]) or 0, owner = totals[2]}
end

local function add_to_ledger(left, id, jine, variant, node, record_key)
    local entry = {'id', id, 'jine', jine, 'balance', decimal(left), 'variant', variant, 'node', node}
    if not record_key then
        return redis.call('XADD', ledger_key, '*', unpack(entry))
    end
    entry[11], entry[12] = 'key', string.match(record_key, '}:(.*)')
    redis.call('XADD', ledger_key, '*', unpack(entry))
    redis.call('HSET', record_key, unpack(entry, 1, 10))
    redis.call('EXPIRE', record_key, RECORD_SECONDS)
end

local function write_totals(left, paid)
    redis.call('SET', balance_key, decimal(left))
    redis.call('HSET', totals_key, 'paid', decimal(paid), 'owner', '')
end

local function pay(balance, totals, id, jine, variant, node)
    local left = balance - jine
    add_to_ledger(left, id, jine, variant, node, KEYS[4])
    write_totals(left, totals.paid + jine)
    return left
end

