--parameters kmcode, jine bigint, id, variant, node, key, new_balance bigint, owner
--inside payment.sql
-- Like the plain debit, this does not read the balance again. Only the check of the owner differs.
UPDATE budgets SET balance = :new_balance, paid = paid + :jine, owner = ''
WHERE kmcode = :kmcode AND owner = :owner
RETURNING balance
