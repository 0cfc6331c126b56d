--include refusal.lua
-- Tries each command in ARGV on KEYS[1], which belongs to no account, and leaves no key.
-- Redis checks before it runs a script that the user may use all of its KEYS.
local key = KEYS[1]
local ARGUMENTS = {
    EXISTS = {key}, GET = {key}, HKEYS = {key}, INCR = {key}, PTTL = {key}, TIME = {},
    EXPIRE = {key, '1'}, HEXISTS = {key, 'a'}, HMGET = {key, 'a'}, PEXPIRE = {key, '1'},
    HINCRBY = {key, 'a', '1'}, HSET = {key, 'a', '1'}, XADD = {key, '*', 'a', '1'},
}

return all_or_nothing(function()
    call('SET', key, '1', 'XX') -- Redis checks its memory at a script's first write only.
    call('DEL', key)
    for _, command in ipairs(ARGV) do
        call(command, unpack(ARGUMENTS[command]))
        call('DEL', key)
    end
    -- A real write, for the replicas to confirm.
    call('SET', key, '1')
    call('DEL', key)
    return {'ok'}
end)
