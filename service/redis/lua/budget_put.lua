--include refusal.lua
--include balance.lua
--include keep_record.lua
local grants_key, record_key = KEYS[4], KEYS[5]
local granted, id, node = unpack(ARGV)

return all_or_nothing(function()
    local earlier = record_key and call('HMGET', record_key, 'jine')[1]
    if earlier == granted then
        call('HSET', record_key, 'jine', earlier) -- WAIT confirms only what its own connection wrote.
        return {'replayed', tonumber(granted), 0, tonumber(granted)}
    elseif earlier then
        return {'key_reused', tonumber(earlier), 0, tonumber(earlier)}
    end
    local balance, problem = read_balance()
    if problem == 'bad_balance' then
        return {problem}
    end
    local last_payment = call('XREVRANGE', ledger_key, '+', '-', 'COUNT', '1')[1]

    -- These two change nothing. They show that the last two writes are allowed.
    call('SET', balance_key, granted, balance and 'NX' or 'XX')
    call('HSET', totals_key, 'owner', call('HMGET', totals_key, 'owner')[1] or '')

    local entry = {'id', id, 'jine', granted, 'node', node,
                   'previous_balance', balance and decimal(balance) or '',
                   'ledger_cursor', last_payment and last_payment[1] or '0-0'}
    if record_key then
        keep_record(record_key, entry)
    end
    append(grants_key, entry)
    -- Without an owner, a fenced claim that read the old balance cannot write.
    call('HSET', totals_key, 'granted', granted, 'paid', '0', 'owner', '')
    call('SET', balance_key, granted)
    return {'ok', tonumber(granted), 0, tonumber(granted)}
end)
