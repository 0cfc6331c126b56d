--parameters kmcode, jine bigint, id, variant, node, key, new_balance bigint
--inside payment.sql
-- It looks at neither the lock nor the balance.
UPDATE budgets SET balance = :new_balance, paid = paid + :jine
WHERE kmcode = :kmcode
RETURNING balance
