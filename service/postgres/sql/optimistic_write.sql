--parameters kmcode, jine bigint, id, variant, node, key, balance_read bigint
--inside payment.sql
UPDATE budgets SET balance = balance - :jine, paid = paid + :jine, owner = ''
WHERE kmcode = :kmcode AND balance = :balance_read
RETURNING balance
