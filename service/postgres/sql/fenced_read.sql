--parameters kmcode, owner, token bigint, kind, lease_ms bigint
-- A higher token counts for one lease only, since a failover can set its counter back. Letting a
-- low token read is safe, because the write checks the owner.
UPDATE budgets
SET owner = :owner, token = :token,
    token_kind = :kind, token_ends = now() + :lease_ms * interval '1 ms'
WHERE kmcode = :kmcode AND (token <= :token OR token_kind <> :kind OR token_ends < now())
RETURNING balance
