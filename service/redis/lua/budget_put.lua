--include balance.lua
local granted = ARGV[1]

local _, problem = read_balance()
if problem == 'bad_balance' then
    return {problem}
end

-- Without an owner, a fenced claim that read the old balance cannot write.
redis.call('HSET', totals_key, 'granted', granted, 'paid', '0', 'owner', '')
redis.call('SET', balance_key, granted)
return {'ok', tonumber(granted), 0, tonumber(granted)}
