local lock, me, lease_ms = KEYS[1], ARGV[1], ARGV[2]

if redis.call('GET', lock) ~= me then
    return 0
end
return redis.call('PEXPIRE', lock, lease_ms)
