-- For sql_designs.py. The balance is a sum, so the lab cannot set it by itself.
CREATE TABLE entries (id serial PRIMARY KEY, amount bigint NOT NULL);
INSERT INTO entries (amount) VALUES ({budget});
