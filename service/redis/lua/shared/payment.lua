local function read_totals()
    local totals = call('HMGET', totals_key, 'paid', 'owner')
    return {paid = parse_paid(totals[1]), paid_text = totals[1] or '0', owner = totals[2]}
end

-- The balance is written last, so learn first whether SET is allowed. With NX it changes nothing,
-- unless someone has deleted the balance since it was read.
local function check_may_set_balance(left)
    if call('SET', balance_key, left, 'NX') then
        undo_with('DEL', balance_key)
    end
end

local function add_to_totals(totals, jine)
    call('HSET', totals_key, 'paid', decimal(totals.paid + jine), 'owner', '')
    undo_with('HSET', totals_key, 'paid', totals.paid_text, 'owner', totals.owner or '')
end

local function add_to_ledger(left, id, jine, variant, node, record_key)
    local entry = {'id', id, 'jine', jine, 'balance', left, 'variant', variant, 'node', node}
    if record_key then
        keep_record(record_key, entry)
    end
    append(ledger_key, entry)
end

local function pay(balance, totals, id, jine, variant, node)
    local amount = tonumber(jine)
    local left = decimal(balance - amount)
    check_may_set_balance(left)
    add_to_totals(totals, amount)
    add_to_ledger(left, id, jine, variant, node, KEYS[4])
    call('SET', balance_key, left)
    return balance - amount
end

