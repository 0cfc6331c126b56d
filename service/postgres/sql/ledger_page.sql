--parameters kmcode, after_ms bigint, after_number bigint, limit bigint
-- An entry gets its number while the account's row is locked, so one account's numbers rise in the
-- order of their commits. A cursor with no number stands for a time.
SELECT floor(extract(epoch FROM at) * 1000) AS at_ms, number, id, jine, balance, variant, node, key
FROM ledger
WHERE kmcode = :kmcode AND number > :after_number
  AND (:after_number > 0 OR extract(epoch FROM at) * 1000 >= :after_ms)
ORDER BY number LIMIT :limit
