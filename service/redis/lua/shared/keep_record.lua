local RECORD_SECONDS = '86400'

-- Remembers what an Idempotency-Key did, and adds that key to the entry.
local function keep_record(record_key, entry)
    call('EXPIRE', record_key, RECORD_SECONDS) -- No key yet: this only shows that it is allowed.
    undo_with('EXPIRE', record_key, '0')
    call('HSET', record_key, unpack(entry))
    call('EXPIRE', record_key, RECORD_SECONDS)
    table.insert(entry, 'key')
    table.insert(entry, string.match(record_key, '}:(.*)'))
end

