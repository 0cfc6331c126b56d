local lock, me, publish, channel = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

if redis.pcall('HEXISTS', lock, me) ~= 1 then
    return 0
end
-- Not pcall: if Redis refuses, as a read-only one does, the owner must know to try again.
redis.call('DEL', lock)
-- pcall, because a user who may not publish has still released the lock.
redis.pcall(publish, channel, '0')
return 1
