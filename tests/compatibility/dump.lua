-- Returns the Redis commands that make this database again, one for each line of a file.
local commands = {}

local function add(command, key, arguments)
    local line = {command, key, unpack(arguments)}
    for i, word in ipairs(line) do
        if word == '' or string.find(word, '[%s"\'\\]') then
            line[i] = string.format('%q', word)
        end
    end
    table.insert(commands, table.concat(line, ' '))
end

local keys = redis.call('KEYS', '*')
table.sort(keys)
for _, key in ipairs(keys) do
    local key_type = redis.call('TYPE', key).ok
    if key_type == 'string' then
        add('set', key, {redis.call('GET', key)})
    elseif key_type == 'hash' then
        add('hset', key, redis.call('HGETALL', key))
    else
        for _, entry in ipairs(redis.call('XRANGE', key, '-', '+')) do
            add('xadd', key, {entry[1], unpack(entry[2])})
        end
    end
    local left_ms = redis.call('PTTL', key)
    if left_ms > 0 then
        add('pexpire', key, {tostring(left_ms)})
    end
end
return commands
