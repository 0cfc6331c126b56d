-- For Redis: sums the totals of ARGV[1] accounts. Every claim is for 1, so on each account the
-- decrease of the balance, `paid` and the ledger's length must be equal.
local PAGE, NODE = 1000, 10 -- An entry's tenth word is the node that paid it.
local accounts = tonumber(ARGV[1])
local totals = {entries = 0, paid = 0, debited = 0, used = 0, unbalanced = 0, by_node = {}}

for number = 1, accounts do
    local tag = '{a' .. number .. '}'
    local budget = redis.call('HMGET', 'budget:' .. tag, 'granted', 'paid')
    local debited = budget[1] - redis.call('GET', 'a' .. number)
    local paid, entries = tonumber(budget[2]), redis.call('XLEN', 'ledger:' .. tag)
    totals.entries = totals.entries + entries
    totals.paid = totals.paid + paid
    totals.debited = totals.debited + debited
    if entries > 0 then totals.used = totals.used + 1 end
    if debited ~= paid or entries ~= paid then totals.unbalanced = totals.unbalanced + 1 end
end

local from = accounts == 1 and '-'
while from do
    local page = redis.call('XRANGE', 'ledger:{a1}', from, '+', 'COUNT', PAGE)
    for _, entry in ipairs(page) do
        local node = entry[2][NODE]
        totals.by_node[node] = (totals.by_node[node] or 0) + 1
    end
    from = #page == PAGE and '(' .. page[PAGE][1]
end
return cjson.encode(totals)
