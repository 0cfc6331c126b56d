-- payment.sql for a batch. Its ids, amounts and keys have one line for each member.
WITH debit AS (
--statement
), members AS (
    SELECT place, id, jine, nullif(key, '') AS key,
           :balance_read - sum(jine) OVER (ORDER BY place) AS balance
    FROM debit, unnest(string_to_array(:ids, chr(10)),
                       string_to_array(:amounts, chr(10))::bigint[],
                       string_to_array(:keys, chr(10))) WITH ORDINALITY AS member (id, jine, key, place)
), entries AS (
    INSERT INTO ledger (kmcode, id, jine, balance, variant, node, key)
    SELECT :kmcode, id, jine, balance, :variant, :node, key FROM members ORDER BY place
), records AS (
    INSERT INTO claim_keys (kmcode, key, id, jine, balance, variant, node)
    SELECT :kmcode, key, id, jine, balance, :variant, :node FROM members WHERE key IS NOT NULL
)
SELECT balance FROM debit
