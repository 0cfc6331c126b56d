-- Redis can refuse any command of a script (an ACL, a key's type, memory), and it keeps the writes
-- that came before. So each write notes how to take it back, with a command known to be allowed.
local undo, past_undoing = {}, false

local function undo_with(...)
    undo[#undo + 1] = {...}
end

-- Like redis.call, but its error names the command and the key.
local function call(command, ...)
    local reply = redis.pcall(command, ...)
    if type(reply) == 'table' and reply.err then
        local why = string.gsub(reply.err, '^@user_script: %d+: %-?', '') -- Redis 6 adds that.
        error(string.format('%s (%s)', string.match(why, '^[^\r\n]*'),
                            table.concat({command, (...)}, ' ')), 0)
    end
    return reply
end

-- An entry cannot be taken back, so it comes after every write that could be refused.
local function append(stream_key, entry)
    call('XADD', stream_key, '*', unpack(entry))
    undo, past_undoing = {}, true
end

-- Runs a script's body. An error reply always means that nothing was changed.
local function all_or_nothing(body)
    local finished, answer = pcall(body)
    if finished then
        return answer
    end
    for i = #undo, 1, -1 do
        past_undoing = not pcall(call, unpack(undo[i])) or past_undoing
    end
    return past_undoing and {'unknown', tostring(answer)} or redis.error_reply(tostring(answer))
end

