local lock, owner, publish, channel = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

-- pcall, because one of the two does not fit the key's type.
if redis.pcall('HKEYS', lock)[1] ~= owner and redis.pcall('GET', lock) ~= owner then
    return 0
end
redis.call('DEL', lock)
redis.pcall(publish, channel, '0')
return 1
