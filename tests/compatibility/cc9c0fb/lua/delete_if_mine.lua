local lock, me = KEYS[1], ARGV[1]

-- pcall, because a key of another type is simply someone else's lock.
if redis.pcall('GET', lock) ~= me then
    return 0
end
redis.call('DEL', lock)
return 1
