-- Returns the balance, the total paid, and then every key with its time to live.
local balance, paid = redis.call('GET', KEYS[1]), redis.call('HGET', KEYS[2], 'paid')
local found = {tonumber(balance) or 0, tonumber(paid) or 0}
for _, key in ipairs(redis.call('KEYS', '*')) do
    table.insert(found, key)
    table.insert(found, redis.call('PTTL', key))
end
return found
