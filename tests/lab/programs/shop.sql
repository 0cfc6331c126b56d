-- Tables for sql_designs.py, written as people write them: with no DROP.
CREATE SCHEMA shop;
CREATE TYPE shop.state AS ENUM ('open', 'closed');
CREATE TABLE shop.accounts (
    id      integer GENERATED ALWAYS AS IDENTITY (START 6) PRIMARY KEY,
    cents   numeric(12, 2) NOT NULL,
    version integer NOT NULL DEFAULT 0,
    state   shop.state NOT NULL DEFAULT 'open'
);
INSERT INTO shop.accounts (cents) VALUES (5), (5);

CREATE TABLE leases (ends timestamptz);
INSERT INTO leases VALUES ('-infinity');
