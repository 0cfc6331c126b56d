--include refusal.lua
-- It looks at neither the lock nor the balance. It is a script only so that the SET is never
-- applied without the total and the ledger, which show afterwards that a budget was overspent.
local balance_key, totals_key, ledger_key = unpack(KEYS)
local left, id, jine, variant, node = unpack(ARGV)

return all_or_nothing(function()
    if call('SET', balance_key, left, 'NX') then -- Only to learn that SET is allowed.
        undo_with('DEL', balance_key)
    end
    call('HINCRBY', totals_key, 'paid', jine)
    undo_with('HINCRBY', totals_key, 'paid', '-' .. jine)
    append(ledger_key, {'id', id, 'jine', jine, 'balance', left, 'variant', variant, 'node', node})
    return call('SET', balance_key, left)
end)
