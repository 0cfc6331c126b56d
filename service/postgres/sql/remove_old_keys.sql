-- A part at a time, so that it stays far below the statement timeout. Nodes skip each other's rows.
WITH claims AS (
    DELETE FROM claim_keys WHERE (kmcode, key) IN (
        SELECT kmcode, key FROM claim_keys WHERE at < now() - interval '24 hours'
        ORDER BY at LIMIT 2000 FOR UPDATE SKIP LOCKED)
    RETURNING 1
), grants AS (
    DELETE FROM grant_keys WHERE (kmcode, key) IN (
        SELECT kmcode, key FROM grant_keys WHERE at < now() - interval '24 hours'
        ORDER BY at LIMIT 2000 FOR UPDATE SKIP LOCKED)
    RETURNING 1
)
SELECT (SELECT count(*) FROM claims) + (SELECT count(*) FROM grants) AS removed
