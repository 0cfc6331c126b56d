--parameters kmcode
SELECT balance FROM budgets WHERE kmcode = :kmcode
