--parameters kmcode
-- Until this transaction ends, anyone else who locks or changes the row waits.
SELECT balance FROM budgets WHERE kmcode = :kmcode FOR UPDATE
