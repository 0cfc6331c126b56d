local lock, me, depth = KEYS[1], ARGV[1], ARGV[2]

if redis.call('HEXISTS', lock, me) ~= 1 then
    return 0
end
-- It sets the total and does not add 1, so a command that is sent twice still counts once.
redis.call('HSET', lock, me, depth)
return 1
