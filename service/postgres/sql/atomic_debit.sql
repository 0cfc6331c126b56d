--parameters kmcode, jine bigint, id, variant, node, key
--inside payment.sql
-- If it must wait for the row, PostgreSQL checks the WHERE again on the new balance.
UPDATE budgets SET balance = balance - :jine, paid = paid + :jine, owner = ''
WHERE kmcode = :kmcode AND balance >= :jine
RETURNING balance
