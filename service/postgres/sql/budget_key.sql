--parameters kmcode, key
SELECT jine FROM grant_keys WHERE kmcode = :kmcode AND key = :key
