--parameters kmcode
-- A balance that was set by hand has nothing to do with what the last PUT granted.
SELECT balance, paid,
       CASE WHEN balance = coalesce(last_written, granted) AND balance >= granted - paid
            THEN granted END AS granted
FROM budgets LEFT JOIN LATERAL (
    SELECT balance AS last_written FROM ledger WHERE kmcode = :kmcode ORDER BY number DESC LIMIT 1
) AS last_payment ON paid > 0
WHERE kmcode = :kmcode
