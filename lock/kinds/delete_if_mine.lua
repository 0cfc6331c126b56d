local lock, me = KEYS[1], ARGV[1]

if redis.call('GET', lock) ~= me then
    return 0
end
redis.call('DEL', lock)
return 1
