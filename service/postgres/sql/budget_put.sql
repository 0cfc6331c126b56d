--parameters kmcode, jine bigint, id, node, key, previous_balance
WITH entry AS (
    INSERT INTO grants (kmcode, id, jine, previous_balance, ledger_at, ledger_number, node, key)
    SELECT :kmcode, :id, :jine, nullif(:previous_balance, '')::bigint, at, number, :node, nullif(:key, '')
    FROM (SELECT) AS one_row LEFT JOIN (
        SELECT at, number FROM ledger WHERE kmcode = :kmcode ORDER BY number DESC LIMIT 1
    ) AS last_payment ON true
), record AS (
    INSERT INTO grant_keys (kmcode, key, jine) SELECT :kmcode, :key, :jine WHERE :key <> ''
)
UPDATE budgets SET balance = :jine, granted = :jine, paid = 0 WHERE kmcode = :kmcode
