SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA sagadsl;

CREATE DOMAIN sagadsl.saga_status AS text COLLATE pg_catalog."C"
	CONSTRAINT saga_status_check CHECK ((VALUE = ANY (ARRAY['running'::text, 'paused'::text, 'completing'::text, 'completed'::text, 'completion_failed'::text, 'compensating'::text, 'compensated'::text, 'compensation_failed'::text, 'resolved'::text])));

CREATE FUNCTION sagadsl.saga_flag() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    step_name text;
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    IF NEW.kind IN ('in_doubt', 'late_outcome') THEN
        IF getdatabaseencoding() = 'UTF8' THEN
            step_name := NEW.data::json ->> 'name';
        ELSE  -- left escaped, since the encoding may lack a letter
            step_name := split_part(NEW.data, '"', 4);
        END IF;
        INSERT INTO sagadsl.saga_flags VALUES (NEW.uid, NEW.kind, NEW.step, step_name) ON CONFLICT DO NOTHING;
    ELSIF NEW.kind IN ('resolved', 'doubt_closed', 'claimed') THEN
        -- A late outcome passes the fence, so only a later note can show that somebody has seen it.
        DELETE FROM sagadsl.saga_flags WHERE uid = NEW.uid AND (cause <> 'late_outcome' OR NEW.seq < 0) AND (
            NEW.kind = 'resolved'
            OR (NEW.kind = 'doubt_closed' AND step = NEW.step)
            OR (NEW.kind = 'claimed' AND cause = 'unloadable'));
    ELSE  -- Once an operator has acted, failing again is news.
        DELETE FROM sagadsl.saga_alerts WHERE uid = NEW.uid AND cause NOT IN ('in_doubt', 'late_outcome');
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION sagadsl.saga_prune() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM sagadsl.saga_events WHERE uid = OLD.uid;
    DELETE FROM sagadsl.saga_states WHERE uid = OLD.uid;
    DELETE FROM sagadsl.saga_alerts WHERE uid = OLD.uid;
    RETURN NULL;
END $$;

CREATE FUNCTION sagadsl.saga_write(writes jsonb, flush boolean) RETURNS integer[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    clock   double precision := date_part('epoch', clock_timestamp());
    held    integer[] := '{}';  -- for each write, the last event that was there already; NULL if it is refused
    states  boolean := false;
    w       jsonb;
    setting text;
BEGIN
    IF NOT flush THEN
        setting := set_config('synchronous_commit', 'off', true);
    ELSIF current_setting('synchronous_commit') = 'off' THEN
        setting := set_config('synchronous_commit', 'on', true);
    END IF;
    FOR i IN 1 .. jsonb_array_length(writes) LOOP
        -- 0 uid, 1 id, 2 saga, 3 create, 4 expected token, 5 token, 6 status, 7 owner, 8 due in, 9 version,
        -- 10 events, 11 states, 12 base, 13 landed
        w := writes -> (i - 1);
        states := states OR w -> 11 <> '[]';
        IF w -> 13 <> '0' THEN
            UPDATE sagadsl.saga_transactions SET version = (w -> 9)::integer, updated = clock
            WHERE uid = w ->> 0 AND token = w ->> 5 AND version = (w -> 13)::integer;
            IF FOUND THEN
                held[i] := (w -> 13)::integer;
                CONTINUE;
            END IF;
        END IF;
        held[i] := 0;
        IF (w -> 3)::boolean THEN
            INSERT INTO sagadsl.saga_transactions
            VALUES (w ->> 0, w ->> 1, w ->> 2, w ->> 6, w ->> 7, w ->> 5, (w -> 9)::integer,
                    clock + (w ->> 8)::double precision, clock, clock, clock)
            ON CONFLICT DO NOTHING;
            CONTINUE WHEN FOUND;
        END IF;
        UPDATE sagadsl.saga_transactions
        SET status = w ->> 6, owner = w ->> 7, token = w ->> 5, version = (w -> 9)::integer,
            due = clock + (w ->> 8)::double precision, updated = clock,
            since = CASE WHEN status = w ->> 6 THEN since ELSE clock END
        WHERE uid = w ->> 0 AND ((token = w ->> 5 AND version <= (w -> 9)::integer)
                              OR (token = w ->> 4 AND version = (w -> 12)::integer));
        IF NOT FOUND THEN
            held[i] := NULL;
        END IF;
    END LOOP;
    INSERT INTO sagadsl.saga_events
    SELECT b.x ->> 0, (e -> 0)::integer, e ->> 1, (e ->> 2)::integer, e ->> 3, e ->> 4, e ->> 5, clock
    FROM jsonb_array_elements(writes) WITH ORDINALITY b (x, n), jsonb_array_elements(b.x -> 10) e
    WHERE (e -> 0)::integer > held[n]
    ON CONFLICT DO NOTHING;
    IF states THEN
        INSERT INTO sagadsl.saga_states
        SELECT b.x ->> 0, (s -> 0)::integer, s ->> 1, s ->> 2
        FROM jsonb_array_elements(writes) WITH ORDINALITY b (x, n), jsonb_array_elements(b.x -> 11) s
        WHERE held[n] IS NOT NULL
        ON CONFLICT (uid, slot) DO UPDATE SET attributes = excluded.attributes;
    END IF;
    RETURN array_positions(held, NULL);
END $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE sagadsl.saga_alerts (
    uid text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL,
    expires double precision
);

CREATE TABLE sagadsl.saga_events (
    uid text NOT NULL COLLATE pg_catalog."C",
    seq integer NOT NULL,
    kind text NOT NULL,
    step integer,
    direction text,
    data text,
    value text,
    at double precision NOT NULL
);

CREATE TABLE sagadsl.saga_flags (
    uid text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL,
    step integer NOT NULL,
    detail text NOT NULL
);

CREATE TABLE sagadsl.saga_leases (
    owner text NOT NULL,
    renewed double precision NOT NULL,
    seconds double precision NOT NULL
);

CREATE TABLE sagadsl.saga_schema (
    version integer NOT NULL
);

CREATE TABLE sagadsl.saga_states (
    uid text NOT NULL COLLATE pg_catalog."C",
    slot integer NOT NULL,
    saga text NOT NULL,
    attributes text NOT NULL
);

CREATE TABLE sagadsl.saga_transactions (
    uid text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    saga text NOT NULL,
    status sagadsl.saga_status NOT NULL,
    owner text,
    token text NOT NULL,
    version integer NOT NULL,
    due double precision,
    created double precision NOT NULL,
    updated double precision NOT NULL,
    since double precision NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.01', vacuum_index_cleanup='true');

INSERT INTO sagadsl.saga_alerts VALUES ('0663e953c97cbfb6035b9172633a1454', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663e953ce7eeb57cca77e44367612f9', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663e954060c5332b216f62cde785b05', 'failed', NULL);

INSERT INTO sagadsl.saga_events VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836800);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836800.003775);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836800.015161);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836800.015161);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836800.02474);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836800.02474);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 7, 'returned', 2, 'forward', NULL, 'null', 1577836800.027463);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 8, 'status', NULL, NULL, '{"to":"completed"}', NULL, 1577836800.027463);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836800.157325);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836800.17427);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836800.177137);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836800.177137);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836800.1796088);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836800.1796088);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 7, 'rejected', 2, 'forward', '{"error":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836800.187243);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 8, 'status', NULL, NULL, '{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836800.187243);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 9, 'started', 1, 'compensate', NULL, NULL, 1577836800.187243);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 10, 'returned', 1, 'compensate', NULL, NULL, 1577836800.199084);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 11, 'started', 0, 'compensate', NULL, NULL, 1577836800.199084);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 12, 'returned', 0, 'compensate', NULL, NULL, 1577836800.201999);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c6d8aafc536905db206d047a', 13, 'status', NULL, NULL, '{"to":"compensated"}', NULL, 1577836800.201999);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836800.325266);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836800.3320599);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836800.3438358);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836800.3438358);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836800.346834);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836800.346834);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 7, 'rejected', 2, 'forward', '{"error":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836800.358263);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 8, 'status', NULL, NULL, '{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836800.358263);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 9, 'started', 1, 'compensate', NULL, NULL, 1577836800.358263);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 10, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836800.37424);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 11, 'started', 1, 'compensate', NULL, NULL, 1577836800.376158);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 12, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836800.384721);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 13, 'gave_up', 1, 'compensate', NULL, NULL, 1577836800.384721);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 14, 'status', NULL, NULL, '{"to":"compensation_failed"}', NULL, 1577836800.384721);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836800.5094059);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836800.51681);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836800.527051);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836800.527051);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 5, 'failed', 1, 'forward', '{"error":"ConnectionError: charge says no"}', NULL, 1577836800.531172);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 6, 'status', NULL, NULL, '{"to":"compensating","trigger":"ConnectionError: charge says no"}', NULL, 1577836800.531172);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 7, 'in_doubt', 1, NULL, '{"name":"charge"}', NULL, 1577836800.531172);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 8, 'started', 0, 'compensate', NULL, NULL, 1577836800.531172);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 9, 'returned', 0, 'compensate', NULL, NULL, 1577836800.538985);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 10, 'status', NULL, NULL, '{"to":"compensated"}', NULL, 1577836800.538985);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836800.654567);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836800.661335);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836800.6753309);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836800.6753309);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 5, 'failed', 1, 'forward', '{"error":"ConnectionError: charge says no"}', NULL, 1577836800.683352);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 6, 'status', NULL, NULL, '{"to":"compensating","trigger":"ConnectionError: charge says no"}', NULL, 1577836800.683352);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 7, 'in_doubt', 1, NULL, '{"name":"charge"}', NULL, 1577836800.683352);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 8, 'started', 0, 'compensate', NULL, NULL, 1577836800.683352);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 9, 'returned', 0, 'compensate', NULL, NULL, 1577836800.6990519);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ce7eeb57cca77e44367612f9', 10, 'status', NULL, NULL, '{"to":"compensated"}', NULL, 1577836800.6990519);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836800.8424098);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836800.846318);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836800.851558);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836800.851558);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836800.853262);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836800.853262);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 7, 'rejected', 2, 'forward', '{"error":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836800.8561559);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 8, 'status', NULL, NULL, '{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836800.8561559);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 9, 'started', 1, 'compensate', NULL, NULL, 1577836800.8561559);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 10, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836800.8629189);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 11, 'started', 1, 'compensate', NULL, NULL, 1577836800.863715);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 12, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836800.8651729);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 13, 'gave_up', 1, 'compensate', NULL, NULL, 1577836800.8651729);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 14, 'status', NULL, NULL, '{"to":"compensation_failed"}', NULL, 1577836800.8651729);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836800.99469);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836801.002194);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836801.0113828);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836801.0113828);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836801.022238);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836801.022238);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 7, 'rejected', 2, 'forward', '{"error":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836801.026747);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 8, 'status', NULL, NULL, '{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836801.026747);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 9, 'started', 1, 'compensate', NULL, NULL, 1577836801.026747);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 10, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836801.034226);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 11, 'started', 1, 'compensate', NULL, NULL, 1577836801.037057);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 12, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836801.043552);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 13, 'gave_up', 1, 'compensate', NULL, NULL, 1577836801.043552);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 14, 'status', NULL, NULL, '{"to":"compensation_failed"}', NULL, 1577836801.043552);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836801.179184);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836801.187559);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836801.203511);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836801.203511);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836801.2093658);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836801.2093658);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 7, 'rejected', 2, 'forward', '{"error":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836801.2167199);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 8, 'status', NULL, NULL, '{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836801.2167199);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 9, 'started', 1, 'compensate', NULL, NULL, 1577836801.2167199);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 10, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836801.2316139);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 11, 'started', 1, 'compensate', NULL, NULL, 1577836801.234273);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 12, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836801.2431688);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 13, 'gave_up', 1, 'compensate', NULL, NULL, 1577836801.2431688);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 14, 'status', NULL, NULL, '{"to":"compensation_failed"}', NULL, 1577836801.2431688);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 1, 'began', NULL, NULL, '{"name":"Order","run":true,"actor":"shop"}', NULL, 1577836801.361918);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836801.369596);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836801.383386);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836801.383386);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836801.3894708);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836801.3894708);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 7, 'returned', 2, 'forward', NULL, 'null', 1577836801.402937);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 8, 'status', NULL, NULL, '{"to":"completed"}', NULL, 1577836801.402937);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 1, 'began', NULL, NULL, '{"name":"PatientOrder","run":true,"actor":"shop","hand_off_after":2.0}', NULL, 1577836801.523939);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836801.5301878);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836801.5434868);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836801.5434868);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836801.5469148);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836801.5469148);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 7, 'rejected', 2, 'forward', '{"error":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836801.559228);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 8, 'status', NULL, NULL, '{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}', NULL, 1577836801.559228);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 9, 'started', 1, 'compensate', NULL, NULL, 1577836801.559228);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 10, 'failed', 1, 'compensate', '{"error":"ConnectionError: refund says no"}', NULL, 1577836801.566567);
INSERT INTO sagadsl.saga_events VALUES ('0663e953dbad4729d8d22c732259e104', 11, 'released', NULL, NULL, NULL, NULL, 1577836803.559579);
INSERT INTO sagadsl.saga_events VALUES ('0663e953fc458a297d6a2db7797f47e2', 1, 'began', NULL, NULL, '{"name":"Order","actor":"shop"}', NULL, 1577836803.625908);
INSERT INTO sagadsl.saga_events VALUES ('0663e953fc458a297d6a2db7797f47e2', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836803.631768);
INSERT INTO sagadsl.saga_events VALUES ('0663e953fc458a297d6a2db7797f47e2', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836803.643293);
INSERT INTO sagadsl.saga_events VALUES ('0663e953fc458a297d6a2db7797f47e2', 4, 'status', NULL, NULL, '{"to":"paused"}', NULL, 1577836803.644089);
INSERT INTO sagadsl.saga_events VALUES ('0663e953fdcc28881ca039ee31bfc7bc', 1, 'began', NULL, NULL, '{"name":"Order","actor":"shop"}', NULL, 1577836803.749323);
INSERT INTO sagadsl.saga_events VALUES ('0663e953fdcc28881ca039ee31bfc7bc', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836803.754879);
INSERT INTO sagadsl.saga_events VALUES ('0663e953fdcc28881ca039ee31bfc7bc', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836803.757755);
INSERT INTO sagadsl.saga_events VALUES ('0663e953fdcc28881ca039ee31bfc7bc', 4, 'status', NULL, NULL, '{"to":"paused"}', NULL, 1577836803.762742);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ff8e04a2ef9da4a80a025728', 1, 'began', NULL, NULL, '{"name":"values","actor":"shop"}', NULL, 1577836803.8611898);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ff8e04a2ef9da4a80a025728', 2, 'started', 0, 'forward', '{"name":"keep","code":["tests.formats.v1.app.keep"],"compensation":"drop"}', '{"values":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}', 1577836803.868675);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ff8e04a2ef9da4a80a025728', 3, 'returned', 0, 'forward', NULL, '{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}', 1577836803.8799229);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ff8e04a2ef9da4a80a025728', 4, 'started', 1, 'forward', '{"name":"reserve","compensation":"release","slot":1}', NULL, 1577836803.88153);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ff8e04a2ef9da4a80a025728', 5, 'returned', 1, 'forward', NULL, '"stock-1"', 1577836803.884583);
INSERT INTO sagadsl.saga_events VALUES ('0663e953ff8e04a2ef9da4a80a025728', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall","slot":1}', '{"charge":"receipt-0"}', 1577836803.890178);
INSERT INTO sagadsl.saga_events VALUES ('0663e9540165d27b2e8b388bcd6cd2e1', 1, 'began', NULL, NULL, '{"name":"ResumableOrder","run":true,"actor":"shop"}', NULL, 1577836803.970777);
INSERT INTO sagadsl.saga_events VALUES ('0663e9540165d27b2e8b388bcd6cd2e1', 2, 'started', 0, 'forward', '{"name":"reserve","compensation":"release"}', NULL, 1577836803.979132);
INSERT INTO sagadsl.saga_events VALUES ('0663e9540165d27b2e8b388bcd6cd2e1', 3, 'returned', 0, 'forward', NULL, '"stock-1"', 1577836803.982555);
INSERT INTO sagadsl.saga_events VALUES ('0663e9540165d27b2e8b388bcd6cd2e1', 4, 'started', 1, 'forward', '{"name":"charge","compensation":"refund"}', '{"cents":1999}', 1577836803.982555);
INSERT INTO sagadsl.saga_events VALUES ('0663e9540165d27b2e8b388bcd6cd2e1', 5, 'returned', 1, 'forward', NULL, '"receipt-1"', 1577836803.986966);
INSERT INTO sagadsl.saga_events VALUES ('0663e9540165d27b2e8b388bcd6cd2e1', 6, 'started', 2, 'forward', '{"name":"ship","compensation":"recall"}', '{"charge":"receipt-1"}', 1577836803.986966);
INSERT INTO sagadsl.saga_events VALUES ('0663e95402e5918d60be48249427e532', 1, 'began', NULL, NULL, '{"name":"Ticket","run":true,"actor":"shop"}', NULL, 1577836804.056488);
INSERT INTO sagadsl.saga_events VALUES ('0663e95402e5918d60be48249427e532', 2, 'started', 0, 'forward', '{"name":"hold","compensation":"free","confirm":"take"}', NULL, 1577836804.0596828);
INSERT INTO sagadsl.saga_events VALUES ('0663e95402e5918d60be48249427e532', 3, 'returned', 0, 'forward', NULL, '"seat-1"', 1577836804.0648339);
INSERT INTO sagadsl.saga_events VALUES ('0663e95402e5918d60be48249427e532', 4, 'started', 1, 'forward', '{"name":"issue","pivot":true}', NULL, 1577836804.0648339);
INSERT INTO sagadsl.saga_events VALUES ('0663e95402e5918d60be48249427e532', 5, 'returned', 1, 'forward', NULL, '"ticket-1"', 1577836804.0737178);
INSERT INTO sagadsl.saga_events VALUES ('0663e95402e5918d60be48249427e532', 6, 'status', NULL, NULL, '{"to":"completing"}', NULL, 1577836804.0737178);
INSERT INTO sagadsl.saga_events VALUES ('0663e95402e5918d60be48249427e532', 7, 'started', 2, 'forward', '{"name":"mail"}', '{"issue":"ticket-1"}', 1577836804.0737178);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 1, 'began', NULL, NULL, '{"name":"Ticket","run":true,"actor":"shop"}', NULL, 1577836804.1750898);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 2, 'started', 0, 'forward', '{"name":"hold","compensation":"free","confirm":"take"}', NULL, 1577836804.1805508);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 3, 'returned', 0, 'forward', NULL, '"seat-1"', 1577836804.183322);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 4, 'started', 1, 'forward', '{"name":"issue","pivot":true}', NULL, 1577836804.183322);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 5, 'returned', 1, 'forward', NULL, '"ticket-1"', 1577836804.191264);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 6, 'status', NULL, NULL, '{"to":"completing"}', NULL, 1577836804.191264);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 7, 'started', 2, 'forward', '{"name":"mail"}', '{"issue":"ticket-1"}', 1577836804.191264);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 8, 'returned', 2, 'forward', NULL, 'null', 1577836804.1941738);
INSERT INTO sagadsl.saga_events VALUES ('0663e95404757f57b9f6737237400384', 9, 'started', 0, 'confirm', NULL, NULL, 1577836804.1941738);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 1, 'began', NULL, NULL, '{"name":"Ticket","run":true,"actor":"shop"}', NULL, 1577836804.2984);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 2, 'started', 0, 'forward', '{"name":"hold","compensation":"free","confirm":"take"}', NULL, 1577836804.3123639);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 3, 'returned', 0, 'forward', NULL, '"seat-1"', 1577836804.316738);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 4, 'started', 1, 'forward', '{"name":"issue","pivot":true}', NULL, 1577836804.316738);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 5, 'returned', 1, 'forward', NULL, '"ticket-1"', 1577836804.324239);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 6, 'status', NULL, NULL, '{"to":"completing"}', NULL, 1577836804.324239);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 7, 'started', 2, 'forward', '{"name":"mail"}', '{"issue":"ticket-1"}', 1577836804.324239);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 8, 'returned', 2, 'forward', NULL, 'null', 1577836804.326848);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 9, 'started', 0, 'confirm', NULL, NULL, 1577836804.326848);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 10, 'failed', 0, 'confirm', '{"error":"ConnectionError: take says no"}', NULL, 1577836804.328454);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 11, 'started', 0, 'confirm', NULL, NULL, 1577836804.3303418);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 12, 'failed', 0, 'confirm', '{"error":"ConnectionError: take says no"}', NULL, 1577836804.335047);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 13, 'gave_up', 0, 'confirm', NULL, NULL, 1577836804.335047);
INSERT INTO sagadsl.saga_events VALUES ('0663e954060c5332b216f62cde785b05', 14, 'status', NULL, NULL, '{"to":"completion_failed","trigger":"ConnectionError: take says no"}', NULL, 1577836804.335047);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 15, 'resolved', NULL, NULL, '{"actor":"operator","reason":"checked with the bank","mark":"938aa5ebd1fb2e97","standing":["reserve","charge"]}', NULL, 1577836804.3836958);
INSERT INTO sagadsl.saga_events VALUES ('0663e953c97cbfb6035b9172633a1454', 16, 'status', NULL, NULL, '{"to":"resolved"}', NULL, 1577836804.3836958);
INSERT INTO sagadsl.saga_events VALUES ('0663e953cc6a61b176c9845dc68cbe0d', -1, 'doubt_closed', 1, NULL, '{"actor":"operator","reason":"checked with the bank","mark":"2b73e2c811408927"}', NULL, 1577836804.397291);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 15, 'retried', 1, 'compensate', '{"actor":"operator","reason":"checked with the bank","mark":"1d7acfb00a0b26f0","new_key":true}', NULL, 1577836804.4058359);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d3a8bb7732a01ed1b3424472', 16, 'status', NULL, NULL, '{"to":"compensating"}', NULL, 1577836804.4058359);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 15, 'skipped', 1, 'compensate', '{"actor":"operator","reason":"checked with the bank","mark":"d03a4f8259bfc75d"}', NULL, 1577836804.413524);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d650bc6d2af9c030635c54b2', 16, 'status', NULL, NULL, '{"to":"compensating"}', NULL, 1577836804.413524);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 9, 'undo_requested', NULL, NULL, '{"actor":"operator","reason":"checked with the bank","mark":"391e9c7454bfb5ff"}', NULL, 1577836804.418443);
INSERT INTO sagadsl.saga_events VALUES ('0663e953d95e06d984771e6eee9a2840', 10, 'status', NULL, NULL, '{"to":"compensating","trigger":"checked with the bank"}', NULL, 1577836804.418443);

INSERT INTO sagadsl.saga_flags VALUES ('0663e953ce7eeb57cca77e44367612f9', 'in_doubt', 1, 'charge');

INSERT INTO sagadsl.saga_schema VALUES (1);

INSERT INTO sagadsl.saga_states VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953c6d8aafc536905db206d047a', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953c97cbfb6035b9172633a1454', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953ce7eeb57cca77e44367612f9', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953d3a8bb7732a01ed1b3424472', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953d650bc6d2af9c030635c54b2', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953d95e06d984771e6eee9a2840', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953dbad4729d8d22c732259e104', 0, '["tests.formats.v1.app.PatientOrder"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953fc458a297d6a2db7797f47e2', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953fdcc28881ca039ee31bfc7bc', 0, '["tests.formats.v1.app.Order"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e953ff8e04a2ef9da4a80a025728', 1, '["tests.formats.v1.app.Order"]', '{"customer":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}');
INSERT INTO sagadsl.saga_states VALUES ('0663e9540165d27b2e8b388bcd6cd2e1', 0, '["tests.formats.v1.app.ResumableOrder"]', '{"customer":"c-1"}');
INSERT INTO sagadsl.saga_states VALUES ('0663e95402e5918d60be48249427e532', 0, '["tests.formats.v1.app.Ticket"]', '{}');
INSERT INTO sagadsl.saga_states VALUES ('0663e95404757f57b9f6737237400384', 0, '["tests.formats.v1.app.Ticket"]', '{}');
INSERT INTO sagadsl.saga_states VALUES ('0663e954060c5332b216f62cde785b05', 0, '["tests.formats.v1.app.Ticket"]', '{}');

INSERT INTO sagadsl.saga_transactions VALUES ('0663e953d650bc6d2af9c030635c54b2', 'skipped', 'tests.formats.v1.app.Order', 'compensating', NULL, '0bed556419a5720d', 16, 1577836804.413524, 1577836801.179184, 1577836804.413524, 1577836804.413524);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953d95e06d984771e6eee9a2840', 'undone', 'tests.formats.v1.app.Order', 'compensating', NULL, '38ef4557f08c536b', 10, 1577836804.418443, 1577836801.361918, 1577836804.418443, 1577836804.418443);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953c39b7bda0f5f4fcf28f049c3', 'completed', 'tests.formats.v1.app.Order', 'completed', NULL, '235c3470939da1b1', 8, NULL, 1577836800, 1577836800.027463, 1577836800.027463);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953c6d8aafc536905db206d047a', 'compensated', 'tests.formats.v1.app.Order', 'compensated', NULL, '49a968beffe0ed4f', 13, NULL, 1577836800.157325, 1577836800.201999, 1577836800.201999);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953ff8e04a2ef9da4a80a025728', 'crashed-block', 'values', 'running', 'host-31688-b7304f2c', 'cbcbce5942fbdcc8', 6, NULL, 1577836803.8611898, 1577836803.890178, 1577836803.8611898);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953cc6a61b176c9845dc68cbe0d', 'doubt-closed', 'tests.formats.v1.app.Order', 'compensated', NULL, '528615134d0f5ad0', 10, NULL, 1577836800.5094059, 1577836800.538985, 1577836800.538985);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e9540165d27b2e8b388bcd6cd2e1', 'crashed-resumable', 'tests.formats.v1.app.ResumableOrder', 'running', 'host-31706-5a08db7b', 'd7caee78d8a07d39', 6, NULL, 1577836803.970777, 1577836803.986966, 1577836803.970777);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953ce7eeb57cca77e44367612f9', 'in-doubt', 'tests.formats.v1.app.Order', 'compensated', NULL, 'a9649022acb945d4', 10, NULL, 1577836800.654567, 1577836800.6990519, 1577836800.6990519);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e95402e5918d60be48249427e532', 'crashed-past-pivot', 'tests.formats.v1.app.Ticket', 'completing', 'host-31711-16d5cf03', '510382e0d1e70988', 7, NULL, 1577836804.056488, 1577836804.0737178, 1577836804.0737178);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953d12c18b6e27a6f3758af4e5e', 'parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, '5717dad1c7097270', 14, NULL, 1577836800.8424098, 1577836800.8651729, 1577836800.8651729);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953dbad4729d8d22c732259e104', 'in-backoff', 'tests.formats.v1.app.PatientOrder', 'compensating', NULL, '3fd88a9bf8c1a5c9', 11, 1577840401.567502, 1577836801.523939, 1577836803.559579, 1577836801.559228);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e95404757f57b9f6737237400384', 'confirm-owed', 'tests.formats.v1.app.Ticket', 'completing', 'host-31717-a78afde4', '1997693192278996', 9, NULL, 1577836804.1750898, 1577836804.1941738, 1577836804.191264);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953fc458a297d6a2db7797f47e2', 'paused', 'tests.formats.v1.app.Order', 'paused', NULL, '1f679717855bb8a8', 4, 17345836803.64409, 1577836803.625908, 1577836803.644089, 1577836803.644089);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953fdcc28881ca039ee31bfc7bc', 'pause-expired', 'tests.formats.v1.app.Order', 'paused', NULL, '5d6ae9b95b68d981', 4, 1577836863.762742, 1577836803.749323, 1577836803.762742, 1577836803.762742);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e954060c5332b216f62cde785b05', 'confirm-failed', 'tests.formats.v1.app.Ticket', 'completion_failed', NULL, 'bd2972564874ebd0', 14, NULL, 1577836804.2984, 1577836804.335047, 1577836804.335047);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953c97cbfb6035b9172633a1454', 'resolved', 'tests.formats.v1.app.Order', 'resolved', NULL, 'f902b233a7e3ec7a', 16, NULL, 1577836800.325266, 1577836804.3836958, 1577836804.3836958);
INSERT INTO sagadsl.saga_transactions VALUES ('0663e953d3a8bb7732a01ed1b3424472', 'retried', 'tests.formats.v1.app.Order', 'compensating', NULL, 'ed01c8d8a5a86537', 16, 1577836804.4058359, 1577836800.99469, 1577836804.4058359, 1577836804.4058359);

ALTER TABLE ONLY sagadsl.saga_alerts
    ADD CONSTRAINT saga_alerts_pkey PRIMARY KEY (uid, cause);

ALTER TABLE ONLY sagadsl.saga_events
    ADD CONSTRAINT saga_events_pkey PRIMARY KEY (uid, seq);

ALTER TABLE ONLY sagadsl.saga_flags
    ADD CONSTRAINT saga_flags_pkey PRIMARY KEY (uid, cause, step);

ALTER TABLE ONLY sagadsl.saga_leases
    ADD CONSTRAINT saga_leases_pkey PRIMARY KEY (owner);

ALTER TABLE ONLY sagadsl.saga_states
    ADD CONSTRAINT saga_states_pkey PRIMARY KEY (uid, slot);

ALTER TABLE ONLY sagadsl.saga_transactions
    ADD CONSTRAINT saga_transactions_id_key UNIQUE (id);

ALTER TABLE ONLY sagadsl.saga_transactions
    ADD CONSTRAINT saga_transactions_pkey PRIMARY KEY (uid);

CREATE INDEX saga_transactions_due ON sagadsl.saga_transactions USING btree (due, uid) WHERE (due IS NOT NULL);

CREATE INDEX saga_transactions_status ON sagadsl.saga_transactions USING btree (status, uid);

CREATE TRIGGER saga_events_flag AFTER INSERT ON sagadsl.saga_events FOR EACH ROW WHEN ((new.kind = ANY ('{in_doubt,late_outcome,resolved,doubt_closed,claimed,retried,skipped,undo_requested}'::text[]))) EXECUTE FUNCTION sagadsl.saga_flag();

CREATE TRIGGER saga_transactions_prune AFTER DELETE ON sagadsl.saga_transactions FOR EACH ROW EXECUTE FUNCTION sagadsl.saga_prune();

ALTER TABLE ONLY sagadsl.saga_flags
    ADD CONSTRAINT saga_flags_uid_fkey FOREIGN KEY (uid) REFERENCES sagadsl.saga_transactions(uid);
