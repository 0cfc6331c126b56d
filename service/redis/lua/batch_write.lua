--include balance.lua
--include payment.lua
-- After these come each member's id, its jine, and whether the next record's key is its own.
local me, balance_read, variant, node = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]

local totals = read_totals()
if totals.owner ~= me or (KEYS[4] and redis.call('EXISTS', unpack(KEYS, 4)) > 0) then
    return {'lock_lost'}
end

local left, last_key = balance_read, 3
for i = 5, #ARGV, 3 do
    local id, jine, keyed = ARGV[i], ARGV[i + 1], ARGV[i + 2] == 'keyed'
    left, last_key = left - jine, last_key + (keyed and 1 or 0)
    add_to_ledger(left, id, jine, variant, node, keyed and KEYS[last_key])
end
write_totals(left, totals.paid + (balance_read - left))
return {'ok'}
