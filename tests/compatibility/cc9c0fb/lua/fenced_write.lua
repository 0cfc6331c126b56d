--include balance.lua
--include record.lua
--include payment.lua
local me, balance_read, id, jine, variant, node = unpack(ARGV)

local earlier = earlier_payment(KEYS[4], jine)
if earlier then
    return earlier
end
local books = read_books()
if books.owner ~= me then
    return {'lock_lost'}
end

-- As in the plain debit, this does not look at the balance again. The fence is all the difference.
return {'ok', pay(balance_read, books, id, jine, variant, node)}
