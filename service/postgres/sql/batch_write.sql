--parameters kmcode, owner, balance_read bigint, total bigint, variant, node, ids, amounts, keys
--inside batch_payment.sql
UPDATE budgets SET balance = :balance_read - :total, paid = paid + :total, owner = ''
WHERE kmcode = :kmcode AND owner = :owner
RETURNING balance
