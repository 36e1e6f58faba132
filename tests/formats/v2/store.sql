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

INSERT INTO sagadsl.saga_alerts VALUES ('06642b22a3c70e5806c87fe755fa03ad', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06642b22a5fa0e96e10c375eaffc1985', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06642b22aacb20485563bce40aecd90c', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06642b22ab5c098aa4885c381054c92d', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06642b22abf1dbf2ca17c439c69a5970', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06642b22d074680b7c07ad51979c14f9', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06642b22d4d014595a184451455e2f2f', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 'failed', NULL);

INSERT INTO sagadsl.saga_encryption VALUES ('743d3f78');
INSERT INTO sagadsl.saga_encryption VALUES ('5e97202b');

INSERT INTO sagadsl.saga_flags VALUES ('06642b22a30a85bd29efbe38c963f141', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22a3c70e5806c87fe755fa03ad', 'unreceived', 3, '"tip"');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22a5fa0e96e10c375eaffc1985', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22a74c2bb62dc1b3f76f358e71', 'unloadable', -1, '"Unknown step ''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since''. Import the module that defines it; if it was renamed or moved, give it aliases=[''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since'']."');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22a250d627d82c6683c5068720', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22ab5c098aa4885c381054c92d', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22d4d014595a184451455e2f2f', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22d7afcd11630862dd8d502e7a', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 'kept', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06642b22d4d014595a184451455e2f2f', 'late_outcome', 1, '"charge"');

INSERT INTO sagadsl.saga_keys VALUES ('06642b229f650b0d698060c088c59080', 'account-3', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06642b22d27eafca83d2bd8af7836597', 'account-1', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06642b22d27eafca83d2bd8af7836597', 'account-2', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06642b22d2f100275ed8f8b6d89ef3e3', 'account-1', 1577836803.341165, 17345836803.341164);

INSERT INTO sagadsl.saga_labels VALUES ('06642b229f650b0d698060c088c59080', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('06642b229f650b0d698060c088c59080', 'région', 'Zoë''s');
INSERT INTO sagadsl.saga_labels VALUES ('06642b22d1ff4f762d7d69c986c79a4b', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('06642b22d1ff4f762d7d69c986c79a4b', 'région', 'Zoë''s');

INSERT INTO sagadsl.saga_leases VALUES ('host-30580-efa21ec0', 1577836803.032614, 1, 1798986287.339691);
INSERT INTO sagadsl.saga_leases VALUES ('host-30585-767e3ae6', 1577836803.0703611, 1, 1798986287.339691);
INSERT INTO sagadsl.saga_leases VALUES ('host-30590-02d0ef2a', 1577836803.104258, 1, 1798986287.339691);
INSERT INTO sagadsl.saga_leases VALUES ('host-30595-0ea4b3b4', 1577836803.137762, 1, 1798986287.339691);
INSERT INTO sagadsl.saga_leases VALUES ('host-30612-8b2c6208', 1577836803.248475, 1, 1798986287.339691);
INSERT INTO sagadsl.saga_leases VALUES ('host-30649-4684a04a', 1577836803.496587, 1, 1798986287.339691);
INSERT INTO sagadsl.saga_leases VALUES ('host-30659-a2964d99', 1577836803.567945, 1, 1798986287.339691);
INSERT INTO sagadsl.saga_leases VALUES ('host-30664-e0fd05ee', 1577836803.603718, 1, 1798986287.339691);
INSERT INTO sagadsl.saga_leases VALUES ('host-30683-8de9dbc4', 1577836803.766634, 1, 1798986287.339691);

INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 10, '3e8db972962d8d61', 1577836800.034748, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 9, '95a1554a8d4a0f6b', 1577836800.180905, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a30a85bd29efbe38c963f141', 1, 'd32dc025c7816775', 1577836800.201603, 'began			{"name":"Trial","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Trial"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a30a85bd29efbe38c963f141', 2, '3cf5097d96c1ef11', 1577836800.223153, 'claimed			{"by":"host-30453-39adea64"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a30a85bd29efbe38c963f141', 3, '3cf5097d96c1ef11', 1577836800.225356, 'started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a30a85bd29efbe38c963f141', 4, '3cf5097d96c1ef11', 1577836800.2263231, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a30a85bd29efbe38c963f141', 5, '3cf5097d96c1ef11', 1577836800.22774, 'waiting			{"until":1577840400.227365}	
status			{"to":"suspended","due_in":3599.9998350143433}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 1, '9d05bf4cdfe0790a', 1577836800.25006, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 2, 'dc62b6c849b0f9c1', 1577836800.273293, 'claimed			{"by":"host-30459-9260263e"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 3, 'dc62b6c849b0f9c1', 1577836800.275476, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 4, 'dc62b6c849b0f9c1', 1577836800.27646, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 6, 'dc62b6c849b0f9c1', 1577836800.2782161, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22abf1dbf2ca17c439c69a5970', 7, '85645bce84a56091', 1577836800.791723, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d5f1cbfe0e05c11de13c7f15', 3, 'b688d07f23393bc3', 1577836803.539925, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 1, 'ea9d6b1dd52cbfd2', 1577836800, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"lock":["account-3"],"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 2, '3e8db972962d8d61', 1577836800.026491, 'claimed			{"by":"host-30417-6d50507f"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 3, '3e8db972962d8d61', 1577836800.028614, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 4, '3e8db972962d8d61', 1577836800.029654, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 5, '3e8db972962d8d61', 1577836800.030915, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 6, '3e8db972962d8d61', 1577836800.031415, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 7, '3e8db972962d8d61', 1577836800.032222, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 8, '3e8db972962d8d61', 1577836800.032741, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 9, '3e8db972962d8d61', 1577836800.034087, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b229f650b0d698060c088c59080', 11, '3e8db972962d8d61', 1577836800.035067, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 1, '377584dfab7f4250', 1577836800.0564811, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 2, '22338f5f566db6c7', 1577836800.076298, 'claimed			{"by":"host-30426-451bf869"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 3, '22338f5f566db6c7', 1577836800.078612, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 4, '22338f5f566db6c7', 1577836800.079612, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 5, '22338f5f566db6c7', 1577836800.080863, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 6, '22338f5f566db6c7', 1577836800.081438, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 7, '22338f5f566db6c7', 1577836800.082243, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 8, '22338f5f566db6c7', 1577836800.0830991, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: charge says no"}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 9, '22338f5f566db6c7', 1577836800.083993, 'branch_failed			{"parallel":"/0","failed":1}	
started	1	compensate	{"reason":"sagadsl.core.errors.Rejected: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 10, '22338f5f566db6c7', 1577836800.084596, 'returned	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a0d1054738430479ad9ca2c9', 11, '22338f5f566db6c7', 1577836800.085157, 'outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: charge says no"}	
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 1, '74d4d260a723d575', 1577836800.106781, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 2, '46a1da57674d556d', 1577836800.125303, 'claimed			{"by":"host-30435-6e629ee0"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 3, '46a1da57674d556d', 1577836800.127576, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 4, '46a1da57674d556d', 1577836800.128622, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 5, '46a1da57674d556d', 1577836800.129901, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 6, '46a1da57674d556d', 1577836800.130439, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 7, '46a1da57674d556d', 1577836800.131234, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 8, '46a1da57674d556d', 1577836800.13172, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 9, '46a1da57674d556d', 1577836800.13285, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 1, '992e70453b433622', 1577836800.154932, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 2, '95a1554a8d4a0f6b', 1577836800.173265, 'claimed			{"by":"host-30444-4a89c4b2"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 3, '95a1554a8d4a0f6b', 1577836800.175512, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 4, '95a1554a8d4a0f6b', 1577836800.176547, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 5, '95a1554a8d4a0f6b', 1577836800.177823, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 6, '95a1554a8d4a0f6b', 1577836800.178441, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22abf1dbf2ca17c439c69a5970', 8, '85645bce84a56091', 1577836800.792371, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 7, '95a1554a8d4a0f6b', 1577836800.1792421, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', 8, '95a1554a8d4a0f6b', 1577836800.179779, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 5, 'dc62b6c849b0f9c1', 1577836800.2776911, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 7, 'dc62b6c849b0f9c1', 1577836800.2789721, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 8, 'dc62b6c849b0f9c1', 1577836800.279421, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 9, 'dc62b6c849b0f9c1', 1577836800.280602, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 10, 'dc62b6c849b0f9c1', 1577836800.2812572, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', 11, 'dc62b6c849b0f9c1', 1577836800.281588, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a59e6997acad5a31934993ec', 1, '75b4513c5bee49ff', 1577836800.3688421, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a59e6997acad5a31934993ec', 2, '75b4513c5bee49ff', 1577836800.3720841, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a59e6997acad5a31934993ec', 3, '75b4513c5bee49ff', 1577836800.373223, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a59e6997acad5a31934993ec', 4, '75b4513c5bee49ff', 1577836800.373683, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a5fa0e96e10c375eaffc1985', 1, 'bb7e560b7aee3423', 1577836800.394037, 'began			{"name":"Careless","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Careless"]}	{}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a5fa0e96e10c375eaffc1985', 2, '14f5080ba7056915', 1577836800.416347, 'claimed			{"by":"host-30484-d8ba65c7"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a5fa0e96e10c375eaffc1985', 3, '14f5080ba7056915', 1577836800.419393, 'waiting			{"names":["paid"]}	
woke			{"message":1,"name":"paid"}	
released				');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a5fa0e96e10c375eaffc1985', 4, '22e4bb82efc69b30', 1577836800.4481611, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
message_unused			{"message":1,"name":"paid"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a74c2bb62dc1b3f76f358e71', 1, 'd9f8bd98fd16e109', 1577836800.4787881, 'began			{"name":"lost","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a74c2bb62dc1b3f76f358e71', 2, 'd9f8bd98fd16e109', 1577836800.4813821, 'started	0	forward	{"name":"removed_since","code":["tests.formats.v2.write.with_a_lost_step.<locals>.removed_since","first-ca13edfcbec7"],"compensation":"undo"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a74c2bb62dc1b3f76f358e71', 3, 'd9f8bd98fd16e109', 1577836800.482182, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a74c2bb62dc1b3f76f358e71', 4, 'd9f8bd98fd16e109', 1577836800.482686, 'status			{"to":"paused","timeout":0.001}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a5fa0e96e10c375eaffc1985', 5, 'fdcee2b35b7f5c36', 1577836800.509332, 'claimed			{"by":"host-30287-ac1eb810"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a5fa0e96e10c375eaffc1985', 6, 'fdcee2b35b7f5c36', 1577836800.512257, 'status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a74c2bb62dc1b3f76f358e71', -1, 'f1e3125ec0b54728', 1577836800.530371, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a30a85bd29efbe38c963f141', -1, 'b82bc5a7e4ea25e2', 1577836800.5356941, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', -1, '248619b18b7a5e24', 1577836800.540606, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a19785bbc7287c3d76cc4ab1', -1, '0a087092ccec25fb', 1577836800.545527, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a250d627d82c6683c5068720', -2, '75dc9ae29707efc9', 1577836800.550555, 'send_requested			{"actor":"operator","reason":"checked with the bank","name":"approval"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a3c70e5806c87fe755fa03ad', -1, 'f7e25eb895c02204', 1577836800.556142, 'message_closed			{"actor":"operator","reason":"checked with the bank","message":2,"name":"tip"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 1, 'a109889c6b6d175f', 1577836800.305802, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 2, '9ec2dedd52fd9c47', 1577836800.328264, 'claimed			{"by":"host-30470-d5c15ff4"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 3, '9ec2dedd52fd9c47', 1577836800.330555, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 4, '9ec2dedd52fd9c47', 1577836800.33154, 'returned	0	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 5, '9ec2dedd52fd9c47', 1577836800.3328722, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 6, '9ec2dedd52fd9c47', 1577836800.333496, 'returned	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 7, '9ec2dedd52fd9c47', 1577836800.3344831, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 8, '9ec2dedd52fd9c47', 1577836800.335025, 'returned	2	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 9, '9ec2dedd52fd9c47', 1577836800.336333, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 10, '9ec2dedd52fd9c47', 1577836800.337086, 'returned	3	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 11, '9ec2dedd52fd9c47', 1577836800.337413, 'outcome				
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a4a12cf5309c72f44c25353b', 12, '26d4d0d176f12c24', 1577836800.563109, 'forgotten			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a91683ce6e5a283e2b9cb187', 1, '59986cfa7312dd68', 1577836800.596522, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 1, '1314f84e6f19b36d', 1577836800.821515, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a91683ce6e5a283e2b9cb187', 2, '59986cfa7312dd68', 1577836800.60046, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a91683ce6e5a283e2b9cb187', 3, '59986cfa7312dd68', 1577836800.601836, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a91683ce6e5a283e2b9cb187', 4, '59986cfa7312dd68', 1577836800.602528, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a91683ce6e5a283e2b9cb187', 5, '59986cfa7312dd68', 1577836800.603084, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a9a2c9e5136b928408a97e72', 1, 'a3784eb14948c293', 1577836800.63181, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a9a2c9e5136b928408a97e72', 2, 'a3784eb14948c293', 1577836800.635252, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a9a2c9e5136b928408a97e72', 3, 'a3784eb14948c293', 1577836800.636641, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a9a2c9e5136b928408a97e72', 4, 'a3784eb14948c293', 1577836800.637331, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a9a2c9e5136b928408a97e72', 5, 'a3784eb14948c293', 1577836800.638614, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a9a2c9e5136b928408a97e72', 6, 'a3784eb14948c293', 1577836800.640019, 'returned	1	compensate		
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22a9a2c9e5136b928408a97e72', 7, 'a3784eb14948c293', 1577836800.640575, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 1, 'c2042da394561a78', 1577836800.667535, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 2, 'c2042da394561a78', 1577836800.671066, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 3, 'c2042da394561a78', 1577836800.672447, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 4, 'c2042da394561a78', 1577836800.673182, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 5, 'c2042da394561a78', 1577836800.6744611, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 6, 'c2042da394561a78', 1577836800.67604, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 7, 'c2042da394561a78', 1577836800.676364, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 8, 'c2042da394561a78', 1577836800.677052, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aacb20485563bce40aecd90c', 1, 'eb75ccccdf36ab9b', 1577836800.707591, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aacb20485563bce40aecd90c', 2, 'eb75ccccdf36ab9b', 1577836800.7109451, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aacb20485563bce40aecd90c', 3, 'eb75ccccdf36ab9b', 1577836800.712344, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aacb20485563bce40aecd90c', 4, 'eb75ccccdf36ab9b', 1577836800.713831, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aacb20485563bce40aecd90c', 5, 'eb75ccccdf36ab9b', 1577836800.715816, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ab5c098aa4885c381054c92d', 1, 'f53ab34616f3be14', 1577836800.744674, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ab5c098aa4885c381054c92d', 2, 'f53ab34616f3be14', 1577836800.748126, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ab5c098aa4885c381054c92d', 3, 'f53ab34616f3be14', 1577836800.74938, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ab5c098aa4885c381054c92d', 4, 'f53ab34616f3be14', 1577836800.750781, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ab5c098aa4885c381054c92d', 5, 'f53ab34616f3be14', 1577836800.752826, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22abf1dbf2ca17c439c69a5970', 1, '85645bce84a56091', 1577836800.783101, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22abf1dbf2ca17c439c69a5970', 2, '85645bce84a56091', 1577836800.7864661, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22abf1dbf2ca17c439c69a5970', 3, '85645bce84a56091', 1577836800.7878401, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22abf1dbf2ca17c439c69a5970', 4, '85645bce84a56091', 1577836800.788544, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22abf1dbf2ca17c439c69a5970', 5, '85645bce84a56091', 1577836800.789824, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22abf1dbf2ca17c439c69a5970', 6, '85645bce84a56091', 1577836800.791392, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 2, '1314f84e6f19b36d', 1577836800.824951, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 3, '1314f84e6f19b36d', 1577836800.8262181, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 4, '1314f84e6f19b36d', 1577836800.8268661, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 5, '1314f84e6f19b36d', 1577836800.828156, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 6, '1314f84e6f19b36d', 1577836800.829739, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 7, '1314f84e6f19b36d', 1577836800.8300471, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 8, '1314f84e6f19b36d', 1577836800.830693, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 1, '08284a1eed6007cb', 1577836800.861233, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 2, '08284a1eed6007cb', 1577836800.864711, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 3, '08284a1eed6007cb', 1577836800.866018, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 4, '08284a1eed6007cb', 1577836800.866702, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 5, '08284a1eed6007cb', 1577836800.868015, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 6, '08284a1eed6007cb', 1577836800.869595, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 7, '08284a1eed6007cb', 1577836800.869905, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 8, '08284a1eed6007cb', 1577836800.870527, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22adba41270790532ae45e8cc7', 1, '22b6cae9ef832d79', 1577836800.899873, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22adba41270790532ae45e8cc7', 2, '22b6cae9ef832d79', 1577836800.903301, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22adba41270790532ae45e8cc7', 3, '22b6cae9ef832d79', 1577836800.904574, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22adba41270790532ae45e8cc7', 4, '22b6cae9ef832d79', 1577836800.9052742, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22adba41270790532ae45e8cc7', 5, '22b6cae9ef832d79', 1577836800.905913, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ae3e15754b42a669b18d5682', 1, 'ff2dcafb85072e6e', 1577836800.93435, 'began			{"name":"PatientOrder","run":true,"actor":"shop","hand_off_after":2.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ae3e15754b42a669b18d5682', 2, 'ff2dcafb85072e6e', 1577836800.938254, 'state			{"slot":0,"saga":["tests.formats.v1.app.PatientOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ae3e15754b42a669b18d5682', 3, 'ff2dcafb85072e6e', 1577836800.939537, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ae3e15754b42a669b18d5682', 4, 'ff2dcafb85072e6e', 1577836800.940202, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ae3e15754b42a669b18d5682', 5, 'ff2dcafb85072e6e', 1577836800.941479, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ae3e15754b42a669b18d5682', 6, 'ff2dcafb85072e6e', 1577836800.943005, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ae3e15754b42a669b18d5682', 7, 'ff2dcafb85072e6e', 1577836802.941984, 'released			{"due_in":3598.002}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cd523671e2da709b4fa0f450', 1, '535570bfa3baaa62', 1577836802.970558, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cd523671e2da709b4fa0f450', 2, '535570bfa3baaa62', 1577836802.973858, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cd523671e2da709b4fa0f450', 3, '535570bfa3baaa62', 1577836802.975012, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cd523671e2da709b4fa0f450', 4, '535570bfa3baaa62', 1577836802.975486, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cdd17cc42e6c334a633bd017', 1, 'd52b5b300c75b2e7', 1577836803.0030391, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cdd17cc42e6c334a633bd017', 2, 'd52b5b300c75b2e7', 1577836803.006251, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cdd17cc42e6c334a633bd017', 3, 'd52b5b300c75b2e7', 1577836803.007383, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cdd17cc42e6c334a633bd017', 4, 'd52b5b300c75b2e7', 1577836803.007868, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ce4f03b97c518a2fb0d59995', 1, 'a26b62eb8fbe100e', 1577836803.035186, 'began			{"name":"values","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cf665f47214537214c3431cd', 4, 'a90ea461b54f3b7e', 1577836803.112278, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cfe95cf0d52dbdbcc176a32c', 1, '44b87cfa5aebc0e8', 1577836803.140387, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cfe95cf0d52dbdbcc176a32c', 2, '44b87cfa5aebc0e8', 1577836803.14387, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ce4f03b97c518a2fb0d59995', 2, 'a26b62eb8fbe100e', 1577836803.040343, 'started	0	forward	{"name":"keep","code":["tests.formats.v1.app.keep"],"compensation":"drop"}	{"values":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d074680b7c07ad51979c14f9', 8, '1c63a4b6c2a402ca', 1577836803.185713, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	
gave_up	0	confirm		
status			{"to":"completion_failed","trigger":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d11130e50813a85f8acb4c69', 1, '77868198a0da952f', 1577836803.216108, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ce4f03b97c518a2fb0d59995', 3, 'a26b62eb8fbe100e', 1577836803.042047, 'returned	0	forward		{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d19635001cc2cd01a64e19a4', 4, '0bd3893c549c2fc6', 1577836803.2568882, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d19635001cc2cd01a64e19a4', 5, '0bd3893c549c2fc6', 1577836803.257463, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d19635001cc2cd01a64e19a4', 6, '0bd3893c549c2fc6', 1577836803.258282, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22adba41270790532ae45e8cc7', 6, 'b6ef8d44ad866d2d', 1577836803.8280861, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ce4f03b97c518a2fb0d59995', 4, 'a26b62eb8fbe100e', 1577836803.043214, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}
started	1	forward	{"name":"reserve","compensation":"release","slot":1}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ce4f03b97c518a2fb0d59995', 5, 'a26b62eb8fbe100e', 1577836803.04432, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ce4f03b97c518a2fb0d59995', 6, 'a26b62eb8fbe100e', 1577836803.0451071, 'started	2	forward	{"name":"ship","compensation":"recall","slot":1}	{"charge":"receipt-0"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cee21c15c6e2b51a4c34a873', 1, 'f3083f7774c32660', 1577836803.073147, 'began			{"name":"ResumableOrder","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cee21c15c6e2b51a4c34a873', 2, 'f3083f7774c32660', 1577836803.076852, 'state			{"slot":0,"saga":["tests.formats.v1.app.ResumableOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cee21c15c6e2b51a4c34a873', 3, 'f3083f7774c32660', 1577836803.078237, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cee21c15c6e2b51a4c34a873', 4, 'f3083f7774c32660', 1577836803.078939, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cf665f47214537214c3431cd', 1, 'a90ea461b54f3b7e', 1577836803.106784, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cf665f47214537214c3431cd', 2, 'a90ea461b54f3b7e', 1577836803.1100671, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cf665f47214537214c3431cd', 3, 'a90ea461b54f3b7e', 1577836803.11133, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cfe95cf0d52dbdbcc176a32c', 3, '44b87cfa5aebc0e8', 1577836803.145248, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cfe95cf0d52dbdbcc176a32c', 4, '44b87cfa5aebc0e8', 1577836803.14625, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22cfe95cf0d52dbdbcc176a32c', 5, '44b87cfa5aebc0e8', 1577836803.147828, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d074680b7c07ad51979c14f9', 1, '1c63a4b6c2a402ca', 1577836803.17622, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d074680b7c07ad51979c14f9', 2, '1c63a4b6c2a402ca', 1577836803.179761, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d074680b7c07ad51979c14f9', 3, '1c63a4b6c2a402ca', 1577836803.181149, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d074680b7c07ad51979c14f9', 4, '1c63a4b6c2a402ca', 1577836803.182154, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d074680b7c07ad51979c14f9', 5, '1c63a4b6c2a402ca', 1577836803.183779, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d074680b7c07ad51979c14f9', 6, '1c63a4b6c2a402ca', 1577836803.184702, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d074680b7c07ad51979c14f9', 7, '1c63a4b6c2a402ca', 1577836803.185048, 'started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d11130e50813a85f8acb4c69', 2, '77868198a0da952f', 1577836803.219786, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d11130e50813a85f8acb4c69', 3, '77868198a0da952f', 1577836803.221061, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d11130e50813a85f8acb4c69', 4, '77868198a0da952f', 1577836803.221774, 'status			{"to":"compensating","trigger":"aborted"}	
not_undone	0			
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d19635001cc2cd01a64e19a4', 1, '0bd3893c549c2fc6', 1577836803.2512, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d19635001cc2cd01a64e19a4', 2, '0bd3893c549c2fc6', 1577836803.254533, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d19635001cc2cd01a64e19a4', 3, '0bd3893c549c2fc6', 1577836803.255577, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d1ff4f762d7d69c986c79a4b', 1, '53a96135cc922e96', 1577836803.279189, 'began			{"name":"Order","run":true,"submitted":true,"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":3600.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d27eafca83d2bd8af7836597', 1, '7e3581184ea71294', 1577836803.312602, 'began			{"name":"Order","lock":["account-1","account-2"],"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d27eafca83d2bd8af7836597', 2, '7e3581184ea71294', 1577836803.31619, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d27eafca83d2bd8af7836597', 3, '7e3581184ea71294', 1577836803.317375, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d27eafca83d2bd8af7836597', 4, '7e3581184ea71294', 1577836803.318012, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d2f100275ed8f8b6d89ef3e3', 1, '50c387c1d7500dfe', 1577836803.341165, 'began			{"name":"Order","run":true,"submitted":true,"lock":["account-1"],"actor":"shop","timeout":15768000000.0}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d36e467b50833c6cf37a530d', 1, '92dd6ea055884521', 1577836803.37126, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d36e467b50833c6cf37a530d', 2, '92dd6ea055884521', 1577836803.374794, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d36e467b50833c6cf37a530d', 4, '41f29b9fa6147acf', 1577836803.380482, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 9, 'c3fe06000770d845', 1577836803.507287, 'returned	2	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d36e467b50833c6cf37a530d', 3, '92dd6ea055884521', 1577836803.376027, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d36e467b50833c6cf37a530d', 5, '92dd6ea055884521', 1577836803.388835, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}
withdrawn	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d36e467b50833c6cf37a530d', 6, '92dd6ea055884521', 1577836803.389746, 'status			{"to":"compensating","trigger":"sagadsl.core.errors.Cancelled: Transaction ''cancelled'' was undone on request: checked with the bank"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d36e467b50833c6cf37a530d', 7, '92dd6ea055884521', 1577836803.391113, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 1, '35b968cceb693da7', 1577836803.421963, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 2, '35b968cceb693da7', 1577836803.425416, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 3, '35b968cceb693da7', 1577836803.426651, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 4, '35b968cceb693da7', 1577836803.4272912, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 5, '35b968cceb693da7', 1577836803.427948, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 6, '35b968cceb693da7', 1577836803.428546, 'in_doubt	1		{"name":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 7, '35b968cceb693da7', 1577836803.431998, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4d014595a184451455e2f2f', 1, '5a405d0f68f1ae7b', 1577836803.46136, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4d014595a184451455e2f2f', 2, '5a405d0f68f1ae7b', 1577836803.464654, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4d014595a184451455e2f2f', 3, '5a405d0f68f1ae7b', 1577836803.4659832, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4d014595a184451455e2f2f', 4, '5a405d0f68f1ae7b', 1577836803.467363, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4d014595a184451455e2f2f', 5, '5a405d0f68f1ae7b', 1577836803.469465, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 1, 'c3fe06000770d845', 1577836803.499082, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 2, 'c3fe06000770d845', 1577836803.502516, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 3, 'c3fe06000770d845', 1577836803.503787, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 4, 'c3fe06000770d845', 1577836803.504376, 'started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 5, 'c3fe06000770d845', 1577836803.504964, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 6, 'c3fe06000770d845', 1577836803.505673, 'started	2	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 7, 'c3fe06000770d845', 1577836803.506145, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	2	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 8, 'c3fe06000770d845', 1577836803.5067492, 'started	2	compensate	{"reason":"sagadsl.core.errors.Rejected: no jam after all"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d563990751c5d55fe737a7ea', 10, 'c3fe06000770d845', 1577836803.507952, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	3	forward	{"name":"reserve","compensation":"release","slot":1,"policy":{"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d5f1cbfe0e05c11de13c7f15', 1, 'b688d07f23393bc3', 1577836803.535391, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ad201cdba8e98fbfb7a80151', 9, '8eec853e53582b3f', 1577836803.823736, 'skipped	1	compensate	{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d5f1cbfe0e05c11de13c7f15', 2, 'b688d07f23393bc3', 1577836803.538696, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d61d6a6621fe997b5c250095', 1, '5bf7b6e272359043', 1577836803.5403152, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d61d6a6621fe997b5c250095', 2, '5bf7b6e272359043', 1577836803.541171, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d61d6a6621fe997b5c250095', 3, '5bf7b6e272359043', 1577836803.541773, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d61d6a6621fe997b5c250095', 4, '5bf7b6e272359043', 1577836803.542207, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d5f1cbfe0e05c11de13c7f15', 4, 'b688d07f23393bc3', 1577836803.543512, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d5f1cbfe0e05c11de13c7f15', 5, 'b688d07f23393bc3', 1577836803.543956, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d5f1cbfe0e05c11de13c7f15', 6, 'b688d07f23393bc3', 1577836803.544296, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d67a790eee046c4b96c5659c', 1, '70bbbb6f8b34d308', 1577836803.570435, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d67a790eee046c4b96c5659c', 2, '70bbbb6f8b34d308', 1577836803.573143, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d7062747e2bcce41253b263a', 1, '4ca02e1cde7c2788', 1577836803.606208, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d7062747e2bcce41253b263a', 2, '4ca02e1cde7c2788', 1577836803.609119, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d7afcd11630862dd8d502e7a', 1, '59acae2e0206af8b', 1577836803.662255, '!743d3f78:9tRtJVtIarh+SbDmsWR7tS7mG0qQJSLho4tQ+hhS2wbbmTdkHPOjnjqXIN/DYwQh/qeT
began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	!
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 1, 'd0bbd2dfa699d645', 1577836803.713926, '!743d3f78:UXrOhpi1qV/6VcuNZK9n1kMmuKCXZD0XCbo=
began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 2, 'd0bbd2dfa699d645', 1577836803.717115, '!743d3f78:lskJ+yGozP57Xj6tZT4CKCIg8VvIitq1ezkOpLu0zMkULHnMuPZJWtIXiFODCeFRTeeX
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	!
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 3, 'd0bbd2dfa699d645', 1577836803.7182322, '!743d3f78:IHS0M3UayUXnJGdFHQTbLw8oRoEY3p0w02CHBWAFFw1iJb3wU7PjWIXcqUehQ6IkCfjl
returned	0	forward		!
started	1	forward	{"name":"charge","compensation":"refund"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 4, 'd0bbd2dfa699d645', 1577836803.718872, '!743d3f78:Ig2jQCnSUE6m9LRMw6z8Uptmt58c+ebkuVvHSaGNGVRWWK1fYyyFp/YapzbJi20i1pQMXCT3ieq0Z1+u6Q==
returned	1	forward		!
started	2	forward	{"name":"ship","compensation":"recall"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 5, 'd0bbd2dfa699d645', 1577836803.720109, '!743d3f78:0yuxzfvvYjnJ+N5jMdrPqXxRQ+lVUcyWe45pXAZZiTAWjAxEk74T6n0n9hSulmqosG9oMp69wtN4quq0FI7vm/dEM5rsqqV3ghi4/EWs4dYIvRrHvo0vMYTKXhpD2PZ5ogYeHaX7JcVXUa4XCWf5i3UsxqrNxkXDjcGg52yFC6yhfZfsMsj2xgFT6vvhv9DarT/EJX3ZbcRshFVQ2to9S/swfSsFpWkuk1fyFXCkr5VCZlS4g+Mxj6RkDnFmCDTJfbXmc/utEZ9XNm9xkpIvPXFx5lBuKT1MDNGmb79rfvEcBt8kiuZj31eBF8cbcfB+DxwxCZGxkynIkytGBQehykNkRdevEZeMSGUaNJyxa8ISOMpP5Q6FUv2EnK5giHv6+e9R9p+z7AXaARKwKX5jUc0mOA==
rejected	2	forward	{"error":"<encrypted>"}	!!
outcome			{"failed":true}	!
status			{"to":"compensating","trigger":"<encrypted>"}	!!
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 6, 'd0bbd2dfa699d645', 1577836803.721762, '!743d3f78:HrTN9YmZr1mXDELh0Nyl39PTauByTosMYx/u+D48MxMjKoS23cJqqlIuWvk2b0AszMwONgxKimP6hsqKLhQH5VVoiHu8SoFabUxyqvpCoAjDtuBswWuCXCGF5fw=
failed	1	compensate	{"error":"<encrypted>"}	!!');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 7, 'd0bbd2dfa699d645', 1577836803.722066, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 8, 'd0bbd2dfa699d645', 1577836803.7226892, '!743d3f78:y3NaDQd8JZQNEUs5rhaS4asn/K3t/fPo3Ga9K7rDxxLzyDrQAJBDqVfEF7nYjUAXOOT2JeclKDkLqaexVPB0oY3bf2L7t6DKeVz5QplpUMA6zK8QqOwg9UkDiB0=
failed	1	compensate	{"error":"<encrypted>"}	!!
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d981c70f50fcb7b2aa889d42', 1, 'd1fb5f57f59d80e2', 1577836803.77049, '!5e97202b:gaAkqlXmBamQ3JNeBMQP8cJhQxr5NBJHn08=
began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d981c70f50fcb7b2aa889d42', 2, 'd1fb5f57f59d80e2', 1577836803.773271, '!5e97202b:PjAb7lSv5NJiLQpLMTA3+HYlQb55mSSJOicFEtDnj2Wy4U+8X/jFhw==
started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 9, 'ddb609c2874b683d', 1577836803.8021472, 'resolved			{"actor":"operator","reason":"checked with the bank","standing":["reserve","charge"]}	
status			{"to":"resolved"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22aacb20485563bce40aecd90c', -1, 'a8292517479c0084', 1577836803.80983, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":3}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', -1, 'fca2cfdfd7a2e2c3', 1577836803.814352, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":2,"outcome":"stands","kept":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22ac875ac332260e2c11793970', 9, '1069d8257cd49564', 1577836803.819187, 'retried	1	compensate	{"actor":"operator","reason":"checked with the bank","new_key":true}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('06642b22d4d014595a184451455e2f2f', -1, '08e99afbf6552753', 1577836803.83228, 'late_outcome	1		{"name":"charge","ending":"returned"}	"receipt-1"');

INSERT INTO sagadsl.saga_messages VALUES ('06642b229f650b0d698060c088c59080', 1, 'approval', 'event-1', 'e665de0275a966ac', 'true', 1577836800.0092711);
INSERT INTO sagadsl.saga_messages VALUES ('06642b22a30a85bd29efbe38c963f141', 1, 'paid', 'event-1', '3c64655397ed440e', '{"$decimal":"19.90"}', 1577836800.2092721);
INSERT INTO sagadsl.saga_messages VALUES ('06642b22a3c70e5806c87fe755fa03ad', 1, 'approval', 'event-1', '8bea1336ca9573a6', 'true', 1577836800.257842);
INSERT INTO sagadsl.saga_messages VALUES ('06642b22a3c70e5806c87fe755fa03ad', 2, 'tip', 'event-2', '3822a51d2625be70', '1', 1577836800.260165);
INSERT INTO sagadsl.saga_messages VALUES ('06642b22a3c70e5806c87fe755fa03ad', 3, 'tip', 'event-3', 'a44c448cd0a77158', '2', 1577836800.261095);
INSERT INTO sagadsl.saga_messages VALUES ('06642b22a5fa0e96e10c375eaffc1985', 1, 'paid', 'event-1', '41b4e20746885500', '5', 1577836800.401791);
INSERT INTO sagadsl.saga_messages VALUES ('06642b22a250d627d82c6683c5068720', 1, 'approval', 'by-hand', 'a1760419d27eed71', 'true', 1577836800.552262);
INSERT INTO sagadsl.saga_messages VALUES ('06642b22a4a12cf5309c72f44c25353b', 1, 'approval', 'forgotten:93cea2c048a35f228af5e6399c1541115f7a038371a7795052e24d21605a042b', '7a43b53cae968f5d', '', 1577836800.313772);
INSERT INTO sagadsl.saga_messages VALUES ('06642b22d7afcd11630862dd8d502e7a', 1, 'approval', 'event-1', '4d8a5a064493b9c8', '!743d3f78:jZcL1fd3/0eG61q/9aUL8WH0mkpHqGutFyxi', 1577836803.667183);

INSERT INTO sagadsl.saga_schema VALUES (2, '16384:16387:726', NULL);

INSERT INTO sagadsl.saga_sign_outs VALUES ('session-1', 17345836800);

INSERT INTO sagadsl.saga_transactions VALUES ('06642b229f650b0d698060c088c59080', 'flow-completed', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800, 1577836800.035067, 1577836800.035067, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a0d1054738430479ad9ca2c9', 'flow-branch-failed', 'tests.formats.v2.app.OrderWithFlow', 'compensated', NULL, NULL, NULL, 1577836800.0564811, 1577836800.085157, 1577836800.085157, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a19785bbc7287c3d76cc4ab1', 'flow-waiting', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, NULL, NULL, 1577836800.106781, 1577836800.13285, 1577836800.13285, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a250d627d82c6683c5068720', 'flow-answered', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, 1577836800.552262, NULL, 1577836800.154932, 1577836800.180905, 1577836800.180905, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a91683ce6e5a283e2b9cb187', 'completed', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836800.596522, 1577836800.603084, 1577836800.603084, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a3c70e5806c87fe755fa03ad', 'unreceived', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.25006, 1577836800.281588, 1577836800.281588, 3);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a4a12cf5309c72f44c25353b', 'forgotten', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.305802, 1577836800.337413, 1577836800.337413, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a5fa0e96e10c375eaffc1985', 'unused', 'tests.formats.v2.app.Careless', 'compensated', NULL, NULL, NULL, 1577836800.394037, 1577836800.512257, 1577836800.512257, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a59e6997acad5a31934993ec', 'held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836800.373684, 'Held by operator: checked with the bank', 1577836800.3688421, 1577836800.373683, 1577836800.373683, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a74c2bb62dc1b3f76f358e71', 'unloadable', 'lost', 'paused', NULL, 1577836800.483686, NULL, 1577836800.4787881, 1577836800.482686, 1577836800.482686, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a30a85bd29efbe38c963f141', 'flow-asleep', 'tests.formats.v2.app.Trial', 'suspended', NULL, 1577840400.227575, NULL, 1577836800.201603, 1577836800.22774, 1577836800.22774, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22a9a2c9e5136b928408a97e72', 'compensated', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.63181, 1577836800.640575, 1577836800.640575, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22aacb20485563bce40aecd90c', 'doubt-closed', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.707591, 1577836800.715816, 1577836800.715816, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22ab5c098aa4885c381054c92d', 'in-doubt', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.744674, 1577836800.752826, 1577836800.752826, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22abf1dbf2ca17c439c69a5970', 'parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836800.783101, 1577836800.792371, 1577836800.792371, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22ae3e15754b42a669b18d5682', 'in-backoff', 'tests.formats.v1.app.PatientOrder', 'compensating', NULL, 1577840400.943984, NULL, 1577836800.93435, 1577836802.941984, 1577836800.941479, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22cd523671e2da709b4fa0f450', 'paused', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836802.975487, NULL, 1577836802.970558, 1577836802.975486, 1577836802.975486, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22cdd17cc42e6c334a633bd017', 'pause-expired', 'tests.formats.v1.app.Order', 'paused', NULL, 1577836863.007868, NULL, 1577836803.0030391, 1577836803.007868, 1577836803.007868, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22ce4f03b97c518a2fb0d59995', 'crashed-block', 'values', 'running', 'host-30580-efa21ec0', NULL, NULL, 1577836803.035186, 1577836803.035186, 1577836803.035186, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22cee21c15c6e2b51a4c34a873', 'crashed-resumable', 'tests.formats.v1.app.ResumableOrder', 'running', 'host-30585-767e3ae6', NULL, NULL, 1577836803.073147, 1577836803.073147, 1577836803.073147, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22cf665f47214537214c3431cd', 'crashed-past-pivot', 'tests.formats.v1.app.Ticket', 'completing', 'host-30590-02d0ef2a', NULL, NULL, 1577836803.106784, 1577836803.112278, 1577836803.112278, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22cfe95cf0d52dbdbcc176a32c', 'confirm-owed', 'tests.formats.v1.app.Ticket', 'completing', 'host-30595-0ea4b3b4', NULL, NULL, 1577836803.140387, 1577836803.14625, 1577836803.14625, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d074680b7c07ad51979c14f9', 'confirm-failed', 'tests.formats.v1.app.Ticket', 'completion_failed', NULL, NULL, NULL, 1577836803.17622, 1577836803.185713, 1577836803.185713, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d11130e50813a85f8acb4c69', 'not-undone', 'tests.formats.v2.app.Basket', 'compensated', NULL, NULL, NULL, 1577836803.216108, 1577836803.221774, 1577836803.221774, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d19635001cc2cd01a64e19a4', 'flow-crashed-in-branch', 'tests.formats.v2.app.OrderWithFlow', 'running', 'host-30612-8b2c6208', NULL, NULL, 1577836803.2512, 1577836803.2512, 1577836803.2512, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d1ff4f762d7d69c986c79a4b', 'queued', 'tests.formats.v1.app.Order', 'queued', NULL, 1577840403.279189, NULL, 1577836803.279189, 1577836803.279189, 1577836803.279189, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d27eafca83d2bd8af7836597', 'lock-held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836803.318012, NULL, 1577836803.312602, 1577836803.318012, 1577836803.318012, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d2f100275ed8f8b6d89ef3e3', 'lock-wanted', 'tests.formats.v1.app.Order', 'queued', NULL, 1577836803.341165, NULL, 1577836803.341165, 1577836803.341165, 1577836803.341165, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d36e467b50833c6cf37a530d', 'cancelled', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836803.37126, 1577836803.391113, 1577836803.391113, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d4336e2698a4c53fcfe9e7d7', 'kept', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836803.421963, 1577836803.431998, 1577836803.431998, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d4d014595a184451455e2f2f', 'late', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836803.46136, 1577836803.469465, 1577836803.469465, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d563990751c5d55fe737a7ea', 'edited', 'tests.formats.v2.app.Basket', 'running', 'host-30649-4684a04a', NULL, NULL, 1577836803.499082, 1577836803.499082, 1577836803.499082, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d61d6a6621fe997b5c250095', 'mixed-too', 'tests.formats.v2.app.Basket', 'completed', NULL, NULL, NULL, 1577836803.5403152, 1577836803.542207, 1577836803.542207, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d5f1cbfe0e05c11de13c7f15', 'mixed', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836863.544296, NULL, 1577836803.535391, 1577836803.544296, 1577836803.544296, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d67a790eee046c4b96c5659c', 'atomic-uncommitted', 'points', 'running', 'host-30659-a2964d99', NULL, NULL, 1577836803.570435, 1577836803.570435, 1577836803.570435, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d7062747e2bcce41253b263a', 'atomic-committed', 'points', 'running', 'host-30664-e0fd05ee', NULL, NULL, 1577836803.606208, 1577836803.606208, 1577836803.606208, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d7afcd11630862dd8d502e7a', 'encrypted-flow', 'tests.formats.v2.app.OrderWithFlow', 'queued', NULL, 1577836803.662255, NULL, 1577836803.662255, 1577836803.662255, 1577836803.662255, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d8a524fcee7c66b4460f7f4d', 'encrypted-parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836803.713926, 1577836803.7226892, 1577836803.7226892, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22d981c70f50fcb7b2aa889d42', 'encrypted-atomic', 'points', 'running', 'host-30683-8de9dbc4', NULL, NULL, 1577836803.77049, 1577836803.77049, 1577836803.77049, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22aa2e81e7a69b79b06b83aec1', 'resolved', 'tests.formats.v1.app.Order', 'resolved', NULL, NULL, NULL, 1577836800.667535, 1577836803.8021472, 1577836803.8021472, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22ac875ac332260e2c11793970', 'retried', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.819187, NULL, 1577836800.821515, 1577836803.819187, 1577836803.819187, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22ad201cdba8e98fbfb7a80151', 'skipped', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.823736, NULL, 1577836800.861233, 1577836803.823736, 1577836803.823736, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06642b22adba41270790532ae45e8cc7', 'undone', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.8280861, NULL, 1577836800.899873, 1577836803.8280861, 1577836803.8280861, NULL);

INSERT INTO sagadsl.saga_writers VALUES ('host-30675-c087f0d1', '743d3f78');
INSERT INTO sagadsl.saga_writers VALUES ('host-30683-8de9dbc4', '5e97202b');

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
