--parameters kmcode
SELECT FROM budgets WHERE kmcode = :kmcode
UNION ALL (SELECT FROM ledger WHERE kmcode = :kmcode LIMIT 1)
UNION ALL (SELECT FROM grants WHERE kmcode = :kmcode LIMIT 1)
