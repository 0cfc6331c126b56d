--include refusal.lua
--include balance.lua
--include record.lua
--include fence.lua
-- The outcome, the balance, and for each record's key its approval or an empty list.

return all_or_nothing(function()
    local balance, problem = read_balance()
    local is_fenced = #ARGV == 0 -- By batch_lock_read.lua.
    local answer = {problem or ((is_fenced or become_owner(unpack(ARGV))) and 'ok' or 'lock_lost'), balance or 0}

    for i = 4, #KEYS do
        local record = read_record(KEYS[i])
        if record then
            rewrite_record(KEYS[i], record)
        end
        table.insert(answer, record or {})
    end
    return answer
end)
