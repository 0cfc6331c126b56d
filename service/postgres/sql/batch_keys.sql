--parameters kmcode, keys
SELECT id, key, jine, balance, variant, node FROM claim_keys
WHERE kmcode = :kmcode AND key = ANY (string_to_array(:keys, chr(10)))
