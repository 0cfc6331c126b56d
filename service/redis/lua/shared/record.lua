-- The approval that is kept for an Idempotency-Key, or nil.
local function read_record(record_key)
    local record = call('HMGET', record_key, 'jine', 'id', 'balance', 'variant', 'node')
    return record[1] and record or nil
end

-- WAIT confirms only what its own connection wrote. So a replay writes the record again.
local function rewrite_record(record_key, record)
    call('HSET', record_key, 'jine', record[1])
end

-- The answer for a single claim whose key has been paid already, or nil.
local function earlier_payment(record_key, jine)
    local record = record_key and read_record(record_key)
    if not record then
        return nil
    end
    if record[1] ~= jine then
        return {'key_reused', unpack(record)}
    end
    rewrite_record(record_key, record)
    return {'replayed', unpack(record)}
end

