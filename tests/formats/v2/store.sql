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
	CONSTRAINT saga_status_check CHECK ((VALUE = ANY (ARRAY['queued'::text, 'running'::text, 'suspended'::text, 'paused'::text, 'completing'::text, 'completed'::text, 'completion_failed'::text, 'compensating'::text, 'compensated'::text, 'compensation_failed'::text, 'resolved'::text])));

CREATE FUNCTION sagadsl.saga_identity(relation oid, written_by text) RETURNS text
    LANGUAGE sql
    AS $$
    SELECT concat_ws(':', oid, relation, coalesce(written_by, (txid_current() % 4294967296)::text))
    FROM pg_catalog.pg_database WHERE datname = current_database()
$$;

CREATE FUNCTION sagadsl.saga_in_the_way(wanted text, own text, in_line_since double precision) RETURNS text
    LANGUAGE plpgsql STABLE COST 1
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    other text;
BEGIN
    SELECT t.id INTO other FROM sagadsl.saga_keys k JOIN sagadsl.saga_transactions t ON t.uid = k.uid
    WHERE k.key = wanted AND k.due IS NULL AND k.uid <> own AND (
        t.status NOT IN ('compensated', 'completed', 'resolved')
        OR EXISTS (SELECT 1 FROM sagadsl.saga_flags f
                   WHERE f.uid = k.uid AND (f.cause IN ('in_doubt', 'late_outcome')
                                            OR (f.cause = 'kept' AND t.status = 'compensated'))));
    IF NOT FOUND THEN
        SELECT (SELECT id FROM sagadsl.saga_transactions t WHERE t.uid = k.uid) INTO other
        FROM sagadsl.saga_keys k
        WHERE k.key = wanted AND k.due IS NOT NULL AND (k.due, k.uid) < (in_line_since, own)
          AND (SELECT status FROM sagadsl.saga_transactions t WHERE t.uid = k.uid) = 'queued'
        ORDER BY k.due, k.uid LIMIT 1;
    END IF;
    RETURN other;
END $$;

CREATE FUNCTION sagadsl.saga_log_if(wanted text, statuses text[]) RETURNS TABLE(uid text, id text, saga text, status text, owner text, due double precision, held text, created double precision, since double precision, messages integer, seq integer, writer text, updated double precision, events text, at double precision)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    t sagadsl.saga_transactions;
BEGIN
    SELECT * INTO t FROM sagadsl.saga_transactions one WHERE one.id = wanted;
    IF t.status = ANY (statuses) THEN
        RETURN QUERY SELECT t.uid, t.id, t.saga, t.status::text, t.owner, t.due, t.held, t.created, t.since,
                            t.messages, l.seq, l.writer, t.updated, l.events, l.at
        FROM sagadsl.saga_log l WHERE l.uid = t.uid ORDER BY l.seq;
    END IF;
END $$;

CREATE FUNCTION sagadsl.saga_send(to_id text, new_name text, new_key text, new_value text, new_token text, sealed_for text, receiving text[], flag text, flag_detail text, OUT delivery text, OUT found_status text) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    header sagadsl.saga_transactions;
    clock  double precision;
BEGIN
    PERFORM sagadsl.saga_set_durability(true);
    SELECT * INTO header FROM sagadsl.saga_transactions WHERE id = to_id FOR NO KEY UPDATE;
    found_status := header.status;
    -- The time is taken under the lock, so whoever has waited for the lock knows of all earlier messages.
    clock := date_part('epoch', clock_timestamp());
    IF sealed_for IS NULL AND (SELECT min(key_id) FROM sagadsl.saga_encryption) IS NOT NULL
       AND NOT EXISTS (SELECT 1 FROM sagadsl.saga_messages WHERE uid = header.uid AND token = new_token) THEN
        delivery := 'clear';
    ELSIF header.uid IS NULL OR header.uid <> sealed_for THEN
        delivery := 'unknown';
    ELSIF EXISTS (SELECT 1 FROM sagadsl.saga_messages WHERE uid = header.uid AND token = new_token) THEN
        delivery := 'accepted';
    ELSIF EXISTS (SELECT 1 FROM sagadsl.saga_messages WHERE uid = header.uid AND key = new_key) THEN
        delivery := 'repeat';
    ELSIF header.messages IS NULL OR header.status <> ALL (receiving) THEN
        delivery := 'refused';
    ELSE
        delivery := 'accepted';
        INSERT INTO sagadsl.saga_messages (uid, number, name, key, token, value, at)
        VALUES (header.uid, header.messages + 1, new_name, new_key, new_token, new_value, clock);
        INSERT INTO sagadsl.saga_flags (uid, cause, step, detail)
        VALUES (header.uid, flag, header.messages + 1, flag_detail);
        UPDATE sagadsl.saga_transactions
        SET messages = messages + 1, due = CASE WHEN status = 'suspended' THEN least(due, clock) ELSE due END
        WHERE uid = header.uid;
    END IF;
END $$;

CREATE FUNCTION sagadsl.saga_set_durability(flush boolean) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    setting text;
BEGIN
    IF NOT flush THEN
        setting := set_config('synchronous_commit', 'off', true);
        RETURN false;
    END IF;
    IF current_setting('synchronous_commit') = 'off' THEN
        setting := set_config('synchronous_commit', 'on', true);
    END IF;
    -- A warning is the only sign that the commit's wait for a standby was cancelled.
    IF current_setting('client_min_messages') = 'error' THEN
        setting := set_config('client_min_messages', 'warning', true);
    END IF;
    RETURN true;
END $$;

CREATE FUNCTION sagadsl.saga_write(flush boolean, new_rows json, begun json, moved json, flags json, alerts_to_repeat json, labels json) RETURNS text
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    clock   double precision := date_part('epoch', clock_timestamp());
    landed  text[];
BEGIN
    flush := sagadsl.saga_set_durability(flush);

    IF begun IS NOT NULL THEN
        INSERT INTO sagadsl.saga_transactions
            (uid, id, saga, messages, status, owner, due, created, updated, since)
        SELECT uid, id, saga, messages, status, owner, clock + due_in, clock, clock, clock
        FROM json_to_recordset(begun) AS (
            uid text, id text, saga text, messages integer, status text, owner text, due_in double precision,
            sealed boolean)
        WHERE sealed OR (SELECT min(key_id) FROM sagadsl.saga_encryption) IS NULL
        ON CONFLICT DO NOTHING;
    END IF;

    -- The lock on the row before it keeps a prune from deleting the rest of the log meanwhile.
    WITH added AS (
        INSERT INTO sagadsl.saga_log (uid, seq, writer, at, events)
        SELECT uid, seq, writer, clock, events
        FROM json_to_recordset(new_rows) AS n (uid text, seq integer, writer text, follows text, events text)
        WHERE CASE WHEN seq > 1
            THEN follows = (SELECT writer FROM sagadsl.saga_log l
                            WHERE l.uid = n.uid AND l.seq = n.seq - 1 FOR KEY SHARE)
            ELSE uid = (SELECT uid FROM sagadsl.saga_transactions t WHERE t.uid = n.uid FOR KEY SHARE) END
        ON CONFLICT DO NOTHING
        RETURNING writer)
    SELECT coalesce(array_agg(writer), '{}') INTO landed FROM added;

    IF moved IS NOT NULL THEN
        UPDATE sagadsl.saga_transactions t
        SET status = m.status, owner = m.owner, updated = clock,
            due = CASE WHEN t.messages > m.messages_seen THEN clock ELSE clock + m.due_in END,
            held = CASE WHEN m.finished THEN NULL ELSE t.held END,
            since = CASE WHEN t.status = m.status THEN t.since ELSE clock END
        FROM json_to_recordset(moved) AS m (
            uid text, writer text, status text, owner text, due_in double precision, messages_seen integer,
            finished boolean)
        WHERE t.uid = m.uid AND m.writer = ANY (landed);
    END IF;

    -- A flag without a detail is to be lowered, for one step or for all.
    IF flags IS NOT NULL THEN
        DELETE FROM sagadsl.saga_flags f
        USING json_to_recordset(flags) AS c (uid text, writer text, cause text, step integer, detail text)
        WHERE f.uid = c.uid AND f.cause = c.cause AND f.step = coalesce(c.step, f.step)
          AND c.detail IS NULL AND c.writer = ANY (landed);
        INSERT INTO sagadsl.saga_flags (uid, cause, step, detail)
        SELECT uid, cause, step, detail
        FROM json_to_recordset(flags) AS (uid text, writer text, cause text, step integer, detail text)
        WHERE detail IS NOT NULL AND writer = ANY (landed)
        ON CONFLICT DO NOTHING;
    END IF;

    IF alerts_to_repeat IS NOT NULL THEN
        DELETE FROM sagadsl.saga_alerts a
        USING json_to_recordset(alerts_to_repeat) AS c (uid text, writer text, cause text)
        WHERE a.uid = c.uid AND a.cause = c.cause AND c.writer = ANY (landed);
    END IF;

    IF labels IS NOT NULL THEN
        INSERT INTO sagadsl.saga_labels (uid, name, value)
        SELECT uid, name, value FROM json_to_recordset(labels) AS (uid text, writer text, name text, value text)
        WHERE writer = ANY (landed);
    END IF;

    IF cardinality(landed) = json_array_length(new_rows) THEN
        RETURN '';
    END IF;
    RETURN (SELECT string_agg(writer, ' ') FROM json_to_recordset(new_rows) AS (writer text)
            WHERE writer <> ALL (landed));
END $$;

CREATE FUNCTION sagadsl.saga_write_locking(flush boolean, new_rows json, begun json, moved json, flags json, alerts_to_repeat json, labels json, locking json) RETURNS text
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    own     text := new_rows -> 0 ->> 'uid';
    action  text := locking ->> 'move';
    wanted  text[] := ARRAY(SELECT json_array_elements_text(locking -> 'keys'));
    one     text;
    since   double precision;
    refused text;
BEGIN
    IF action = 'take' THEN
        -- Takers of a key go one after another. Each locks in the same order, so none can deadlock.
        PERFORM pg_advisory_xact_lock(1396787009, hash)
        FROM (SELECT hashtext(key) AS hash FROM unnest(wanted) AS key ORDER BY 1) hashes;
        FOREACH one IN ARRAY wanted LOOP
            since := coalesce((SELECT due FROM sagadsl.saga_keys WHERE uid = own AND key = one),
                              date_part('epoch', clock_timestamp()));
            IF sagadsl.saga_in_the_way(one, own, since) IS NOT NULL THEN
                RETURN new_rows -> 0 ->> 'writer';
            END IF;
        END LOOP;
    END IF;

    refused := sagadsl.saga_write(flush, new_rows, begun, moved, flags, alerts_to_repeat, labels);
    IF refused = '' THEN
        DELETE FROM sagadsl.saga_keys WHERE uid = own;
        IF action = 'take' THEN
            DELETE FROM sagadsl.saga_keys WHERE key = ANY (wanted) AND due IS NULL;
            INSERT INTO sagadsl.saga_keys (uid, key) SELECT own, unnest(wanted);
        ELSIF action = 'wait' THEN
            INSERT INTO sagadsl.saga_keys (uid, key, due, expires)
            SELECT own, unnest(wanted), due, created + (locking ->> 'gives_up_in')::double precision
            FROM sagadsl.saga_transactions WHERE uid = own;
        END IF;
    END IF;
    RETURN refused;
END $$;

CREATE FUNCTION sagadsl.saga_write_row(flush boolean, log_uid text, new_seq integer, new_writer text, follows text, new_events text) RETURNS text
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET lock_timeout TO '2s'
    AS $$
BEGIN
    flush := sagadsl.saga_set_durability(flush);
    INSERT INTO sagadsl.saga_log (uid, seq, writer, at, events)
    SELECT uid, new_seq, new_writer, date_part('epoch', clock_timestamp()), new_events FROM sagadsl.saga_log
    WHERE uid = log_uid AND seq = new_seq - 1 AND writer = follows FOR KEY SHARE
    ON CONFLICT DO NOTHING;
    RETURN CASE WHEN FOUND THEN '' ELSE new_writer END;
END $$;

CREATE FUNCTION sagadsl.saga_write_submitted(new_rows json, begun json, labels json, locking json) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    refused text;
    first   text;
BEGIN
    LOOP
        BEGIN
            refused := CASE WHEN locking IS NULL
                THEN sagadsl.saga_write(true, new_rows, begun, NULL, NULL, NULL, labels)
                ELSE sagadsl.saga_write_locking(true, new_rows, begun, NULL, NULL, NULL, labels, locking) END;
            IF refused = '' THEN
                RETURN NULL;
            END IF;
            IF NOT (begun -> 0 ->> 'sealed')::boolean AND EXISTS (SELECT 1 FROM sagadsl.saga_encryption) THEN
                RETURN '[]';
            END IF;
            SELECT json_build_array(uid, status, saga, (
                SELECT json_agg(events ORDER BY seq) FROM sagadsl.saga_log l
                WHERE l.uid = t.uid AND seq IN (1, 2)))
            INTO first FROM sagadsl.saga_transactions t WHERE id = begun -> 0 ->> 'id';
            IF first IS NOT NULL THEN
                RETURN first;
            END IF;
        EXCEPTION WHEN lock_not_available THEN
            NULL;  -- Another transaction has submitted this id, and has yet to commit or roll back.
        END;
    END LOOP;
END $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE sagadsl.saga_alerts (
    uid text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL,
    expires double precision
);

CREATE TABLE sagadsl.saga_encryption (
    key_id text NOT NULL
);

CREATE TABLE sagadsl.saga_flags (
    uid text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL,
    step integer NOT NULL,
    detail text NOT NULL
);

CREATE TABLE sagadsl.saga_keys (
    uid text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    due double precision,
    expires double precision
);

CREATE TABLE sagadsl.saga_labels (
    uid text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE sagadsl.saga_leases (
    owner text NOT NULL,
    renewed double precision NOT NULL,
    seconds double precision NOT NULL
);

CREATE TABLE sagadsl.saga_log (
    uid text NOT NULL COLLATE pg_catalog."C",
    seq integer NOT NULL,
    writer text NOT NULL,
    at double precision NOT NULL,
    events text NOT NULL
);

CREATE TABLE sagadsl.saga_messages (
    uid text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    name text NOT NULL,
    key text COLLATE pg_catalog."C",
    token text NOT NULL,
    value text NOT NULL,
    at double precision NOT NULL
);

CREATE TABLE sagadsl.saga_schema (
    version integer NOT NULL,
    identity text NOT NULL,
    migrated double precision
);

CREATE TABLE sagadsl.saga_sign_outs (
    session text NOT NULL,
    expires double precision NOT NULL
);

CREATE TABLE sagadsl.saga_transactions (
    uid text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    saga text NOT NULL COLLATE pg_catalog."C",
    status sagadsl.saga_status NOT NULL,
    owner text,
    due double precision,
    held text,
    created double precision NOT NULL,
    updated double precision NOT NULL,
    since double precision NOT NULL,
    messages integer
)
WITH (autovacuum_vacuum_scale_factor='0.01', vacuum_index_cleanup='true');

CREATE TABLE sagadsl.saga_writers (
    owner text NOT NULL,
    key_id text NOT NULL
);

INSERT INTO sagadsl.saga_alerts VALUES ('0663edfeafb52332d0d9f5e206aa9794', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663edfeb8206d086aa760431715890b', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663edfeb92c845cea2770013761e9bd', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663edfeba1afe2d3adc99a59b44d8bc', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663edfebb2269f4269e05c4b27eca18', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663edfee2f8c49ed28f76fd98777186', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663edfee8ce11dc293537819f0add1b', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 'failed', NULL);

INSERT INTO sagadsl.saga_encryption VALUES ('743d3f78');
INSERT INTO sagadsl.saga_encryption VALUES ('5e97202b');

INSERT INTO sagadsl.saga_flags VALUES ('0663edfeae95bb0e0404cdc5943c40d0', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('0663edfeafb52332d0d9f5e206aa9794', 'unreceived', 3, '"tip"');
INSERT INTO sagadsl.saga_flags VALUES ('0663edfeb37442eadba946d504774047', 'unloadable', -1, '"Unknown step ''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since''. Import the module that defines it; if it was renamed or moved, give it aliases=[''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since'']."');
INSERT INTO sagadsl.saga_flags VALUES ('0663edfead5e33bcb2421bec16b9d994', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('0663edfeba1afe2d3adc99a59b44d8bc', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('0663edfee8ce11dc293537819f0add1b', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('0663edfeee8c7cf7a97b50970a2b9308', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('0663edfee7dbc2e52f516239ab042f17', 'kept', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('0663edfee8ce11dc293537819f0add1b', 'late_outcome', 1, '"charge"');

INSERT INTO sagadsl.saga_keys VALUES ('0663edfea818adcfe23b7fb768e69b76', 'account-3', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('0663edfee57b94f0552996b662fc3c91', 'account-1', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('0663edfee57b94f0552996b662fc3c91', 'account-2', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('0663edfee60dd023247c67b161cfba48', 'account-1', 1577836803.984334, 17345836803.984337);

INSERT INTO sagadsl.saga_labels VALUES ('0663edfea818adcfe23b7fb768e69b76', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('0663edfea818adcfe23b7fb768e69b76', 'région', 'Zoë''s');
INSERT INTO sagadsl.saga_labels VALUES ('0663edfee4d33ed17a473a70ee1e0339', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('0663edfee4d33ed17a473a70ee1e0339', 'région', 'Zoë''s');

INSERT INTO sagadsl.saga_leases VALUES ('host-3289-389449aa', 1577836803.597382, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-3294-f9c62564', 1577836803.65237, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-3299-41a8fd19', 1577836803.695834, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-3304-6451e760', 1577836803.736512, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-3320-a2349ed3', 1577836803.868963, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-3367-8e03fe7f', 1577836804.218565, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-3377-5003b328', 1577836804.371388, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-3402-c9b0c325', 1577836804.456755, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-3483-aea73bb4', 1577836804.774429, 1);

INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 8, 'f2b4e6fb0ae837b4', 1577836800.0546541, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb2783ff436aab505865a6dce', 3, 'e8b221c4f9b0f56b', 1577836800.611807, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 7, 'aae5b6450ce7baea', 1577836800.990211, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 3, '02f34da3675b30aa', 1577836800.542033, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 9, 'a042a83aafc9271c', 1577836800.315063, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeae95bb0e0404cdc5943c40d0', 1, '758cfad83792f159', 1577836800.352807, 'began			{"name":"Trial","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Trial"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeae95bb0e0404cdc5943c40d0', 2, '79b3d0d3a7b213b7', 1577836800.385139, 'claimed			{"by":"host-3166-984ad393"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeae95bb0e0404cdc5943c40d0', 3, '79b3d0d3a7b213b7', 1577836800.38855, 'started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeae95bb0e0404cdc5943c40d0', 4, '79b3d0d3a7b213b7', 1577836800.390132, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeae95bb0e0404cdc5943c40d0', 5, '79b3d0d3a7b213b7', 1577836800.392195, 'waiting			{"until":1577840400.391768}	
status			{"to":"suspended","due_in":3599.9998319149017}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 1, '181fdb6524a8b8b1', 1577836800.424267, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 2, '49ef3ea99f05f2e5', 1577836800.456219, 'claimed			{"by":"host-3172-0dbefea9"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 3, '49ef3ea99f05f2e5', 1577836800.4595811, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 4, '49ef3ea99f05f2e5', 1577836800.461113, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 6, '49ef3ea99f05f2e5', 1577836800.463984, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 3, 'f2b4e6fb0ae837b4', 1577836800.0474231, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 4, 'f2b4e6fb0ae837b4', 1577836800.049159, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 5, 'f2b4e6fb0ae837b4', 1577836800.0516741, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 6, 'f2b4e6fb0ae837b4', 1577836800.052542, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 1, '246b5283a488bdfb', 1577836800, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"lock":["account-3"],"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 2, 'f2b4e6fb0ae837b4', 1577836800.0436451, 'claimed			{"by":"host-3109-7e249c75"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeb3d5c0a254ea8ff5abd9d71', 4, 'c4a2d260bd168beb', 1577836804.31886, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 7, 'f2b4e6fb0ae837b4', 1577836800.053889, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 9, 'f2b4e6fb0ae837b4', 1577836800.056621, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 10, 'f2b4e6fb0ae837b4', 1577836800.0577621, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfea818adcfe23b7fb768e69b76', 11, 'f2b4e6fb0ae837b4', 1577836800.058182, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 1, '7b98b97354e53e98', 1577836800.108989, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 2, 'b3da9721a6811f91', 1577836800.138456, 'claimed			{"by":"host-3128-47f4ee94"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 3, 'b3da9721a6811f91', 1577836800.1425261, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 4, 'b3da9721a6811f91', 1577836800.144198, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 5, 'b3da9721a6811f91', 1577836800.146594, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 6, 'b3da9721a6811f91', 1577836800.1476111, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 7, 'b3da9721a6811f91', 1577836800.149159, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 8, 'b3da9721a6811f91', 1577836800.150604, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: charge says no"}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 9, 'b3da9721a6811f91', 1577836800.152041, 'branch_failed			{"parallel":"/0","failed":1}	
started	1	compensate	{"reason":"sagadsl.core.errors.Rejected: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 10, 'b3da9721a6811f91', 1577836800.153059, 'returned	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeba1afe2d3adc99a59b44d8bc', 5, '1b27a3cdcd7c6c66', 1577836801.119827, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeaadab42a1f532bf30f95911a', 11, 'b3da9721a6811f91', 1577836800.1539621, 'outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: charge says no"}	
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 1, '6471aec7228d8699', 1577836800.19335, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 2, '5b785a8e6382b2df', 1577836800.223666, 'claimed			{"by":"host-3150-d452ec17"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 3, '5b785a8e6382b2df', 1577836800.227784, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 4, '5b785a8e6382b2df', 1577836800.229576, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 5, '5b785a8e6382b2df', 1577836800.232022, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 6, '5b785a8e6382b2df', 1577836800.232984, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 7, '5b785a8e6382b2df', 1577836800.234395, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 8, '5b785a8e6382b2df', 1577836800.2352, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', 9, '5b785a8e6382b2df', 1577836800.237247, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 1, '3ae88b269ef09b6e', 1577836800.274264, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 2, 'a042a83aafc9271c', 1577836800.303051, 'claimed			{"by":"host-3158-512ba354"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 3, 'a042a83aafc9271c', 1577836800.306279, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 4, 'a042a83aafc9271c', 1577836800.307805, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 5, 'a042a83aafc9271c', 1577836800.310013, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 6, 'a042a83aafc9271c', 1577836800.310949, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 7, 'a042a83aafc9271c', 1577836800.312582, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', 8, 'a042a83aafc9271c', 1577836800.313235, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 5, '49ef3ea99f05f2e5', 1577836800.463064, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 7, '49ef3ea99f05f2e5', 1577836800.465213, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 8, '49ef3ea99f05f2e5', 1577836800.465802, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 9, '49ef3ea99f05f2e5', 1577836800.467531, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 10, '49ef3ea99f05f2e5', 1577836800.4684691, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', 11, '49ef3ea99f05f2e5', 1577836800.468877, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb2783ff436aab505865a6dce', 1, 'e8b221c4f9b0f56b', 1577836800.6052701, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb2783ff436aab505865a6dce', 2, 'e8b221c4f9b0f56b', 1577836800.609687, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb2783ff436aab505865a6dce', 4, 'e8b221c4f9b0f56b', 1577836800.612588, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb37442eadba946d504774047', 1, '027a4bd80390b117', 1577836800.670406, 'began			{"name":"lost","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb37442eadba946d504774047', 2, '027a4bd80390b117', 1577836800.67376, 'started	0	forward	{"name":"removed_since","code":["tests.formats.v2.write.with_a_lost_step.<locals>.removed_since","first-4ac65b807319"],"compensation":"undo"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb37442eadba946d504774047', 3, '027a4bd80390b117', 1577836800.675229, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb37442eadba946d504774047', 4, '027a4bd80390b117', 1577836800.67597, 'status			{"to":"paused","timeout":0.001}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb37442eadba946d504774047', -1, '6577d42a8a06c4ed', 1577836800.739788, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeae95bb0e0404cdc5943c40d0', -1, '7008d547d5f82d90', 1577836800.752036, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', -1, '618a6c8b8d71a79e', 1577836800.7606661, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeac23c107ca7dabca366104d1', -1, '19f70dd526dbb008', 1577836800.769774, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfead5e33bcb2421bec16b9d994', -2, 'efc9fbab5e22d6a2', 1577836800.779019, 'send_requested			{"actor":"operator","reason":"checked with the bank","name":"approval"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 4, '02f34da3675b30aa', 1577836800.5437021, 'returned	0	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeafb52332d0d9f5e206aa9794', -1, 'd47e21202d18c51e', 1577836800.789308, 'message_closed			{"actor":"operator","reason":"checked with the bank","message":2,"name":"tip"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 1, '3039e1ad90aa3427', 1577836800.50788, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 2, '02f34da3675b30aa', 1577836800.538223, 'claimed			{"by":"host-3181-134fc546"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 5, '02f34da3675b30aa', 1577836800.545957, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 6, '02f34da3675b30aa', 1577836800.546933, 'returned	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 7, '02f34da3675b30aa', 1577836800.548458, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 8, '02f34da3675b30aa', 1577836800.54935, 'returned	2	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 9, '02f34da3675b30aa', 1577836800.551554, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 10, '02f34da3675b30aa', 1577836800.552671, 'returned	3	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 11, '02f34da3675b30aa', 1577836800.553108, 'outcome				
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 12, '9fa872c40b90ae1b', 1577836800.803176, 'forgotten			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb654028b45dcee7a1a0b9045', 1, 'e52ca079ff9e4a11', 1577836800.858252, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb654028b45dcee7a1a0b9045', 2, 'e52ca079ff9e4a11', 1577836800.863537, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb654028b45dcee7a1a0b9045', 3, 'e52ca079ff9e4a11', 1577836800.865665, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb654028b45dcee7a1a0b9045', 4, 'e52ca079ff9e4a11', 1577836800.866674, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb654028b45dcee7a1a0b9045', 5, 'e52ca079ff9e4a11', 1577836800.8675861, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb7380e5d60bd9c2ad82c775d', 1, 'cafe6e244e2d5dd8', 1577836800.916191, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb7380e5d60bd9c2ad82c775d', 2, 'cafe6e244e2d5dd8', 1577836800.921052, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb7380e5d60bd9c2ad82c775d', 3, 'cafe6e244e2d5dd8', 1577836800.923485, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb7380e5d60bd9c2ad82c775d', 4, 'cafe6e244e2d5dd8', 1577836800.9248521, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb7380e5d60bd9c2ad82c775d', 5, 'cafe6e244e2d5dd8', 1577836800.926681, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb7380e5d60bd9c2ad82c775d', 6, 'cafe6e244e2d5dd8', 1577836800.929155, 'returned	1	compensate		
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb7380e5d60bd9c2ad82c775d', 7, 'cafe6e244e2d5dd8', 1577836800.92986, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 1, 'aae5b6450ce7baea', 1577836800.97546, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 2, 'aae5b6450ce7baea', 1577836800.980757, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 3, 'aae5b6450ce7baea', 1577836800.983294, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 4, 'aae5b6450ce7baea', 1577836800.984581, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 5, 'aae5b6450ce7baea', 1577836800.986597, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 6, 'aae5b6450ce7baea', 1577836800.989683, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 8, 'aae5b6450ce7baea', 1577836800.994127, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb92c845cea2770013761e9bd', 1, 'b65079bd97d78ebb', 1577836801.044378, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb92c845cea2770013761e9bd', 2, 'b65079bd97d78ebb', 1577836801.049567, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb92c845cea2770013761e9bd', 3, 'b65079bd97d78ebb', 1577836801.051664, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb92c845cea2770013761e9bd', 4, 'b65079bd97d78ebb', 1577836801.053564, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb92c845cea2770013761e9bd', 5, 'b65079bd97d78ebb', 1577836801.0574431, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeba1afe2d3adc99a59b44d8bc', 1, '1b27a3cdcd7c6c66', 1577836801.1054451, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeba1afe2d3adc99a59b44d8bc', 2, '1b27a3cdcd7c6c66', 1577836801.110527, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeba1afe2d3adc99a59b44d8bc', 3, '1b27a3cdcd7c6c66', 1577836801.113, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeba1afe2d3adc99a59b44d8bc', 4, '1b27a3cdcd7c6c66', 1577836801.115523, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebb2269f4269e05c4b27eca18', 1, '8c864058dd6e6f0b', 1577836801.1732981, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebb2269f4269e05c4b27eca18', 2, '8c864058dd6e6f0b', 1577836801.178355, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebb2269f4269e05c4b27eca18', 3, '8c864058dd6e6f0b', 1577836801.180696, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebb2269f4269e05c4b27eca18', 4, '8c864058dd6e6f0b', 1577836801.181813, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebb2269f4269e05c4b27eca18', 5, '8c864058dd6e6f0b', 1577836801.1836061, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebb2269f4269e05c4b27eca18', 6, '8c864058dd6e6f0b', 1577836801.186475, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebb2269f4269e05c4b27eca18', 7, '8c864058dd6e6f0b', 1577836801.1869981, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebb2269f4269e05c4b27eca18', 8, '8c864058dd6e6f0b', 1577836801.1880631, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 1, 'efd63a2a42a192e5', 1577836801.235548, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 2, 'efd63a2a42a192e5', 1577836801.239791, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 3, 'efd63a2a42a192e5', 1577836801.242139, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 4, 'efd63a2a42a192e5', 1577836801.243035, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 5, 'efd63a2a42a192e5', 1577836801.244662, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 6, 'efd63a2a42a192e5', 1577836801.2468421, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 7, 'efd63a2a42a192e5', 1577836801.247231, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 8, 'efd63a2a42a192e5', 1577836801.248213, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 1, 'e56b2f885c930a6a', 1577836801.300134, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 2, 'e56b2f885c930a6a', 1577836801.305222, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 3, 'e56b2f885c930a6a', 1577836801.307468, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 4, 'e56b2f885c930a6a', 1577836801.308615, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 5, 'e56b2f885c930a6a', 1577836801.3101661, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 6, 'e56b2f885c930a6a', 1577836801.313272, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 7, 'e56b2f885c930a6a', 1577836801.31377, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 8, 'e56b2f885c930a6a', 1577836801.314909, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebe16043060af32ae962f6546', 1, '74c07b9fad036621', 1577836801.3672051, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebe16043060af32ae962f6546', 2, '74c07b9fad036621', 1577836801.372307, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebe16043060af32ae962f6546', 3, '74c07b9fad036621', 1577836801.374754, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebe16043060af32ae962f6546', 4, '74c07b9fad036621', 1577836801.376053, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebe16043060af32ae962f6546', 5, '74c07b9fad036621', 1577836801.377105, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebef7792235b8003f34b68350', 1, '34374a9396b4a193', 1577836801.424558, 'began			{"name":"PatientOrder","run":true,"actor":"shop","hand_off_after":2.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebef7792235b8003f34b68350', 2, '34374a9396b4a193', 1577836801.429835, 'state			{"slot":0,"saga":["tests.formats.v1.app.PatientOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebef7792235b8003f34b68350', 3, '34374a9396b4a193', 1577836801.432416, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebef7792235b8003f34b68350', 4, '34374a9396b4a193', 1577836801.433631, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebef7792235b8003f34b68350', 5, '34374a9396b4a193', 1577836801.435668, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebef7792235b8003f34b68350', 6, '34374a9396b4a193', 1577836801.438684, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebef7792235b8003f34b68350', 7, '34374a9396b4a193', 1577836803.436801, 'released			{"due_in":3598.003}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfede718761c13f6be14431cace', 1, 'da9607a3ca6142fc', 1577836803.487088, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfede718761c13f6be14431cace', 2, 'da9607a3ca6142fc', 1577836803.491821, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfede718761c13f6be14431cace', 3, 'da9607a3ca6142fc', 1577836803.493774, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfede718761c13f6be14431cace', 4, 'da9607a3ca6142fc', 1577836803.494554, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfedf4ed521fbe57d911557721f', 1, '4dc60e200f82c33c', 1577836803.543498, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfedf4ed521fbe57d911557721f', 2, '4dc60e200f82c33c', 1577836803.548034, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfedf4ed521fbe57d911557721f', 3, '4dc60e200f82c33c', 1577836803.550025, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfedf4ed521fbe57d911557721f', 4, '4dc60e200f82c33c', 1577836803.550851, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee031b02948c47c73a807a1ae', 1, '21d7151494724618', 1577836803.601217, 'began			{"name":"values","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee031b02948c47c73a807a1ae', 2, '21d7151494724618', 1577836803.608538, 'started	0	forward	{"name":"keep","code":["tests.formats.v1.app.keep"],"compensation":"drop"}	{"values":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee3c1052b81a326796e75cf58', 2, 'b3d09970a4b76198', 1577836803.834832, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee3c1052b81a326796e75cf58', 3, 'b3d09970a4b76198', 1577836803.836236, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee031b02948c47c73a807a1ae', 3, '21d7151494724618', 1577836803.6109831, 'returned	0	forward		{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee031b02948c47c73a807a1ae', 4, '21d7151494724618', 1577836803.6123981, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}
started	1	forward	{"name":"reserve","compensation":"release","slot":1}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee031b02948c47c73a807a1ae', 5, '21d7151494724618', 1577836803.613725, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee031b02948c47c73a807a1ae', 6, '21d7151494724618', 1577836803.6147, 'started	2	forward	{"name":"ship","compensation":"recall","slot":1}	{"charge":"receipt-0"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee10ed8b2541f6ef1b709b490', 1, 'b3389907fd7b5fc4', 1577836803.655814, 'began			{"name":"ResumableOrder","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee10ed8b2541f6ef1b709b490', 2, 'b3389907fd7b5fc4', 1577836803.659562, 'state			{"slot":0,"saga":["tests.formats.v1.app.ResumableOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee10ed8b2541f6ef1b709b490', 3, 'b3389907fd7b5fc4', 1577836803.661522, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee10ed8b2541f6ef1b709b490', 4, 'b3389907fd7b5fc4', 1577836803.662463, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee1bc17be7444a06839551071', 1, 'b9e12df5bf637a5d', 1577836803.69903, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee1bc17be7444a06839551071', 2, 'b9e12df5bf637a5d', 1577836803.702337, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee1bc17be7444a06839551071', 3, 'b9e12df5bf637a5d', 1577836803.704021, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee1bc17be7444a06839551071', 4, 'b9e12df5bf637a5d', 1577836803.705185, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee25c6d5017c9e8763e0426ea', 1, '56a0b80821f59af1', 1577836803.739353, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee25c6d5017c9e8763e0426ea', 2, '56a0b80821f59af1', 1577836803.7424731, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee25c6d5017c9e8763e0426ea', 3, '56a0b80821f59af1', 1577836803.743938, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee25c6d5017c9e8763e0426ea', 4, '56a0b80821f59af1', 1577836803.744968, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee25c6d5017c9e8763e0426ea', 5, '56a0b80821f59af1', 1577836803.7464101, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee2f8c49ed28f76fd98777186', 1, 'de1dc0a0561e554b', 1577836803.779804, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee2f8c49ed28f76fd98777186', 2, 'de1dc0a0561e554b', 1577836803.783066, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee2f8c49ed28f76fd98777186', 3, 'de1dc0a0561e554b', 1577836803.784621, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee2f8c49ed28f76fd98777186', 4, 'de1dc0a0561e554b', 1577836803.785611, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee2f8c49ed28f76fd98777186', 5, 'de1dc0a0561e554b', 1577836803.787287, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee2f8c49ed28f76fd98777186', 6, 'de1dc0a0561e554b', 1577836803.7883751, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee2f8c49ed28f76fd98777186', 7, 'de1dc0a0561e554b', 1577836803.78874, 'started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee2f8c49ed28f76fd98777186', 8, 'de1dc0a0561e554b', 1577836803.789757, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	
gave_up	0	confirm		
status			{"to":"completion_failed","trigger":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee3c1052b81a326796e75cf58', 1, 'b3d09970a4b76198', 1577836803.831475, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee3c1052b81a326796e75cf58', 4, 'b3d09970a4b76198', 1577836803.83698, 'status			{"to":"compensating","trigger":"aborted"}	
not_undone	0			
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee45abe837100554deff66f7a', 1, '621ac8fb7b543c0d', 1577836803.87198, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee45abe837100554deff66f7a', 2, '621ac8fb7b543c0d', 1577836803.875089, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee45abe837100554deff66f7a', 3, '621ac8fb7b543c0d', 1577836803.876452, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee45abe837100554deff66f7a', 4, '621ac8fb7b543c0d', 1577836803.878052, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee45abe837100554deff66f7a', 5, '621ac8fb7b543c0d', 1577836803.878669, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee45abe837100554deff66f7a', 6, '621ac8fb7b543c0d', 1577836803.879986, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee4d33ed17a473a70ee1e0339', 1, 'fead077674634dd9', 1577836803.904134, 'began			{"name":"Order","run":true,"submitted":true,"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":3600.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee57b94f0552996b662fc3c91', 1, '46e5bbba14e256de', 1577836803.947987, 'began			{"name":"Order","lock":["account-1","account-2"],"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee57b94f0552996b662fc3c91', 2, '46e5bbba14e256de', 1577836803.952927, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee57b94f0552996b662fc3c91', 3, '46e5bbba14e256de', 1577836803.955805, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee57b94f0552996b662fc3c91', 4, '46e5bbba14e256de', 1577836803.956435, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee60dd023247c67b161cfba48', 1, '819e953770933503', 1577836803.984334, 'began			{"name":"Order","run":true,"submitted":true,"lock":["account-1"],"actor":"shop","timeout":15768000000.0}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee6ad33d53b411d149cc5d44a', 1, '3b16e8c1d48c4abc', 1577836804.024435, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee6ad33d53b411d149cc5d44a', 2, '3b16e8c1d48c4abc', 1577836804.027937, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee6ad33d53b411d149cc5d44a', 4, 'acffca26068cf15e', 1577836804.037287, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeae4b310406b0e17298399cf', 3, '2f38e5d9dafc385d', 1577836804.313801, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee6ad33d53b411d149cc5d44a', 3, '3b16e8c1d48c4abc', 1577836804.03157, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee6ad33d53b411d149cc5d44a', 5, '3b16e8c1d48c4abc', 1577836804.053419, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}
withdrawn	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeebfbcb604db1642aeb855be7', 1, '0629d2c13c0a9e67', 1577836804.375672, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee6ad33d53b411d149cc5d44a', 6, '3b16e8c1d48c4abc', 1577836804.055493, 'status			{"to":"compensating","trigger":"sagadsl.core.errors.Cancelled: Transaction ''cancelled'' was undone on request: checked with the bank"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee6ad33d53b411d149cc5d44a', 7, '3b16e8c1d48c4abc', 1577836804.057906, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee7dbc2e52f516239ab042f17', 1, 'a81c87e32edb1502', 1577836804.103447, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee7dbc2e52f516239ab042f17', 2, 'a81c87e32edb1502', 1577836804.107098, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee7dbc2e52f516239ab042f17', 3, 'a81c87e32edb1502', 1577836804.110044, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee7dbc2e52f516239ab042f17', 4, 'a81c87e32edb1502', 1577836804.110937, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee7dbc2e52f516239ab042f17', 5, 'a81c87e32edb1502', 1577836804.11308, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee7dbc2e52f516239ab042f17', 6, 'a81c87e32edb1502', 1577836804.113779, 'in_doubt	1		{"name":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee7dbc2e52f516239ab042f17', 7, 'a81c87e32edb1502', 1577836804.122027, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee8ce11dc293537819f0add1b', 1, 'fb38747f7b3c2a63', 1577836804.164432, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee8ce11dc293537819f0add1b', 2, 'fb38747f7b3c2a63', 1577836804.169306, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee8ce11dc293537819f0add1b', 3, 'fb38747f7b3c2a63', 1577836804.1713371, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee8ce11dc293537819f0add1b', 4, 'fb38747f7b3c2a63', 1577836804.173409, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee8ce11dc293537819f0add1b', 5, 'fb38747f7b3c2a63', 1577836804.176428, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 1, '87e8844b268fa762', 1577836804.2240381, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 2, '87e8844b268fa762', 1577836804.229769, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 3, '87e8844b268fa762', 1577836804.2319841, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 4, '87e8844b268fa762', 1577836804.233932, 'started	1	forward	{"name":"add","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 5, '87e8844b268fa762', 1577836804.2350311, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 6, '87e8844b268fa762', 1577836804.23625, 'started	2	forward	{"name":"add","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 7, '87e8844b268fa762', 1577836804.237708, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	2	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 8, '87e8844b268fa762', 1577836804.23912, 'started	2	compensate	{"reason":"sagadsl.core.errors.Rejected: no jam after all"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 9, '87e8844b268fa762', 1577836804.240163, 'returned	2	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee9b28c700b82d5784142e594', 10, '87e8844b268fa762', 1577836804.241179, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	3	forward	{"name":"reserve","compensation":"release","slot":1,"policy":{"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeae4b310406b0e17298399cf', 1, '2f38e5d9dafc385d', 1577836804.305452, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeae4b310406b0e17298399cf', 2, '2f38e5d9dafc385d', 1577836804.311532, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeb3d5c0a254ea8ff5abd9d71', 1, 'c4a2d260bd168beb', 1577836804.314505, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeb3d5c0a254ea8ff5abd9d71', 2, 'c4a2d260bd168beb', 1577836804.31653, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"add","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeb3d5c0a254ea8ff5abd9d71', 3, 'c4a2d260bd168beb', 1577836804.317894, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeae4b310406b0e17298399cf', 4, '2f38e5d9dafc385d', 1577836804.321302, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
started	1	forward	{"name":"add","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeae4b310406b0e17298399cf', 5, '2f38e5d9dafc385d', 1577836804.322216, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeeae4b310406b0e17298399cf', 6, '2f38e5d9dafc385d', 1577836804.3226311, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeebfbcb604db1642aeb855be7', 2, '0629d2c13c0a9e67', 1577836804.381066, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeed4d9ae3bbb09d50ece016c3', 1, '6989e6981ada178e', 1577836804.4611661, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeed4d9ae3bbb09d50ece016c3', 2, '6989e6981ada178e', 1577836804.464964, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeee8c7cf7a97b50970a2b9308', 1, '03a5ab1d8e4812d1', 1577836804.563518, '!743d3f78:t/V3TsJtf0BubqeIp1qUPtN8+oxjiVmFK9zvtmUzTbGfqqFCOThTE0ybIaWWAWKI2IDJ
began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	!
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 1, 'f4c6b2a10403e8f1', 1577836804.6660461, '!743d3f78:9jB0zcmCIFPLL/x7jrv9nSqlemiHaGI13Z0=
began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 2, 'f4c6b2a10403e8f1', 1577836804.670563, '!743d3f78:dkO1nOvy/9unfCWEduOYSbAJ0KiHuzJ9xHGSlLOAXWrhVg+JDf0RR7eOWknz4RxMIDIb
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	!
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 3, 'f4c6b2a10403e8f1', 1577836804.672533, '!743d3f78:sZOaDvOP2ZydHno+Rj+6t/2WtZvsnZgbKYfn3IRaPPo4ylcX2vo+13jJnHd/n58eZVG5
returned	0	forward		!
started	1	forward	{"name":"charge","compensation":"refund"}	!');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 4, 'f4c6b2a10403e8f1', 1577836804.673877, '!743d3f78:UzygPeOqJZo9RVFJNH0DOCc4wYsOrMn2FyCKDNOt6FjYIVjshHBYL2RjNwsGYCyWAgYJy2BtOfh5uTeOMg==
returned	1	forward		!
started	2	forward	{"name":"ship","compensation":"recall"}	!');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 5, 'f4c6b2a10403e8f1', 1577836804.675913, '!743d3f78:p7HHAhzCO0iATGRWwy4IM5QBq0WN7IQhIWyPHL7iecVEOO+RMGxGajwWrHoHcLzuXt2t0dKG7hxPt6GrOQ01YY51iXO6MKK/M4zxHnnkwHXwo6HnQs4FTMUZDYmR9J5ybTr54Ge2ifu37OakM7/1KdXomoOkB27lLAVN0wA7msPcqdfngOm87Xskv2B1IwdX62imHTfLWF+hkqBOqU5iudGy6hJk6f02o0NYYSSnOX0oYVDc8LNYylZk8HCkMA78cTACO0gTqdCXYhWawhZrIc0Mh9AyoObKIIOIb9DmvaBJ6wbwNFCEk02RI31nR9PNpgsi1Mle3aGBEjl668SmrCfe29XMEEGTqRWqHSDdfB64wntgY3qXlZ10lnLE+dPTgEjRJ77rZ5VJhckLw/26/FdFIQ==
rejected	2	forward	{"error":"<encrypted>"}	!!
outcome			{"failed":true}	!
status			{"to":"compensating","trigger":"<encrypted>"}	!!
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 6, 'f4c6b2a10403e8f1', 1577836804.679816, '!743d3f78:dBWWCs16pCb8hUtCsiZ2nVaDyPDe3uz5is+wT7ZCxFV5i0Y+B68FMRBa34M0XZjwGckdzdDdVsBASEFf8p58Tw3FuOAO7yjjer/O5ZcxTsFXMqRjCIg1nPTdFto=
failed	1	compensate	{"error":"<encrypted>"}	!!');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 7, 'f4c6b2a10403e8f1', 1577836804.680553, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 8, 'f4c6b2a10403e8f1', 1577836804.682735, '!743d3f78:EVJFKu1rFbDxRIls3xNWWhPgxX+Lbr4jwqlHC9vdkD3QEjsp3kKV6hEcE3JTpnUZQYBO7mvpKzrq+cfkA0FsuKwtj3M5tdHBa58cI8QZnn859xCjDfOGtYlV5Q4=
failed	1	compensate	{"error":"<encrypted>"}	!!
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef225b57eb84ff5bdc2e48ea0', 1, '22914dd5c593d4f9', 1577836804.784746, '!5e97202b:dIHDM2NfdV3pV59bgRDGjNm7NyjHhImoHpc=
began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfef225b57eb84ff5bdc2e48ea0', 2, '22914dd5c593d4f9', 1577836804.7891421, '!5e97202b:4Dpr3+kSHVS2exNip4ZP+AjHl7TApeR2zXQmpAUo0k9o+tIavT6X8A==
started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	!');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb8206d086aa760431715890b', 9, '2fb1dffdc7f9c9f1', 1577836804.8355541, 'resolved			{"actor":"operator","reason":"checked with the bank","standing":["reserve","charge"]}	
status			{"to":"resolved"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfeb92c845cea2770013761e9bd', -1, 'be90b02966a178b3', 1577836804.842832, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":3}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee7dbc2e52f516239ab042f17', -1, '90600e2cf2f92de8', 1577836804.846996, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":2,"outcome":"stands","kept":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebc1dab53274527b31ec62fc9', 9, '87bb6f1db02e7acd', 1577836804.851891, 'retried	1	compensate	{"actor":"operator","reason":"checked with the bank","new_key":true}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebd1305434ef7f11608ac9287', 9, 'd7ab0b82fd09f8cb', 1577836804.856512, 'skipped	1	compensate	{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfebe16043060af32ae962f6546', 6, 'f93a6f8ced01b3e1', 1577836804.861323, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0663edfee8ce11dc293537819f0add1b', -1, '4b65ceaca8c62c1e', 1577836804.866611, 'late_outcome	1		{"name":"charge","ending":"returned"}	"receipt-1"');

INSERT INTO sagadsl.saga_messages VALUES ('0663edfea818adcfe23b7fb768e69b76', 1, 'approval', 'event-1', 'e6cf82b78ad39f92', 'true', 1577836800.0142581);
INSERT INTO sagadsl.saga_messages VALUES ('0663edfeae95bb0e0404cdc5943c40d0', 1, 'paid', 'event-1', 'f9eca8ce4b5ad38a', '{"$decimal":"19.90"}', 1577836800.365218);
INSERT INTO sagadsl.saga_messages VALUES ('0663edfeafb52332d0d9f5e206aa9794', 1, 'approval', 'event-1', '98e92dd124ee9c69', 'true', 1577836800.435054);
INSERT INTO sagadsl.saga_messages VALUES ('0663edfeafb52332d0d9f5e206aa9794', 2, 'tip', 'event-2', 'd070030158d473dc', '1', 1577836800.437993);
INSERT INTO sagadsl.saga_messages VALUES ('0663edfeafb52332d0d9f5e206aa9794', 3, 'tip', 'event-3', '8e5090052932af4a', '2', 1577836800.439255);
INSERT INTO sagadsl.saga_messages VALUES ('0663edfead5e33bcb2421bec16b9d994', 1, 'approval', 'by-hand', '0d61262e110c7152', 'true', 1577836800.78213);
INSERT INTO sagadsl.saga_messages VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 1, 'approval', 'forgotten:93cea2c048a35f228af5e6399c1541115f7a038371a7795052e24d21605a042b', '8fbb9fb5fa7e28a9', '', 1577836800.518905);
INSERT INTO sagadsl.saga_messages VALUES ('0663edfeee8c7cf7a97b50970a2b9308', 1, 'approval', 'event-1', '6bc460b7a9615b05', '!743d3f78:jHrJsTXm05PHHRzUAC7Ju+W2tgUSUiuuWsGo', 1577836804.571662);

INSERT INTO sagadsl.saga_schema VALUES (2, '16384:16387:726', NULL);

INSERT INTO sagadsl.saga_sign_outs VALUES ('session-1', 17345836800);

INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeb7380e5d60bd9c2ad82c775d', 'compensated', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.916191, 1577836800.92986, 1577836800.92986, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfea818adcfe23b7fb768e69b76', 'flow-completed', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800, 1577836800.058182, 1577836800.058182, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeaadab42a1f532bf30f95911a', 'flow-branch-failed', 'tests.formats.v2.app.OrderWithFlow', 'compensated', NULL, NULL, NULL, 1577836800.108989, 1577836800.1539621, 1577836800.1539621, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeafb52332d0d9f5e206aa9794', 'unreceived', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.424267, 1577836800.468877, 1577836800.468877, 3);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeb0fa4a73a1c2f04a56d04a32', 'forgotten', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.50788, 1577836800.553108, 1577836800.553108, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeb2783ff436aab505865a6dce', 'held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836800.612587, 'Held by operator: checked with the bank', 1577836800.6052701, 1577836800.612588, 1577836800.612588, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeb37442eadba946d504774047', 'unloadable', 'lost', 'paused', NULL, 1577836800.67697, NULL, 1577836800.670406, 1577836800.67597, 1577836800.67597, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeae95bb0e0404cdc5943c40d0', 'flow-asleep', 'tests.formats.v2.app.Trial', 'suspended', NULL, 1577840400.392027, NULL, 1577836800.352807, 1577836800.392195, 1577836800.392195, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeac23c107ca7dabca366104d1', 'flow-waiting', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, NULL, NULL, 1577836800.19335, 1577836800.237247, 1577836800.237247, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfead5e33bcb2421bec16b9d994', 'flow-answered', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, 1577836800.78213, NULL, 1577836800.274264, 1577836800.315063, 1577836800.315063, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeb654028b45dcee7a1a0b9045', 'completed', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836800.858252, 1577836800.8675861, 1577836800.8675861, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeb92c845cea2770013761e9bd', 'doubt-closed', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836801.044378, 1577836801.0574431, 1577836801.0574431, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeba1afe2d3adc99a59b44d8bc', 'in-doubt', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836801.1054451, 1577836801.119827, 1577836801.119827, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfebb2269f4269e05c4b27eca18', 'parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836801.1732981, 1577836801.1880631, 1577836801.1880631, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfebef7792235b8003f34b68350', 'in-backoff', 'tests.formats.v1.app.PatientOrder', 'compensating', NULL, 1577840401.439801, NULL, 1577836801.424558, 1577836803.436801, 1577836801.435668, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfede718761c13f6be14431cace', 'paused', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836803.494553, NULL, 1577836803.487088, 1577836803.494554, 1577836803.494554, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfedf4ed521fbe57d911557721f', 'pause-expired', 'tests.formats.v1.app.Order', 'paused', NULL, 1577836863.550851, NULL, 1577836803.543498, 1577836803.550851, 1577836803.550851, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee031b02948c47c73a807a1ae', 'crashed-block', 'values', 'running', 'host-3289-389449aa', NULL, NULL, 1577836803.601217, 1577836803.601217, 1577836803.601217, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee10ed8b2541f6ef1b709b490', 'crashed-resumable', 'tests.formats.v1.app.ResumableOrder', 'running', 'host-3294-f9c62564', NULL, NULL, 1577836803.655814, 1577836803.655814, 1577836803.655814, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee1bc17be7444a06839551071', 'crashed-past-pivot', 'tests.formats.v1.app.Ticket', 'completing', 'host-3299-41a8fd19', NULL, NULL, 1577836803.69903, 1577836803.705185, 1577836803.705185, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee25c6d5017c9e8763e0426ea', 'confirm-owed', 'tests.formats.v1.app.Ticket', 'completing', 'host-3304-6451e760', NULL, NULL, 1577836803.739353, 1577836803.744968, 1577836803.744968, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee2f8c49ed28f76fd98777186', 'confirm-failed', 'tests.formats.v1.app.Ticket', 'completion_failed', NULL, NULL, NULL, 1577836803.779804, 1577836803.789757, 1577836803.789757, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee3c1052b81a326796e75cf58', 'not-undone', 'tests.formats.v2.app.Basket', 'compensated', NULL, NULL, NULL, 1577836803.831475, 1577836803.83698, 1577836803.83698, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee45abe837100554deff66f7a', 'flow-crashed-in-branch', 'tests.formats.v2.app.OrderWithFlow', 'running', 'host-3320-a2349ed3', NULL, NULL, 1577836803.87198, 1577836803.87198, 1577836803.87198, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee4d33ed17a473a70ee1e0339', 'queued', 'tests.formats.v1.app.Order', 'queued', NULL, 1577840403.904134, NULL, 1577836803.904134, 1577836803.904134, 1577836803.904134, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee57b94f0552996b662fc3c91', 'lock-held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836803.956436, NULL, 1577836803.947987, 1577836803.956435, 1577836803.956435, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee60dd023247c67b161cfba48', 'lock-wanted', 'tests.formats.v1.app.Order', 'queued', NULL, 1577836803.984334, NULL, 1577836803.984334, 1577836803.984334, 1577836803.984334, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee6ad33d53b411d149cc5d44a', 'cancelled', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836804.024435, 1577836804.057906, 1577836804.057906, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee7dbc2e52f516239ab042f17', 'kept', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836804.103447, 1577836804.122027, 1577836804.122027, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee8ce11dc293537819f0add1b', 'late', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836804.164432, 1577836804.176428, 1577836804.176428, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfee9b28c700b82d5784142e594', 'edited', 'tests.formats.v2.app.Basket', 'running', 'host-3367-8e03fe7f', NULL, NULL, 1577836804.2240381, 1577836804.2240381, 1577836804.2240381, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeeb3d5c0a254ea8ff5abd9d71', 'mixed-too', 'tests.formats.v2.app.Basket', 'completed', NULL, NULL, NULL, 1577836804.314505, 1577836804.31886, 1577836804.31886, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeeae4b310406b0e17298399cf', 'mixed', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836864.3226311, NULL, 1577836804.305452, 1577836804.3226311, 1577836804.3226311, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeebfbcb604db1642aeb855be7', 'atomic-uncommitted', 'points', 'running', 'host-3377-5003b328', NULL, NULL, 1577836804.375672, 1577836804.375672, 1577836804.375672, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeed4d9ae3bbb09d50ece016c3', 'atomic-committed', 'points', 'running', 'host-3402-c9b0c325', NULL, NULL, 1577836804.4611661, 1577836804.4611661, 1577836804.4611661, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeee8c7cf7a97b50970a2b9308', 'encrypted-flow', 'tests.formats.v2.app.OrderWithFlow', 'queued', NULL, 1577836804.563518, NULL, 1577836804.563518, 1577836804.563518, 1577836804.563518, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfef05efbd60eb320c3ed1fa2f3', 'encrypted-parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836804.6660461, 1577836804.682735, 1577836804.682735, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfef225b57eb84ff5bdc2e48ea0', 'encrypted-atomic', 'points', 'running', 'host-3483-aea73bb4', NULL, NULL, 1577836804.784746, 1577836804.784746, 1577836804.784746, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfeb8206d086aa760431715890b', 'resolved', 'tests.formats.v1.app.Order', 'resolved', NULL, NULL, NULL, 1577836800.97546, 1577836804.8355541, 1577836804.8355541, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfebc1dab53274527b31ec62fc9', 'retried', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836804.851891, NULL, 1577836801.235548, 1577836804.851891, 1577836804.851891, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfebd1305434ef7f11608ac9287', 'skipped', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836804.856512, NULL, 1577836801.300134, 1577836804.856512, 1577836804.856512, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0663edfebe16043060af32ae962f6546', 'undone', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836804.861323, NULL, 1577836801.3672051, 1577836804.861323, 1577836804.861323, NULL);

INSERT INTO sagadsl.saga_writers VALUES ('host-3459-60459913', '743d3f78');
INSERT INTO sagadsl.saga_writers VALUES ('host-3483-aea73bb4', '5e97202b');

ALTER TABLE ONLY sagadsl.saga_alerts
    ADD CONSTRAINT saga_alerts_pkey PRIMARY KEY (uid, cause);

ALTER TABLE ONLY sagadsl.saga_encryption
    ADD CONSTRAINT saga_encryption_pkey PRIMARY KEY (key_id);

ALTER TABLE ONLY sagadsl.saga_flags
    ADD CONSTRAINT saga_flags_pkey PRIMARY KEY (uid, cause, step);

ALTER TABLE ONLY sagadsl.saga_keys
    ADD CONSTRAINT saga_keys_pkey PRIMARY KEY (uid, key);

ALTER TABLE ONLY sagadsl.saga_labels
    ADD CONSTRAINT saga_labels_pkey PRIMARY KEY (uid, name);

ALTER TABLE ONLY sagadsl.saga_leases
    ADD CONSTRAINT saga_leases_pkey PRIMARY KEY (owner);

ALTER TABLE ONLY sagadsl.saga_log
    ADD CONSTRAINT saga_log_pkey PRIMARY KEY (uid, seq);

ALTER TABLE ONLY sagadsl.saga_messages
    ADD CONSTRAINT saga_messages_pkey PRIMARY KEY (uid, number);

ALTER TABLE ONLY sagadsl.saga_schema
    ADD CONSTRAINT saga_schema_pkey PRIMARY KEY (version);

ALTER TABLE ONLY sagadsl.saga_sign_outs
    ADD CONSTRAINT saga_sign_outs_pkey PRIMARY KEY (session);

ALTER TABLE ONLY sagadsl.saga_transactions
    ADD CONSTRAINT saga_transactions_id_key UNIQUE (id);

ALTER TABLE ONLY sagadsl.saga_transactions
    ADD CONSTRAINT saga_transactions_pkey PRIMARY KEY (uid);

ALTER TABLE ONLY sagadsl.saga_writers
    ADD CONSTRAINT saga_writers_pkey PRIMARY KEY (owner);

CREATE INDEX saga_by_label ON sagadsl.saga_labels USING btree (name, value, uid);

CREATE INDEX saga_by_name ON sagadsl.saga_transactions USING btree (saga, uid);

CREATE INDEX saga_due ON sagadsl.saga_transactions USING btree (due, uid) WHERE (due IS NOT NULL);

CREATE INDEX saga_held ON sagadsl.saga_transactions USING btree (uid) WHERE (held IS NOT NULL);

CREATE INDEX saga_keys_in_line ON sagadsl.saga_keys USING btree (key, due, uid) WHERE (due IS NOT NULL);

CREATE UNIQUE INDEX saga_keys_taken ON sagadsl.saga_keys USING btree (key) WHERE (due IS NULL);

CREATE UNIQUE INDEX saga_message_keys ON sagadsl.saga_messages USING btree (uid, key) WHERE (key IS NOT NULL);

CREATE INDEX saga_owed ON sagadsl.saga_transactions USING btree (due, uid) WHERE ((due IS NOT NULL) AND ((status)::text <> 'queued'::text) AND ((status)::text <> 'suspended'::text));

CREATE INDEX saga_uncompleted ON sagadsl.saga_transactions USING btree (status, uid) WHERE ((status)::text <> 'completed'::text);

ALTER TABLE ONLY sagadsl.saga_flags
    ADD CONSTRAINT saga_flags_uid_fkey FOREIGN KEY (uid) REFERENCES sagadsl.saga_transactions(uid);
