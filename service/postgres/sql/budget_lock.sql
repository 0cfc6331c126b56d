--parameters kmcode
-- Locks the account's row, and makes it if there is none. Only a row that was there has an xmax.
INSERT INTO budgets (kmcode, balance) VALUES (:kmcode, 0)
ON CONFLICT (kmcode) DO UPDATE SET owner = ''
RETURNING CASE WHEN xmax <> 0 THEN balance END AS previous_balance
