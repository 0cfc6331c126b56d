local lock, me, publish, channel = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

if redis.call('HEXISTS', lock, me) ~= 1 then
    return 0 -- The lease has ended, and the lock may be someone else's now.
end
redis.call('DEL', lock)
-- Wake the waiters. pcall, because the release counts even if this user may not publish.
redis.pcall(publish, channel, '0')
return 1
