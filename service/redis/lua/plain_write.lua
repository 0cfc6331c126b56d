--include refusal.lua
--include balance.lua
--include keep_record.lua
--include payment.lua
-- It looks at neither the lock nor the balance. It is a script only so that the SET is never
-- applied without the total and the ledger, which show afterwards that a budget was overspent.
local left, id, jine, variant, node = unpack(ARGV)

return all_or_nothing(function()
    check_may_set_balance(left)
    call('HINCRBY', totals_key, 'paid', jine)
    undo_with('HINCRBY', totals_key, 'paid', '-' .. jine)
    add_to_ledger(left, id, jine, variant, node)
    return call('SET', balance_key, left)
end)
