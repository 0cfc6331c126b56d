local balance_key, ledger_key = KEYS[1], KEYS[3]
local first, count = ARGV[1], ARGV[2]

if redis.call('EXISTS', balance_key, ledger_key) == 0 then
    return {'no_budget'}
end
return {'ok', redis.call('XRANGE', ledger_key, first, '+', 'COUNT', count)}
