-- Version 1. docs/storage.md describes it. These statements run as one transaction.
-- Several nodes may start at once, and IF NOT EXISTS alone does not make that safe.
SELECT pg_advisory_xact_lock(hashtext('overspend_schema'), 0);
CREATE TABLE IF NOT EXISTS overspend_schema (version integer NOT NULL);

DO $$ BEGIN
    IF EXISTS (SELECT FROM overspend_schema) THEN
        RETURN;
    END IF;

    CREATE TABLE budgets (
        kmcode     text PRIMARY KEY,
        balance    bigint NOT NULL CHECK (balance BETWEEN 0 AND 999999999999999),
        granted    bigint,
        paid       bigint NOT NULL DEFAULT 0,
        owner      text NOT NULL DEFAULT '',
        token      bigint NOT NULL DEFAULT 0,
        token_kind text NOT NULL DEFAULT '',
        token_ends timestamptz NOT NULL DEFAULT '-infinity'
    ) WITH (fillfactor = 70);

    CREATE TABLE ledger (
        kmcode  text,
        number  bigint GENERATED ALWAYS AS IDENTITY,
        at      timestamptz NOT NULL DEFAULT clock_timestamp(),
        id      text NOT NULL,
        jine    bigint NOT NULL,
        balance bigint NOT NULL,
        variant text NOT NULL,
        node    text NOT NULL,
        key     text,
        PRIMARY KEY (kmcode, number)
    );

    CREATE TABLE claim_keys (
        kmcode  text,
        key     text,
        at      timestamptz NOT NULL DEFAULT now(),
        id      text NOT NULL,
        jine    bigint NOT NULL,
        balance bigint NOT NULL,
        variant text NOT NULL,
        node    text NOT NULL,
        PRIMARY KEY (kmcode, key)
    );
    CREATE INDEX ON claim_keys (at);

    CREATE TABLE grants (
        kmcode           text,
        number           bigint GENERATED ALWAYS AS IDENTITY,
        at               timestamptz NOT NULL DEFAULT clock_timestamp(),
        id               text NOT NULL,
        jine             bigint NOT NULL,
        previous_balance bigint,
        ledger_at        timestamptz,
        ledger_number    bigint,
        node             text NOT NULL,
        key              text,
        PRIMARY KEY (kmcode, number)
    );

    CREATE TABLE grant_keys (
        kmcode text,
        key    text,
        at     timestamptz NOT NULL DEFAULT now(),
        jine   bigint NOT NULL,
        PRIMARY KEY (kmcode, key)
    );
    CREATE INDEX ON grant_keys (at);

    INSERT INTO overspend_schema VALUES (1);
END $$
