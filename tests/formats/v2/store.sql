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
    SELECT o.id INTO other FROM sagadsl.saga_keys k JOIN sagadsl.saga_transactions o ON o.uid = k.uid
    WHERE k.key = wanted AND k.due IS NULL AND k.uid <> own AND (
        o.status NOT IN ('compensated', 'completed', 'resolved')
        OR EXISTS (SELECT 1 FROM sagadsl.saga_flags f WHERE f.uid = o.uid AND (
            f.cause IN ('in_doubt', 'late_outcome')
            OR (f.cause = 'kept' AND o.status IN ('compensated', 'compensating', 'compensation_failed')))));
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
    seconds double precision NOT NULL,
    server double precision NOT NULL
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

INSERT INTO sagadsl.saga_alerts VALUES ('066437adf251cc71a610950c99fa986d', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('066437adf504b96fbd5b47334a15cac6', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('066437adf9a526b6c447db7758f9d553', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('066437adfaeb0fffda84904c10312550', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('066437adfb89dd962f997315cbb3aa40', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('066437ae20a3ec746f7609494e65081e', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('066437ae24dcf10fadb58c8e74a7424d', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('066437ae2a03d62aff138b7f499f6944', 'failed', NULL);

INSERT INTO sagadsl.saga_encryption VALUES ('743d3f78');
INSERT INTO sagadsl.saga_encryption VALUES ('5e97202b');

INSERT INTO sagadsl.saga_flags VALUES ('066437adf1774c390ca086eb88ddd9ce', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('066437adf251cc71a610950c99fa986d', 'unreceived', 3, '"tip"');
INSERT INTO sagadsl.saga_flags VALUES ('066437adf504b96fbd5b47334a15cac6', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('066437adf693c314fbd34ff4ccc9e67d', 'unloadable', -1, '"Unknown step ''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since''. Import the module that defines it; if it was renamed or moved, give it aliases=[''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since'']."');
INSERT INTO sagadsl.saga_flags VALUES ('066437adf07a2428702a7a3a9559746e', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('066437adfaeb0fffda84904c10312550', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('066437ae24dcf10fadb58c8e74a7424d', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('066437ae28e23a3ade2c2974561d442c', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('066437ae243cb884e193abd13faac22b', 'kept', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('066437ae24dcf10fadb58c8e74a7424d', 'late_outcome', 1, '"charge"');

INSERT INTO sagadsl.saga_keys VALUES ('066437adec94770ad36e1ab0f7d11e31', 'account-3', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('066437ae229f18057f49c84512ea8153', 'account-1', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('066437ae229f18057f49c84512ea8153', 'account-2', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('066437ae22fd9e020da672fb2acc2fb6', 'account-1', 1577836803.506244, 17345836803.50624);

INSERT INTO sagadsl.saga_labels VALUES ('066437adec94770ad36e1ab0f7d11e31', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('066437adec94770ad36e1ab0f7d11e31', 'région', 'Zoë''s');
INSERT INTO sagadsl.saga_labels VALUES ('066437ae222035b72bdea054234ae7fa', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('066437ae222035b72bdea054234ae7fa', 'région', 'Zoë''s');

INSERT INTO sagadsl.saga_leases VALUES ('host-13161-e13fbc28', 1577836803.1919818, 1, 1799040164.029917);
INSERT INTO sagadsl.saga_leases VALUES ('host-13166-18493e29', 1577836803.2291188, 1, 1799040164.029917);
INSERT INTO sagadsl.saga_leases VALUES ('host-13171-dfa99789', 1577836803.2639039, 1, 1799040164.029917);
INSERT INTO sagadsl.saga_leases VALUES ('host-13176-57db2d65', 1577836803.3058128, 1, 1799040164.029917);
INSERT INTO sagadsl.saga_leases VALUES ('host-13193-e7c9f9a4', 1577836803.421706, 1, 1799040164.029917);
INSERT INTO sagadsl.saga_leases VALUES ('host-13230-0a6a1be3', 1577836803.6652818, 1, 1799040164.029917);
INSERT INTO sagadsl.saga_leases VALUES ('host-13245-c004c069', 1577836803.7975588, 1, 1799040164.029917);
INSERT INTO sagadsl.saga_leases VALUES ('host-13250-15263e7d', 1577836803.8365319, 1, 1799040164.029917);
INSERT INTO sagadsl.saga_leases VALUES ('host-13271-cb494838', 1577836804.0253549, 1, 1799040164.029917);

INSERT INTO sagadsl.saga_log VALUES ('066437adf1774c390ca086eb88ddd9ce', 3, '3bce1a3410abcba8', 1577836800.289481, 'started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20a3ec746f7609494e65081e', 7, 'bdec97cb0ab4416b', 1577836803.358706, 'started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 9, 'd22faab6930fb528', 1577836800.235461, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf1774c390ca086eb88ddd9ce', 1, '5697f4b1b50bd198', 1577836800.2615368, 'began			{"name":"Trial","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Trial"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf1774c390ca086eb88ddd9ce', 2, '3bce1a3410abcba8', 1577836800.286623, 'claimed			{"by":"host-13029-e0306512"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf1774c390ca086eb88ddd9ce', 4, '3bce1a3410abcba8', 1577836800.290746, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adf1774c390ca086eb88ddd9ce', 5, '3bce1a3410abcba8', 1577836800.292168, 'waiting			{"until":1577840400.2917988}	
status			{"to":"suspended","due_in":3599.9998388290405}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 1, 'e7fbbf1d2b86245f', 1577836800.317391, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 2, '2cbdbe0c56d9df89', 1577836800.3441548, 'claimed			{"by":"host-13036-d3c7c536"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 3, '2cbdbe0c56d9df89', 1577836800.347561, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 4, '2cbdbe0c56d9df89', 1577836800.348692, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 6, '2cbdbe0c56d9df89', 1577836800.3508258, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26263a5092fe6d9ae2db1eeb', 3, '8905a5664ddb6fcd', 1577836803.717707, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 1, 'bb982e653bc853ea', 1577836800, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"lock":["account-3"],"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 2, '3a79e205d73f82b6', 1577836800.0347679, 'claimed			{"by":"host-12989-ad777967"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 3, '3a79e205d73f82b6', 1577836800.037818, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 4, '3a79e205d73f82b6', 1577836800.0393288, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 5, '3a79e205d73f82b6', 1577836800.041288, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 6, '3a79e205d73f82b6', 1577836800.04205, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 7, '3a79e205d73f82b6', 1577836800.0431948, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 8, '3a79e205d73f82b6', 1577836800.043726, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 9, '3a79e205d73f82b6', 1577836800.0454848, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 10, '3a79e205d73f82b6', 1577836800.0463, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437adec94770ad36e1ab0f7d11e31', 11, '3a79e205d73f82b6', 1577836800.046723, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 1, 'ee3a6fefab01f4df', 1577836800.0729918, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 2, 'c4a696693e4ee6e9', 1577836800.094476, 'claimed			{"by":"host-12999-526ab80d"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 3, 'c4a696693e4ee6e9', 1577836800.0975149, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 4, 'c4a696693e4ee6e9', 1577836800.0993438, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 5, 'c4a696693e4ee6e9', 1577836800.1012828, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 6, 'c4a696693e4ee6e9', 1577836800.1021469, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 7, 'c4a696693e4ee6e9', 1577836800.103411, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 8, 'c4a696693e4ee6e9', 1577836800.104832, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: charge says no"}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 9, 'c4a696693e4ee6e9', 1577836800.106058, 'branch_failed			{"parallel":"/0","failed":1}	
started	1	compensate	{"reason":"sagadsl.core.errors.Rejected: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 10, 'c4a696693e4ee6e9', 1577836800.106782, 'returned	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adee96e2969e2d73b47ba8b6f2', 11, 'c4a696693e4ee6e9', 1577836800.1075258, 'outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: charge says no"}	
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 1, '69ec8e8e57944eb5', 1577836800.1355488, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 2, 'cbc6f1605a8018a0', 1577836800.1600628, 'claimed			{"by":"host-13009-5096eeb6"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 3, 'cbc6f1605a8018a0', 1577836800.16291, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 4, 'cbc6f1605a8018a0', 1577836800.164523, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 5, 'cbc6f1605a8018a0', 1577836800.16659, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 6, 'cbc6f1605a8018a0', 1577836800.167331, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 7, 'cbc6f1605a8018a0', 1577836800.1684358, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 8, 'cbc6f1605a8018a0', 1577836800.169015, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', 9, 'cbc6f1605a8018a0', 1577836800.1704798, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 8, 'dea25d3262b0d53c', 1577836800.424255, 'returned	2	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 1, '96116e832099fc50', 1577836800.2004998, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 2, 'd22faab6930fb528', 1577836800.2258558, 'claimed			{"by":"host-13019-d8446122"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 3, 'd22faab6930fb528', 1577836800.228684, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 4, 'd22faab6930fb528', 1577836800.229846, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 5, 'd22faab6930fb528', 1577836800.231207, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 6, 'd22faab6930fb528', 1577836800.2318819, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 7, 'd22faab6930fb528', 1577836800.23325, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', 8, 'd22faab6930fb528', 1577836800.2338378, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 5, '2cbdbe0c56d9df89', 1577836800.350148, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 7, '2cbdbe0c56d9df89', 1577836800.352156, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 8, '2cbdbe0c56d9df89', 1577836800.3527298, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 9, '2cbdbe0c56d9df89', 1577836800.35455, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 10, '2cbdbe0c56d9df89', 1577836800.355439, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', 11, '2cbdbe0c56d9df89', 1577836800.3558588, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf492973378d0c6ad632d3267', 1, '98b98b41d82e9609', 1577836800.4627318, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf492973378d0c6ad632d3267', 2, '98b98b41d82e9609', 1577836800.466816, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf492973378d0c6ad632d3267', 3, '98b98b41d82e9609', 1577836800.46873, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437adf492973378d0c6ad632d3267', 4, '98b98b41d82e9609', 1577836800.4695709, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf504b96fbd5b47334a15cac6', 1, 'd33408c7171f0ae8', 1577836800.4943619, 'began			{"name":"Careless","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Careless"]}	{}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf504b96fbd5b47334a15cac6', 2, 'c4698c05d1ed1fda', 1577836800.5239809, 'claimed			{"by":"host-13063-14ef3062"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf504b96fbd5b47334a15cac6', 3, 'c4698c05d1ed1fda', 1577836800.5271919, 'waiting			{"names":["paid"]}	
woke			{"message":1,"name":"paid"}	
released				');
INSERT INTO sagadsl.saga_log VALUES ('066437adf504b96fbd5b47334a15cac6', 4, '05f3a897fa4b94c3', 1577836800.5592089, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
message_unused			{"message":1,"name":"paid"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf693c314fbd34ff4ccc9e67d', 1, '2c45caf86da28d04', 1577836800.594195, 'began			{"name":"lost","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf693c314fbd34ff4ccc9e67d', 2, '2c45caf86da28d04', 1577836800.597029, 'started	0	forward	{"name":"removed_since","code":["tests.formats.v2.write.with_a_lost_step.<locals>.removed_since","first-9b1866618c7f"],"compensation":"undo"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf693c314fbd34ff4ccc9e67d', 3, '2c45caf86da28d04', 1577836800.5979419, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437adf693c314fbd34ff4ccc9e67d', 4, '2c45caf86da28d04', 1577836800.5984159, 'status			{"to":"paused","timeout":0.001}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf504b96fbd5b47334a15cac6', 5, '4cca4fe189403b82', 1577836800.6289809, 'claimed			{"by":"host-12845-deeb9ab0"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf504b96fbd5b47334a15cac6', 6, '4cca4fe189403b82', 1577836800.631868, 'status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf693c314fbd34ff4ccc9e67d', -1, 'd1d8420415ea3073', 1577836800.64975, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf1774c390ca086eb88ddd9ce', -1, '7e72f7ac896bfa36', 1577836800.6552498, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', -1, '4babd0ca5a562c44', 1577836800.660431, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adef858df4b47a6c282550e98f', -1, '5d7ccb42d866272c', 1577836800.665607, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf07a2428702a7a3a9559746e', -2, 'b0a08503ea957f87', 1577836800.6709719, 'send_requested			{"actor":"operator","reason":"checked with the bank","name":"approval"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf251cc71a610950c99fa986d', -1, '93b98f8d62df0f26', 1577836800.676792, 'message_closed			{"actor":"operator","reason":"checked with the bank","message":2,"name":"tip"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 1, '5f46486d326cc55d', 1577836800.38588, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 2, 'dea25d3262b0d53c', 1577836800.4161189, 'claimed			{"by":"host-13048-709f492a"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 3, 'dea25d3262b0d53c', 1577836800.4191208, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 4, 'dea25d3262b0d53c', 1577836800.420256, 'returned	0	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 5, 'dea25d3262b0d53c', 1577836800.4220328, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 6, 'dea25d3262b0d53c', 1577836800.422704, 'returned	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 7, 'dea25d3262b0d53c', 1577836800.423745, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 9, 'dea25d3262b0d53c', 1577836800.425571, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 10, 'dea25d3262b0d53c', 1577836800.4264028, 'returned	3	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 11, 'dea25d3262b0d53c', 1577836800.426765, 'outcome				
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf356f303c0f31283a3ca51ec', 12, 'a60bc5bed885e619', 1577836800.6838448, 'forgotten			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf8790488d3fbef2cf60913e1', 1, '46b2da7d7c338d40', 1577836800.7183838, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf8790488d3fbef2cf60913e1', 2, '46b2da7d7c338d40', 1577836800.7222989, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf8790488d3fbef2cf60913e1', 3, '46b2da7d7c338d40', 1577836800.724038, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf8790488d3fbef2cf60913e1', 4, '46b2da7d7c338d40', 1577836800.7248218, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf8790488d3fbef2cf60913e1', 5, '46b2da7d7c338d40', 1577836800.725492, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf90cabb075d941a7ecb4bb4a', 1, '97582b8b653c840e', 1577836800.7555819, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf90cabb075d941a7ecb4bb4a', 2, '97582b8b653c840e', 1577836800.7589648, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf90cabb075d941a7ecb4bb4a', 3, '97582b8b653c840e', 1577836800.7603748, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf90cabb075d941a7ecb4bb4a', 4, '97582b8b653c840e', 1577836800.7611208, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf90cabb075d941a7ecb4bb4a', 5, '97582b8b653c840e', 1577836800.7624109, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf90cabb075d941a7ecb4bb4a', 6, '97582b8b653c840e', 1577836800.7639089, 'returned	1	compensate		
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf90cabb075d941a7ecb4bb4a', 7, '97582b8b653c840e', 1577836800.764423, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 1, '7185425aceb0f3e3', 1577836800.795475, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 2, '7185425aceb0f3e3', 1577836800.799109, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 3, '7185425aceb0f3e3', 1577836800.800545, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 4, '7185425aceb0f3e3', 1577836800.8012998, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 5, '7185425aceb0f3e3', 1577836800.802795, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 6, '7185425aceb0f3e3', 1577836800.8047018, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 7, '7185425aceb0f3e3', 1577836800.8050618, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 8, '7185425aceb0f3e3', 1577836800.8057609, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfa4dd4f58077f62ad1861e7b', 1, '2ce0c020d2b10a34', 1577836800.8374498, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfa4dd4f58077f62ad1861e7b', 2, '2ce0c020d2b10a34', 1577836800.8409848, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfa4dd4f58077f62ad1861e7b', 3, '2ce0c020d2b10a34', 1577836800.8427248, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfa4dd4f58077f62ad1861e7b', 4, '2ce0c020d2b10a34', 1577836800.844234, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfa4dd4f58077f62ad1861e7b', 5, '2ce0c020d2b10a34', 1577836800.8464708, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfaeb0fffda84904c10312550', 1, 'c2d89113a7a08531', 1577836800.87773, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfaeb0fffda84904c10312550', 2, 'c2d89113a7a08531', 1577836800.881168, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfaeb0fffda84904c10312550', 3, 'c2d89113a7a08531', 1577836800.8826299, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfaeb0fffda84904c10312550', 4, 'c2d89113a7a08531', 1577836800.884177, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfaeb0fffda84904c10312550', 5, 'c2d89113a7a08531', 1577836800.886483, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfb89dd962f997315cbb3aa40', 1, 'a264fa25fd8ef285', 1577836800.918856, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfb89dd962f997315cbb3aa40', 2, 'a264fa25fd8ef285', 1577836800.922459, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfb89dd962f997315cbb3aa40', 3, 'a264fa25fd8ef285', 1577836800.923934, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfb89dd962f997315cbb3aa40', 4, 'a264fa25fd8ef285', 1577836800.92463, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfb89dd962f997315cbb3aa40', 5, 'a264fa25fd8ef285', 1577836800.926018, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfb89dd962f997315cbb3aa40', 6, 'a264fa25fd8ef285', 1577836800.927742, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfb89dd962f997315cbb3aa40', 7, 'a264fa25fd8ef285', 1577836800.928103, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfb89dd962f997315cbb3aa40', 8, 'a264fa25fd8ef285', 1577836800.928787, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 1, '8ffb7c95834ef7c2', 1577836800.9619448, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 2, '8ffb7c95834ef7c2', 1577836800.965926, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 3, '8ffb7c95834ef7c2', 1577836800.967769, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 4, '8ffb7c95834ef7c2', 1577836800.968561, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 5, '8ffb7c95834ef7c2', 1577836800.9699838, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 6, '8ffb7c95834ef7c2', 1577836800.971891, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 7, '8ffb7c95834ef7c2', 1577836800.9722328, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 8, '8ffb7c95834ef7c2', 1577836800.97291, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 1, '6bc36b630d00c214', 1577836801.0054498, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 2, '6bc36b630d00c214', 1577836801.009445, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 3, '6bc36b630d00c214', 1577836801.011155, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 4, '6bc36b630d00c214', 1577836801.0119698, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 5, '6bc36b630d00c214', 1577836801.013465, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 6, '6bc36b630d00c214', 1577836801.015229, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 7, '6bc36b630d00c214', 1577836801.015569, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 8, '6bc36b630d00c214', 1577836801.0162308, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfd8615349432aa9bbce4f6f1', 1, '446ed15a780e67d7', 1577836801.04927, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfd8615349432aa9bbce4f6f1', 2, '446ed15a780e67d7', 1577836801.0533879, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfd8615349432aa9bbce4f6f1', 3, '446ed15a780e67d7', 1577836801.05512, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfd8615349432aa9bbce4f6f1', 4, '446ed15a780e67d7', 1577836801.055996, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfd8615349432aa9bbce4f6f1', 5, '446ed15a780e67d7', 1577836801.056824, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfe21d0e47e5c648b1d15a4b5', 1, '21d778ab800e4ade', 1577836801.089402, 'began			{"name":"PatientOrder","run":true,"actor":"shop","hand_off_after":2.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfe21d0e47e5c648b1d15a4b5', 2, '21d778ab800e4ade', 1577836801.09339, 'state			{"slot":0,"saga":["tests.formats.v1.app.PatientOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfe21d0e47e5c648b1d15a4b5', 3, '21d778ab800e4ade', 1577836801.0951388, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfe21d0e47e5c648b1d15a4b5', 4, '21d778ab800e4ade', 1577836801.095898, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437adfe21d0e47e5c648b1d15a4b5', 5, '21d778ab800e4ade', 1577836801.097308, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437adfe21d0e47e5c648b1d15a4b5', 6, '21d778ab800e4ade', 1577836801.0992239, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfe21d0e47e5c648b1d15a4b5', 7, '21d778ab800e4ade', 1577836803.097709, 'released			{"due_in":3598.002}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1d3f403307c2621986e984a3', 1, '20b6530d2f7af2e2', 1577836803.127424, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1d3f403307c2621986e984a3', 2, '20b6530d2f7af2e2', 1577836803.1305628, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1d3f403307c2621986e984a3', 3, '20b6530d2f7af2e2', 1577836803.131758, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1d3f403307c2621986e984a3', 4, '20b6530d2f7af2e2', 1577836803.132227, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1dbe35f1409166acfc176670', 1, '8af52f4c3486db92', 1577836803.1601949, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1dbe35f1409166acfc176670', 2, '8af52f4c3486db92', 1577836803.1639018, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1dbe35f1409166acfc176670', 3, '8af52f4c3486db92', 1577836803.1653588, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1dbe35f1409166acfc176670', 4, '8af52f4c3486db92', 1577836803.1659088, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1e45ef14f1ba779154f08c96', 1, '22a34e5affcd62a3', 1577836803.1946418, 'began			{"name":"values","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1e45ef14f1ba779154f08c96', 2, '22a34e5affcd62a3', 1577836803.199852, 'started	0	forward	{"name":"keep","code":["tests.formats.v1.app.keep"],"compensation":"drop"}	{"values":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1e45ef14f1ba779154f08c96', 3, '22a34e5affcd62a3', 1577836803.2015798, 'returned	0	forward		{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae21c4a2228d5c9dfc7d15f488', 4, '179a05c660660759', 1577836803.4298408, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae21c4a2228d5c9dfc7d15f488', 5, '179a05c660660759', 1577836803.4305098, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae21c4a2228d5c9dfc7d15f488', 6, '179a05c660660759', 1577836803.4315188, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2af8ebcde5c09cfcba4aeaaa', 1, '5d7f3c0e1ad9be11', 1577836804.029444, '!5e97202b:iPPd7XNW3u0KsY1VnpcDR/px3YWi9/MG7fs=
began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1e45ef14f1ba779154f08c96', 4, '22a34e5affcd62a3', 1577836803.202735, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}
started	1	forward	{"name":"reserve","compensation":"release","slot":1}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1e45ef14f1ba779154f08c96', 5, '22a34e5affcd62a3', 1577836803.2038238, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1e45ef14f1ba779154f08c96', 6, '22a34e5affcd62a3', 1577836803.2045588, 'started	2	forward	{"name":"ship","compensation":"recall","slot":1}	{"charge":"receipt-0"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1ed6a79731beb27f34600a75', 1, 'f4b228aee1d64bf9', 1577836803.231895, 'began			{"name":"ResumableOrder","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1ed6a79731beb27f34600a75', 2, 'f4b228aee1d64bf9', 1577836803.2352629, 'state			{"slot":0,"saga":["tests.formats.v1.app.ResumableOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1ed6a79731beb27f34600a75', 3, 'f4b228aee1d64bf9', 1577836803.236667, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae243cb884e193abd13faac22b', 1, 'eda960145cb13b93', 1577836803.585382, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1ed6a79731beb27f34600a75', 4, 'f4b228aee1d64bf9', 1577836803.237392, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1f5d4a2aff1f554dad5b59f6', 1, 'b7d1bcf2e41854c6', 1577836803.267232, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1f5d4a2aff1f554dad5b59f6', 2, 'b7d1bcf2e41854c6', 1577836803.2708018, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1f5d4a2aff1f554dad5b59f6', 3, 'b7d1bcf2e41854c6', 1577836803.2722719, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae1f5d4a2aff1f554dad5b59f6', 4, 'b7d1bcf2e41854c6', 1577836803.2733428, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20019ff4ce7db408fc65fd5c', 1, 'cac9636b6cf254df', 1577836803.3091218, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20019ff4ce7db408fc65fd5c', 2, 'cac9636b6cf254df', 1577836803.313505, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20019ff4ce7db408fc65fd5c', 3, 'cac9636b6cf254df', 1577836803.3150468, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20019ff4ce7db408fc65fd5c', 4, 'cac9636b6cf254df', 1577836803.3161318, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20019ff4ce7db408fc65fd5c', 5, 'cac9636b6cf254df', 1577836803.317751, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20a3ec746f7609494e65081e', 1, 'bdec97cb0ab4416b', 1577836803.3502, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20a3ec746f7609494e65081e', 2, 'bdec97cb0ab4416b', 1577836803.3536458, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20a3ec746f7609494e65081e', 3, 'bdec97cb0ab4416b', 1577836803.355001, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20a3ec746f7609494e65081e', 4, 'bdec97cb0ab4416b', 1577836803.356025, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20a3ec746f7609494e65081e', 5, 'bdec97cb0ab4416b', 1577836803.357488, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20a3ec746f7609494e65081e', 6, 'bdec97cb0ab4416b', 1577836803.3583379, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae20a3ec746f7609494e65081e', 8, 'bdec97cb0ab4416b', 1577836803.359341, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	
gave_up	0	confirm		
status			{"to":"completion_failed","trigger":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae213f449b43853e6ca57584eb', 1, '5eb7a33cb6d10627', 1577836803.389593, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae213f449b43853e6ca57584eb', 2, '5eb7a33cb6d10627', 1577836803.393174, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae213f449b43853e6ca57584eb', 3, '5eb7a33cb6d10627', 1577836803.394497, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437ae213f449b43853e6ca57584eb', 4, '5eb7a33cb6d10627', 1577836803.395186, 'status			{"to":"compensating","trigger":"aborted"}	
not_undone	0			
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae21c4a2228d5c9dfc7d15f488', 1, '179a05c660660759', 1577836803.424116, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae21c4a2228d5c9dfc7d15f488', 2, '179a05c660660759', 1577836803.427224, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae21c4a2228d5c9dfc7d15f488', 3, '179a05c660660759', 1577836803.428216, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae222035b72bdea054234ae7fa', 1, '80322f111f1d1ec6', 1577836803.449466, 'began			{"name":"Order","run":true,"submitted":true,"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":3600.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae229f18057f49c84512ea8153', 1, 'fb71f4f0deea41f6', 1577836803.4821508, 'began			{"name":"Order","lock":["account-1","account-2"],"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae229f18057f49c84512ea8153', 2, 'fb71f4f0deea41f6', 1577836803.4857569, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae229f18057f49c84512ea8153', 3, 'fb71f4f0deea41f6', 1577836803.4868898, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae229f18057f49c84512ea8153', 4, 'fb71f4f0deea41f6', 1577836803.4875498, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae22fd9e020da672fb2acc2fb6', 1, 'fe20e7ba80b5a75c', 1577836803.506244, 'began			{"name":"Order","run":true,"submitted":true,"lock":["account-1"],"actor":"shop","timeout":15768000000.0}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae237b48f6394761c36316d68e', 1, 'c7fcc2a6c4747da7', 1577836803.5363019, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae237b48f6394761c36316d68e', 2, 'c7fcc2a6c4747da7', 1577836803.539728, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae237b48f6394761c36316d68e', 4, '05b10c5a808520c9', 1577836803.545785, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 9, '8091771cc1d9ca3d', 1577836803.6775248, 'returned	2	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437ae237b48f6394761c36316d68e', 3, 'c7fcc2a6c4747da7', 1577836803.540933, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae237b48f6394761c36316d68e', 5, 'c7fcc2a6c4747da7', 1577836803.553546, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}
withdrawn	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066437ae237b48f6394761c36316d68e', 6, 'c7fcc2a6c4747da7', 1577836803.554525, 'status			{"to":"compensating","trigger":"sagadsl.core.errors.Cancelled: Transaction ''cancelled'' was undone on request: checked with the bank"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437ae237b48f6394761c36316d68e', 7, 'c7fcc2a6c4747da7', 1577836803.555909, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae243cb884e193abd13faac22b', 2, 'eda960145cb13b93', 1577836803.5886278, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae243cb884e193abd13faac22b', 3, 'eda960145cb13b93', 1577836803.589841, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066437ae243cb884e193abd13faac22b', 4, 'eda960145cb13b93', 1577836803.5904498, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae243cb884e193abd13faac22b', 5, 'eda960145cb13b93', 1577836803.5911, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae243cb884e193abd13faac22b', 6, 'eda960145cb13b93', 1577836803.5917208, 'in_doubt	1		{"name":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae243cb884e193abd13faac22b', 7, 'eda960145cb13b93', 1577836803.595188, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae24dcf10fadb58c8e74a7424d', 1, 'ab1fec264f2fb969', 1577836803.626675, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae24dcf10fadb58c8e74a7424d', 2, 'ab1fec264f2fb969', 1577836803.630298, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae24dcf10fadb58c8e74a7424d', 3, 'ab1fec264f2fb969', 1577836803.631753, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae24dcf10fadb58c8e74a7424d', 4, 'ab1fec264f2fb969', 1577836803.633231, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437ae24dcf10fadb58c8e74a7424d', 5, 'ab1fec264f2fb969', 1577836803.6353269, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 1, '8091771cc1d9ca3d', 1577836803.668427, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 2, '8091771cc1d9ca3d', 1577836803.6721349, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 3, '8091771cc1d9ca3d', 1577836803.6735709, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 4, '8091771cc1d9ca3d', 1577836803.6742368, 'started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 5, '8091771cc1d9ca3d', 1577836803.674944, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 6, '8091771cc1d9ca3d', 1577836803.675684, 'started	2	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 7, '8091771cc1d9ca3d', 1577836803.676205, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	2	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 8, '8091771cc1d9ca3d', 1577836803.676878, 'started	2	compensate	{"reason":"sagadsl.core.errors.Rejected: no jam after all"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae257a6bb99edebbfae6878734', 10, '8091771cc1d9ca3d', 1577836803.678226, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	3	forward	{"name":"reserve","compensation":"release","slot":1,"policy":{"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26263a5092fe6d9ae2db1eeb', 1, '8905a5664ddb6fcd', 1577836803.7120779, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2a03d62aff138b7f499f6944', 8, 'a319bfeb9145c7c4', 1577836803.976301, '!743d3f78:6pLkTx3T+ztckmYIq0RUxBOOcW/sE/6chOGKilLLqfbjUwuFoaC3opbrhCJnMxJcLUebp9nkyADZGTkvPmBku3X59NCzAzw09g8ATyWKhoNPhhAiQAybZhHnIlI=
failed	1	compensate	{"error":"<encrypted>"}	!!
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26263a5092fe6d9ae2db1eeb', 2, '8905a5664ddb6fcd', 1577836803.7159138, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae265c9659b80c480b06955b88', 1, 'fd1fb25a13bb3a16', 1577836803.718243, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae265c9659b80c480b06955b88', 2, 'fd1fb25a13bb3a16', 1577836803.7193868, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae265c9659b80c480b06955b88', 3, 'fd1fb25a13bb3a16', 1577836803.7201438, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437ae265c9659b80c480b06955b88', 4, 'fd1fb25a13bb3a16', 1577836803.72065, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26263a5092fe6d9ae2db1eeb', 4, '8905a5664ddb6fcd', 1577836803.722313, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26263a5092fe6d9ae2db1eeb', 5, '8905a5664ddb6fcd', 1577836803.7228458, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26263a5092fe6d9ae2db1eeb', 6, '8905a5664ddb6fcd', 1577836803.7232509, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26dcacdd3ce175a37ce73673', 1, 'fc8d74b0bd3c35ba', 1577836803.758451, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26dcacdd3ce175a37ce73673', 2, 'fc8d74b0bd3c35ba', 1577836803.762239, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26dcacdd3ce175a37ce73673', 3, 'fc8d74b0bd3c35ba', 1577836803.763814, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26dcacdd3ce175a37ce73673', 4, 'fc8d74b0bd3c35ba', 1577836803.764417, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26dcacdd3ce175a37ce73673', 5, '7a7016e7d8ad3cf9', 1577836803.769436, 'claimed			{"by":"host-13240-8467d55d"}	
revised	0		{"intent":{"name":"greet","pivot":true},"pivot":true}	
status			{"to":"running","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae26dcacdd3ce175a37ce73673', 6, '7a7016e7d8ad3cf9', 1577836803.770824, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2782ef28dc7950cdf441f195', 1, '28a36fcc63fdf2de', 1577836803.8000078, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2782ef28dc7950cdf441f195', 2, '28a36fcc63fdf2de', 1577836803.8026948, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae281ab41d0731f627c67f987e', 1, '148f7931274741ff', 1577836803.8398829, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae281ab41d0731f627c67f987e', 2, '148f7931274741ff', 1577836803.8431458, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('066437ae28e23a3ade2c2974561d442c', 1, '79cbe4db5bce7f47', 1577836803.905783, '!743d3f78:wiUFAAu0ntO5/7oHGeWzuORKPgedCLN0ixt9tnEJ6Eigu4zrtm7+eLGbKRCsB4trSFK3
began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	!
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2a03d62aff138b7f499f6944', 1, 'a319bfeb9145c7c4', 1577836803.966446, '!743d3f78:DfREEAGoKp4Lk1AGdazTf/9x4ZB032liyy0=
began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2a03d62aff138b7f499f6944', 2, 'a319bfeb9145c7c4', 1577836803.969961, '!743d3f78:cjqs33MjKHh1nGy6hWJa2L37p8aCd3GnQFFMmMx2oXYIufmhlz9NcjwOBMiWdehncK+/
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	!
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2a03d62aff138b7f499f6944', 3, 'a319bfeb9145c7c4', 1577836803.971356, '!743d3f78:AUtVRW2HOyycURmff28JTCcLhUKxC/gk6qrL0CBgoK4S/NLH0z3Z5uIaXVpXhKL+fj1k
returned	0	forward		!
started	1	forward	{"name":"charge","compensation":"refund"}	!');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2a03d62aff138b7f499f6944', 4, 'a319bfeb9145c7c4', 1577836803.972087, '!743d3f78:90Ss1vftfTnQrlhFUTDmN0x0QEa9fg6kIxp9OXpl9/PCSAfvHafHWXnXdWiMPuB/zpvlzma6YHBimDnkqw==
returned	1	forward		!
started	2	forward	{"name":"ship","compensation":"recall"}	!');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2a03d62aff138b7f499f6944', 5, 'a319bfeb9145c7c4', 1577836803.9734888, '!743d3f78:6/IpNMWSZ6Bwipi3ZC5Q4bZqeGx8C8/Lpu0nOwqUuyp4vEsW719zXPkhoFl/WBEwEQojDvWRJO3JJy1nJEA6mKVBZ4zEJ53xfMk85uI8coSds8ivsPtD+FBs6lBKLHASZaTACoNBeCKOnHqKoWsy53WIX7nalQ9l1F9n9ms6VFvi3QFKZTqTMTnAbpcbVpnvyjziqPekphgGaDugPAqPDcpPPrxmvK+7f4P2UCiTDM6Y735OFbHEKsNuwBv4tPfWSZYiHEB3vMq+k7gKckfxvNig3ZHjdNHSHJQiNBYKc2JkPriuYWW0F29ovA7Kk+BZ9wYbsCTFi8oAxhsCzup69dVb+RBDNrYP1+fzee/a6pCRt9asMFlokfJdZlaperhSA76t4FHg4UxrrII1WR/2YLIwzg==
rejected	2	forward	{"error":"<encrypted>"}	!!
outcome			{"failed":true}	!
status			{"to":"compensating","trigger":"<encrypted>"}	!!
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2a03d62aff138b7f499f6944', 6, 'a319bfeb9145c7c4', 1577836803.9751968, '!743d3f78:EUtM/ZxP3SuhS3s4/6frKvhYROOdSD0WKzzm0dbNuSf7m4w2VmFSG6HtkEU+Eo8w1YTsgydRkomO9dxfkIDRLAglAv711yWA+qxjKe5c1wiBlwmMTcHQ7RHooto=
failed	1	compensate	{"error":"<encrypted>"}	!!');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2a03d62aff138b7f499f6944', 7, 'a319bfeb9145c7c4', 1577836803.975544, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('066437ae2af8ebcde5c09cfcba4aeaaa', 2, '5d7f3c0e1ad9be11', 1577836804.032327, '!5e97202b:5y243y/jtxcFl5WR2d7eeHozqG14jxPCf6dB7+YdGfg+20hxsFoc8w==
started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	!');
INSERT INTO sagadsl.saga_log VALUES ('066437adf9a526b6c447db7758f9d553', 9, '0034c8bdd193a080', 1577836804.066572, 'resolved			{"actor":"operator","reason":"checked with the bank","standing":["reserve","charge"]}	
status			{"to":"resolved"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfa4dd4f58077f62ad1861e7b', -1, '9f36ebec8b362b67', 1577836804.07422, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":3}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae243cb884e193abd13faac22b', -1, '1dea8585b15f2505', 1577836804.079233, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":2,"outcome":"stands","kept":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfc3060ada234bf077e9ee6ae', 9, '8ff664a4a7479670', 1577836804.084051, 'retried	1	compensate	{"actor":"operator","reason":"checked with the bank","new_key":true}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfcdb71a3d466ba785e39d054', 9, '5122678d802e47f8', 1577836804.088758, 'skipped	1	compensate	{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437adfd8615349432aa9bbce4f6f1', 6, 'b83dc768a91132df', 1577836804.093272, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066437ae24dcf10fadb58c8e74a7424d', -1, 'ecba6da2795bc8e6', 1577836804.0976088, 'late_outcome	1		{"name":"charge","ending":"returned"}	"receipt-1"');

INSERT INTO sagadsl.saga_messages VALUES ('066437adec94770ad36e1ab0f7d11e31', 1, 'approval', 'event-1', 'b9bc12e149d7bd55', 'true', 1577836800.0113308);
INSERT INTO sagadsl.saga_messages VALUES ('066437adf1774c390ca086eb88ddd9ce', 1, 'paid', 'event-1', 'bb0b7763297925eb', '{"$decimal":"19.90"}', 1577836800.269965);
INSERT INTO sagadsl.saga_messages VALUES ('066437adf251cc71a610950c99fa986d', 1, 'approval', 'event-1', 'c91316bf54862c2c', 'true', 1577836800.325763);
INSERT INTO sagadsl.saga_messages VALUES ('066437adf251cc71a610950c99fa986d', 2, 'tip', 'event-2', 'e85fd348ebf9bb60', '1', 1577836800.328311);
INSERT INTO sagadsl.saga_messages VALUES ('066437adf251cc71a610950c99fa986d', 3, 'tip', 'event-3', '50d4735a923152d1', '2', 1577836800.329371);
INSERT INTO sagadsl.saga_messages VALUES ('066437adf504b96fbd5b47334a15cac6', 1, 'paid', 'event-1', 'cd11c9670e719bb9', '5', 1577836800.506198);
INSERT INTO sagadsl.saga_messages VALUES ('066437adf07a2428702a7a3a9559746e', 1, 'approval', 'by-hand', 'b601cc3e2ccbeaa1', 'true', 1577836800.6727788);
INSERT INTO sagadsl.saga_messages VALUES ('066437adf356f303c0f31283a3ca51ec', 1, 'approval', 'forgotten:93cea2c048a35f228af5e6399c1541115f7a038371a7795052e24d21605a042b', 'de1d69c5faf4e580', '', 1577836800.398278);
INSERT INTO sagadsl.saga_messages VALUES ('066437ae28e23a3ade2c2974561d442c', 1, 'approval', 'event-1', 'c456af334e257884', '!743d3f78:oZXSZ0WfWeQBjZQV6A9xdmTbpeArDLIc176i', 1577836803.9118829);

INSERT INTO sagadsl.saga_schema VALUES (2, '16384:16387:726', NULL);

INSERT INTO sagadsl.saga_sign_outs VALUES ('session-1', 17345836800);

INSERT INTO sagadsl.saga_transactions VALUES ('066437adec94770ad36e1ab0f7d11e31', 'flow-completed', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800, 1577836800.046723, 1577836800.046723, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adee96e2969e2d73b47ba8b6f2', 'flow-branch-failed', 'tests.formats.v2.app.OrderWithFlow', 'compensated', NULL, NULL, NULL, 1577836800.0729918, 1577836800.1075258, 1577836800.1075258, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adef858df4b47a6c282550e98f', 'flow-waiting', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, NULL, NULL, 1577836800.1355488, 1577836800.1704798, 1577836800.1704798, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf07a2428702a7a3a9559746e', 'flow-answered', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, 1577836800.6727788, NULL, 1577836800.2004998, 1577836800.235461, 1577836800.235461, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf8790488d3fbef2cf60913e1', 'completed', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836800.7183838, 1577836800.725492, 1577836800.725492, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf251cc71a610950c99fa986d', 'unreceived', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.317391, 1577836800.3558588, 1577836800.3558588, 3);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf356f303c0f31283a3ca51ec', 'forgotten', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.38588, 1577836800.426765, 1577836800.426765, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf504b96fbd5b47334a15cac6', 'unused', 'tests.formats.v2.app.Careless', 'compensated', NULL, NULL, NULL, 1577836800.4943619, 1577836800.631868, 1577836800.631868, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf492973378d0c6ad632d3267', 'held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836800.46957, 'Held by operator: checked with the bank', 1577836800.4627318, 1577836800.4695709, 1577836800.4695709, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf693c314fbd34ff4ccc9e67d', 'unloadable', 'lost', 'paused', NULL, 1577836800.5994158, NULL, 1577836800.594195, 1577836800.5984159, 1577836800.5984159, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf1774c390ca086eb88ddd9ce', 'flow-asleep', 'tests.formats.v2.app.Trial', 'suspended', NULL, 1577840400.2920067, NULL, 1577836800.2615368, 1577836800.292168, 1577836800.292168, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf90cabb075d941a7ecb4bb4a', 'compensated', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.7555819, 1577836800.764423, 1577836800.764423, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adfa4dd4f58077f62ad1861e7b', 'doubt-closed', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.8374498, 1577836800.8464708, 1577836800.8464708, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adfaeb0fffda84904c10312550', 'in-doubt', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.87773, 1577836800.886483, 1577836800.886483, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adfb89dd962f997315cbb3aa40', 'parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836800.918856, 1577836800.928787, 1577836800.928787, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adfe21d0e47e5c648b1d15a4b5', 'in-backoff', 'tests.formats.v1.app.PatientOrder', 'compensating', NULL, 1577840401.099709, NULL, 1577836801.089402, 1577836803.097709, 1577836801.097308, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae1d3f403307c2621986e984a3', 'paused', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836803.132225, NULL, 1577836803.127424, 1577836803.132227, 1577836803.132227, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae1dbe35f1409166acfc176670', 'pause-expired', 'tests.formats.v1.app.Order', 'paused', NULL, 1577836863.1659088, NULL, 1577836803.1601949, 1577836803.1659088, 1577836803.1659088, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae1e45ef14f1ba779154f08c96', 'crashed-block', 'values', 'running', 'host-13161-e13fbc28', NULL, NULL, 1577836803.1946418, 1577836803.1946418, 1577836803.1946418, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae1ed6a79731beb27f34600a75', 'crashed-resumable', 'tests.formats.v1.app.ResumableOrder', 'running', 'host-13166-18493e29', NULL, NULL, 1577836803.231895, 1577836803.231895, 1577836803.231895, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae1f5d4a2aff1f554dad5b59f6', 'crashed-past-pivot', 'tests.formats.v1.app.Ticket', 'completing', 'host-13171-dfa99789', NULL, NULL, 1577836803.267232, 1577836803.2733428, 1577836803.2733428, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae20019ff4ce7db408fc65fd5c', 'confirm-owed', 'tests.formats.v1.app.Ticket', 'completing', 'host-13176-57db2d65', NULL, NULL, 1577836803.3091218, 1577836803.3161318, 1577836803.3161318, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae20a3ec746f7609494e65081e', 'confirm-failed', 'tests.formats.v1.app.Ticket', 'completion_failed', NULL, NULL, NULL, 1577836803.3502, 1577836803.359341, 1577836803.359341, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae213f449b43853e6ca57584eb', 'not-undone', 'tests.formats.v2.app.Basket', 'compensated', NULL, NULL, NULL, 1577836803.389593, 1577836803.395186, 1577836803.395186, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae21c4a2228d5c9dfc7d15f488', 'flow-crashed-in-branch', 'tests.formats.v2.app.OrderWithFlow', 'running', 'host-13193-e7c9f9a4', NULL, NULL, 1577836803.424116, 1577836803.424116, 1577836803.424116, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae222035b72bdea054234ae7fa', 'queued', 'tests.formats.v1.app.Order', 'queued', NULL, 1577840403.449466, NULL, 1577836803.449466, 1577836803.449466, 1577836803.449466, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae229f18057f49c84512ea8153', 'lock-held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836803.48755, NULL, 1577836803.4821508, 1577836803.4875498, 1577836803.4875498, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae22fd9e020da672fb2acc2fb6', 'lock-wanted', 'tests.formats.v1.app.Order', 'queued', NULL, 1577836803.506244, NULL, 1577836803.506244, 1577836803.506244, 1577836803.506244, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae237b48f6394761c36316d68e', 'cancelled', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836803.5363019, 1577836803.555909, 1577836803.555909, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae243cb884e193abd13faac22b', 'kept', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836803.585382, 1577836803.595188, 1577836803.595188, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae24dcf10fadb58c8e74a7424d', 'late', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836803.626675, 1577836803.6353269, 1577836803.6353269, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae257a6bb99edebbfae6878734', 'edited', 'tests.formats.v2.app.Basket', 'running', 'host-13230-0a6a1be3', NULL, NULL, 1577836803.668427, 1577836803.668427, 1577836803.668427, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae265c9659b80c480b06955b88', 'mixed-too', 'tests.formats.v2.app.Basket', 'completed', NULL, NULL, NULL, 1577836803.718243, 1577836803.72065, 1577836803.72065, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae26263a5092fe6d9ae2db1eeb', 'mixed', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836863.7232509, NULL, 1577836803.7120779, 1577836803.7232509, 1577836803.7232509, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae26dcacdd3ce175a37ce73673', 'revised', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836863.770824, NULL, 1577836803.758451, 1577836803.770824, 1577836803.770824, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae2782ef28dc7950cdf441f195', 'atomic-uncommitted', 'points', 'running', 'host-13245-c004c069', NULL, NULL, 1577836803.8000078, 1577836803.8000078, 1577836803.8000078, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae281ab41d0731f627c67f987e', 'atomic-committed', 'points', 'running', 'host-13250-15263e7d', NULL, NULL, 1577836803.8398829, 1577836803.8398829, 1577836803.8398829, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae28e23a3ade2c2974561d442c', 'encrypted-flow', 'tests.formats.v2.app.OrderWithFlow', 'queued', NULL, 1577836803.905783, NULL, 1577836803.905783, 1577836803.905783, 1577836803.905783, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae2a03d62aff138b7f499f6944', 'encrypted-parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836803.966446, 1577836803.976301, 1577836803.976301, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437ae2af8ebcde5c09cfcba4aeaaa', 'encrypted-atomic', 'points', 'running', 'host-13271-cb494838', NULL, NULL, 1577836804.029444, 1577836804.029444, 1577836804.029444, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adf9a526b6c447db7758f9d553', 'resolved', 'tests.formats.v1.app.Order', 'resolved', NULL, NULL, NULL, 1577836800.795475, 1577836804.066572, 1577836804.066572, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adfc3060ada234bf077e9ee6ae', 'retried', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836804.084051, NULL, 1577836800.9619448, 1577836804.084051, 1577836804.084051, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adfcdb71a3d466ba785e39d054', 'skipped', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836804.088758, NULL, 1577836801.0054498, 1577836804.088758, 1577836804.088758, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066437adfd8615349432aa9bbce4f6f1', 'undone', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836804.093272, NULL, 1577836801.04927, 1577836804.093272, 1577836804.093272, NULL);

INSERT INTO sagadsl.saga_writers VALUES ('host-13262-34020c71', '743d3f78');
INSERT INTO sagadsl.saga_writers VALUES ('host-13271-cb494838', '5e97202b');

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
