local lock, me, lease_ms = KEYS[1], ARGV[1], ARGV[2]

if redis.call('HEXISTS', lock, me) ~= 1 then
    return 0
end
return redis.call('PEXPIRE', lock, lease_ms)
