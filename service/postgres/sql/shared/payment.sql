-- Goes around the UPDATE of a debit. If that changes the row, the same statement also writes the
-- ledger and the Idempotency-Key. If the key is there already, the whole statement fails.
WITH debit AS (
--statement
), entry AS (
    INSERT INTO ledger (kmcode, id, jine, balance, variant, node, key)
    SELECT :kmcode, :id, :jine, balance, :variant, :node, nullif(:key, '') FROM debit
), record AS (
    INSERT INTO claim_keys (kmcode, key, id, jine, balance, variant, node)
    SELECT :kmcode, :key, :id, :jine, balance, :variant, :node FROM debit WHERE :key <> ''
)
SELECT balance FROM debit
