--parameters kmcode, jine bigint, id, variant, node, key, new_balance bigint
--inside payment.sql
-- With no owner, a fenced claim that read the old balance cannot write.
UPDATE budgets SET balance = :new_balance, paid = paid + :jine, owner = ''
WHERE kmcode = :kmcode
RETURNING balance
