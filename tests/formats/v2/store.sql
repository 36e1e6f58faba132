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

INSERT INTO sagadsl.saga_alerts VALUES ('066434819eb8434a7bb739ce42a41788', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643481a1ef86206897e8ef6607f5a1', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643481a7492e4d2806ec67b54ef803', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643481a807013742466dedf03c6784', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643481a8d5d50f73b50b4a17a9044a', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643481a9a49d7f12b23045c12849a6', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643481d30113f3ad453079cf5757b2', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643481db5f41b89b2214caafc283b8', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643481e40af9b26f922acf3a0f4a01', 'failed', NULL);

INSERT INTO sagadsl.saga_encryption VALUES ('743d3f78');
INSERT INTO sagadsl.saga_encryption VALUES ('5e97202b');

INSERT INTO sagadsl.saga_flags VALUES ('066434819d80a4050fcc5aa972e249e2', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('066434819eb8434a7bb739ce42a41788', 'unreceived', 3, '"tip"');
INSERT INTO sagadsl.saga_flags VALUES ('06643481a1ef86206897e8ef6607f5a1', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('06643481a392a40a230e23d66aba2f14', 'unloadable', -1, '"Unknown step ''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since''. Import the module that defines it; if it was renamed or moved, give it aliases=[''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since'']."');
INSERT INTO sagadsl.saga_flags VALUES ('066434819be069d7b6992e64513e4d9e', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('06643481a8d5d50f73b50b4a17a9044a', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643481db5f41b89b2214caafc283b8', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643481e1f5cce268e49a0ef53cfb90', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('06643481da2051a5ccd6d60739ea5c3d', 'kept', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643481db5f41b89b2214caafc283b8', 'late_outcome', 1, '"charge"');

INSERT INTO sagadsl.saga_keys VALUES ('0664348196475c4085d5f0f25f6dd107', 'account-3', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643481d6fbded1d8c4d6c479d8754a', 'account-1', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643481d6fbded1d8c4d6c479d8754a', 'account-2', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643481d7ebf48a58050441d8c15d21', 'account-1', 1577836804.250282, 17345836804.250282);

INSERT INTO sagadsl.saga_labels VALUES ('0664348196475c4085d5f0f25f6dd107', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('0664348196475c4085d5f0f25f6dd107', 'région', 'Zoë''s');
INSERT INTO sagadsl.saga_labels VALUES ('06643481d5fed5de2a603e9793ccc5e0', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('06643481d5fed5de2a603e9793ccc5e0', 'région', 'Zoë''s');

INSERT INTO sagadsl.saga_leases VALUES ('host-9382-2c6b098a', 1577836803.623491, 1, 1799026535.274952);
INSERT INTO sagadsl.saga_leases VALUES ('host-9395-363dc009', 1577836803.680871, 1, 1799026535.274952);
INSERT INTO sagadsl.saga_leases VALUES ('host-9401-86e584cf', 1577836803.77692, 1, 1799026535.274952);
INSERT INTO sagadsl.saga_leases VALUES ('host-9407-96b0614e', 1577836803.844928, 1, 1799026535.274952);
INSERT INTO sagadsl.saga_leases VALUES ('host-9426-2b92fd39', 1577836804.066024, 1, 1799026535.274952);
INSERT INTO sagadsl.saga_leases VALUES ('host-9485-fcbb5ce9', 1577836804.578888, 1, 1799026535.274952);
INSERT INTO sagadsl.saga_leases VALUES ('host-9500-ddc1c1db', 1577836804.745027, 1, 1799026535.274952);
INSERT INTO sagadsl.saga_leases VALUES ('host-9505-5a9520d4', 1577836804.818913, 1, 1799026535.274952);
INSERT INTO sagadsl.saga_leases VALUES ('host-9533-54d83dcc', 1577836805.185097, 1, 1799026535.274952);

INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 10, '1bb908d858b4a11b', 1577836800.081633, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 9, '18846a001765e6ec', 1577836800.383431, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819d80a4050fcc5aa972e249e2', 1, 'e5cdf3d9841412f1', 1577836800.43715, 'began			{"name":"Trial","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Trial"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819d80a4050fcc5aa972e249e2', 2, '0e4fa9355059b826', 1577836800.46644, 'claimed			{"by":"host-9039-7f273487"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819d80a4050fcc5aa972e249e2', 3, '0e4fa9355059b826', 1577836800.468718, 'started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819d80a4050fcc5aa972e249e2', 4, '0e4fa9355059b826', 1577836800.469811, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066434819d80a4050fcc5aa972e249e2', 5, '0e4fa9355059b826', 1577836800.471261, 'waiting			{"until":1577840400.470913}	
status			{"to":"suspended","due_in":3599.999848842621}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 1, 'ded53323e200ae08', 1577836800.500908, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 2, '6c5b7df334582cd8', 1577836800.538455, 'claimed			{"by":"host-9046-14f6ab74"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 3, '6c5b7df334582cd8', 1577836800.540725, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 4, '6c5b7df334582cd8', 1577836800.541758, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 6, '6c5b7df334582cd8', 1577836800.547489, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481a9a49d7f12b23045c12849a6', 7, 'b636e6e99ab008ae', 1577836801.226633, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481de17f17863447f49f5726c9e', 3, '3a7fecb796cca382', 1577836804.675057, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 1, '2f045c431a1a029e', 1577836800, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"lock":["account-3"],"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 2, '1bb908d858b4a11b', 1577836800.060007, 'claimed			{"by":"host-8988-a1ce123f"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 3, '1bb908d858b4a11b', 1577836800.067273, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 4, '1bb908d858b4a11b', 1577836800.068503, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 5, '1bb908d858b4a11b', 1577836800.075749, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 6, '1bb908d858b4a11b', 1577836800.076924, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 7, '1bb908d858b4a11b', 1577836800.078887, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 8, '1bb908d858b4a11b', 1577836800.07947, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 9, '1bb908d858b4a11b', 1577836800.080929, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664348196475c4085d5f0f25f6dd107', 11, '1bb908d858b4a11b', 1577836800.081965, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 1, 'dac13901de166539', 1577836800.127236, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 2, '0fdbe57bbcb3a73d', 1577836800.150597, 'claimed			{"by":"host-8998-7cea11ba"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 3, '0fdbe57bbcb3a73d', 1577836800.163242, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 4, '0fdbe57bbcb3a73d', 1577836800.166639, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 5, '0fdbe57bbcb3a73d', 1577836800.174876, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 6, '0fdbe57bbcb3a73d', 1577836800.182524, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 7, '0fdbe57bbcb3a73d', 1577836800.186852, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 8, '0fdbe57bbcb3a73d', 1577836800.191082, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: charge says no"}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 9, '0fdbe57bbcb3a73d', 1577836800.19216, 'branch_failed			{"parallel":"/0","failed":1}	
started	1	compensate	{"reason":"sagadsl.core.errors.Rejected: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 10, '0fdbe57bbcb3a73d', 1577836800.193702, 'returned	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664348198f4bb0c97b03a2d5a3713af', 11, '0fdbe57bbcb3a73d', 1577836800.194801, 'outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: charge says no"}	
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 1, '26f2ff4f10fcd945', 1577836800.238393, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 2, '2569a1234cf98804', 1577836800.262492, 'claimed			{"by":"host-9009-6e462644"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 3, '2569a1234cf98804', 1577836800.266729, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 4, '2569a1234cf98804', 1577836800.269857, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 5, '2569a1234cf98804', 1577836800.271857, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 6, '2569a1234cf98804', 1577836800.273382, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 7, '2569a1234cf98804', 1577836800.275037, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 8, '2569a1234cf98804', 1577836800.27691, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', 9, '2569a1234cf98804', 1577836800.278766, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 1, 'a41060b18a337fde', 1577836800.321606, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 2, '18846a001765e6ec', 1577836800.363458, 'claimed			{"by":"host-9022-6cd8c25d"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 3, '18846a001765e6ec', 1577836800.369342, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 4, '18846a001765e6ec', 1577836800.371564, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 5, '18846a001765e6ec', 1577836800.375198, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 6, '18846a001765e6ec', 1577836800.377867, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481a9a49d7f12b23045c12849a6', 8, 'b636e6e99ab008ae', 1577836801.227569, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 7, '18846a001765e6ec', 1577836800.379776, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', 8, '18846a001765e6ec', 1577836800.380388, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 5, '6c5b7df334582cd8', 1577836800.546948, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 7, '6c5b7df334582cd8', 1577836800.551099, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 8, '6c5b7df334582cd8', 1577836800.551964, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 9, '6c5b7df334582cd8', 1577836800.554827, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 10, '6c5b7df334582cd8', 1577836800.555772, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', 11, '6c5b7df334582cd8', 1577836800.556093, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1717e61765866b3a1993741', 1, 'e744123f3cacc5e1', 1577836800.679858, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1717e61765866b3a1993741', 2, 'e744123f3cacc5e1', 1577836800.683291, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1717e61765866b3a1993741', 3, 'e744123f3cacc5e1', 1577836800.684523, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1717e61765866b3a1993741', 4, 'e744123f3cacc5e1', 1577836800.685012, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1ef86206897e8ef6607f5a1', 1, 'dbcc27b4565d35f2', 1577836800.711395, 'began			{"name":"Careless","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Careless"]}	{}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1ef86206897e8ef6607f5a1', 2, 'f5d23966949da724', 1577836800.742471, 'claimed			{"by":"host-9071-aba920c6"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1ef86206897e8ef6607f5a1', 3, 'f5d23966949da724', 1577836800.747017, 'waiting			{"names":["paid"]}	
woke			{"message":1,"name":"paid"}	
released				');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1ef86206897e8ef6607f5a1', 4, 'e9190a2a74913bef', 1577836800.784126, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
message_unused			{"message":1,"name":"paid"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a392a40a230e23d66aba2f14', 1, '87ff7283b52bf7be', 1577836800.821044, 'began			{"name":"lost","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a392a40a230e23d66aba2f14', 2, '87ff7283b52bf7be', 1577836800.827177, 'started	0	forward	{"name":"removed_since","code":["tests.formats.v2.write.with_a_lost_step.<locals>.removed_since","first-80c71795216a"],"compensation":"undo"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a392a40a230e23d66aba2f14', 3, '87ff7283b52bf7be', 1577836800.834691, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643481a392a40a230e23d66aba2f14', 4, '87ff7283b52bf7be', 1577836800.835211, 'status			{"to":"paused","timeout":0.001}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1ef86206897e8ef6607f5a1', 5, '64e8fd388eed7143', 1577836800.86991, 'claimed			{"by":"host-8733-563ee4d8"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a1ef86206897e8ef6607f5a1', 6, '64e8fd388eed7143', 1577836800.872776, 'status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a392a40a230e23d66aba2f14', -1, '652cc85cce5265c1', 1577836800.890739, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819d80a4050fcc5aa972e249e2', -1, 'fbf76e2b17622d0c', 1577836800.896451, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', -1, '2faa9e75a893e86b', 1577836800.901832, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819aa1e66e0453683c1906c259', -1, '738bbc4a488aa134', 1577836800.90753, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819be069d7b6992e64513e4d9e', -2, '188e0c92a2beff00', 1577836800.912955, 'send_requested			{"actor":"operator","reason":"checked with the bank","name":"approval"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819eb8434a7bb739ce42a41788', -1, 'e91d9e4def3173d8', 1577836800.920341, 'message_closed			{"actor":"operator","reason":"checked with the bank","message":2,"name":"tip"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 1, 'a81540cd8f2b8196', 1577836800.586365, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 2, '05947dc14b03737d', 1577836800.618593, 'claimed			{"by":"host-9057-addfb169"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 3, '05947dc14b03737d', 1577836800.621435, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 4, '05947dc14b03737d', 1577836800.622629, 'returned	0	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 5, '05947dc14b03737d', 1577836800.626889, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 6, '05947dc14b03737d', 1577836800.627701, 'returned	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 7, '05947dc14b03737d', 1577836800.63079, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 8, '05947dc14b03737d', 1577836800.631375, 'returned	2	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 9, '05947dc14b03737d', 1577836800.632666, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 10, '05947dc14b03737d', 1577836800.633593, 'returned	3	forward		');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 11, '05947dc14b03737d', 1577836800.634314, 'outcome				
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('066434819ffd9f68958b30efdd6cfc1c', 12, '84b05202a28c45cc', 1577836800.928159, 'forgotten			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a5d36ec851e7b839bceb0f3a', 1, 'bb017b0659274a66', 1577836800.965847, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 1, 'e12b1759a5e38a47', 1577836801.27044, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a5d36ec851e7b839bceb0f3a', 2, 'bb017b0659274a66', 1577836800.970781, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a5d36ec851e7b839bceb0f3a', 3, 'bb017b0659274a66', 1577836800.974, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a5d36ec851e7b839bceb0f3a', 4, 'bb017b0659274a66', 1577836800.975017, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a5d36ec851e7b839bceb0f3a', 5, 'bb017b0659274a66', 1577836800.975622, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a6892f9d6869bbe88d2f468b', 1, '6cd7f4264a17452e', 1577836801.012744, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a6892f9d6869bbe88d2f468b', 2, '6cd7f4264a17452e', 1577836801.016453, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a6892f9d6869bbe88d2f468b', 3, '6cd7f4264a17452e', 1577836801.019204, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a6892f9d6869bbe88d2f468b', 4, '6cd7f4264a17452e', 1577836801.020232, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a6892f9d6869bbe88d2f468b', 5, '6cd7f4264a17452e', 1577836801.022603, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481a6892f9d6869bbe88d2f468b', 6, '6cd7f4264a17452e', 1577836801.024479, 'returned	1	compensate		
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481a6892f9d6869bbe88d2f468b', 7, '6cd7f4264a17452e', 1577836801.025115, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 1, 'ee2a60b0b37f8eb9', 1577836801.060506, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 2, 'ee2a60b0b37f8eb9', 1577836801.06399, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 3, 'ee2a60b0b37f8eb9', 1577836801.065272, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 4, 'ee2a60b0b37f8eb9', 1577836801.06599, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 5, 'ee2a60b0b37f8eb9', 1577836801.067281, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 6, 'ee2a60b0b37f8eb9', 1577836801.069125, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 7, 'ee2a60b0b37f8eb9', 1577836801.069465, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 8, 'ee2a60b0b37f8eb9', 1577836801.070333, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a807013742466dedf03c6784', 1, '46c8d173c0633ab0', 1577836801.11147, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a807013742466dedf03c6784', 2, '46c8d173c0633ab0', 1577836801.115357, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a807013742466dedf03c6784', 3, '46c8d173c0633ab0', 1577836801.116698, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a807013742466dedf03c6784', 4, '46c8d173c0633ab0', 1577836801.118785, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481a807013742466dedf03c6784', 5, '46c8d173c0633ab0', 1577836801.122524, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a8d5d50f73b50b4a17a9044a', 1, 'b2082bb367a321a6', 1577836801.162227, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a8d5d50f73b50b4a17a9044a', 2, 'b2082bb367a321a6', 1577836801.166798, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a8d5d50f73b50b4a17a9044a', 3, 'b2082bb367a321a6', 1577836801.168412, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a8d5d50f73b50b4a17a9044a', 4, 'b2082bb367a321a6', 1577836801.170002, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481a8d5d50f73b50b4a17a9044a', 5, 'b2082bb367a321a6', 1577836801.172314, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a9a49d7f12b23045c12849a6', 1, 'b636e6e99ab008ae', 1577836801.215464, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a9a49d7f12b23045c12849a6', 2, 'b636e6e99ab008ae', 1577836801.218936, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a9a49d7f12b23045c12849a6', 3, 'b636e6e99ab008ae', 1577836801.220193, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a9a49d7f12b23045c12849a6', 4, 'b636e6e99ab008ae', 1577836801.220828, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481a9a49d7f12b23045c12849a6', 5, 'b636e6e99ab008ae', 1577836801.223235, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481a9a49d7f12b23045c12849a6', 6, 'b636e6e99ab008ae', 1577836801.225202, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 2, 'e12b1759a5e38a47', 1577836801.273931, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 3, 'e12b1759a5e38a47', 1577836801.2753, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 4, 'e12b1759a5e38a47', 1577836801.276259, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 5, 'e12b1759a5e38a47', 1577836801.27775, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 6, 'e12b1759a5e38a47', 1577836801.27982, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 7, 'e12b1759a5e38a47', 1577836801.280194, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 8, 'e12b1759a5e38a47', 1577836801.280815, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 1, 'acca30b3d568521b', 1577836801.321037, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 2, 'acca30b3d568521b', 1577836801.324473, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 3, 'acca30b3d568521b', 1577836801.325751, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 4, 'acca30b3d568521b', 1577836801.326403, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 5, 'acca30b3d568521b', 1577836801.327801, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 6, 'acca30b3d568521b', 1577836801.329554, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 7, 'acca30b3d568521b', 1577836801.330146, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 8, 'acca30b3d568521b', 1577836801.330843, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481abf9db9e236c63103daed922', 1, '8a0a3e395e326f40', 1577836801.369179, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481abf9db9e236c63103daed922', 2, '8a0a3e395e326f40', 1577836801.373179, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481abf9db9e236c63103daed922', 3, '8a0a3e395e326f40', 1577836801.374718, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481abf9db9e236c63103daed922', 4, '8a0a3e395e326f40', 1577836801.375498, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481abf9db9e236c63103daed922', 5, '8a0a3e395e326f40', 1577836801.376901, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481acbbf6a92b97c77bfb066456', 1, 'db53619650d81f62', 1577836801.419935, 'began			{"name":"PatientOrder","run":true,"actor":"shop","hand_off_after":2.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481acbbf6a92b97c77bfb066456', 2, 'db53619650d81f62', 1577836801.424009, 'state			{"slot":0,"saga":["tests.formats.v1.app.PatientOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481acbbf6a92b97c77bfb066456', 3, 'db53619650d81f62', 1577836801.426102, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481acbbf6a92b97c77bfb066456', 4, 'db53619650d81f62', 1577836801.426821, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481acbbf6a92b97c77bfb066456', 5, 'db53619650d81f62', 1577836801.43293, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481acbbf6a92b97c77bfb066456', 6, 'db53619650d81f62', 1577836801.435258, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481acbbf6a92b97c77bfb066456', 7, 'db53619650d81f62', 1577836803.433178, 'released			{"due_in":3598.003}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481cc3a24ffead3cee230f2e0eb', 1, 'fc074d69b0b2c429', 1577836803.488482, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481cc3a24ffead3cee230f2e0eb', 2, 'fc074d69b0b2c429', 1577836803.494426, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481cc3a24ffead3cee230f2e0eb', 3, 'fc074d69b0b2c429', 1577836803.496427, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481cc3a24ffead3cee230f2e0eb', 4, 'fc074d69b0b2c429', 1577836803.497565, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481cd3f1f10338daae5e9a0c545', 1, 'ff8e972174ebb992', 1577836803.553911, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481cd3f1f10338daae5e9a0c545', 2, 'ff8e972174ebb992', 1577836803.55747, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481cd3f1f10338daae5e9a0c545', 3, 'ff8e972174ebb992', 1577836803.563184, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481cd3f1f10338daae5e9a0c545', 4, 'ff8e972174ebb992', 1577836803.563717, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ce60e6cab8107bda457697f0', 1, 'cb70de5ebfec327c', 1577836803.626306, 'began			{"name":"values","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d0a4f9a96c62f1a7bc3c9c87', 4, '7217bc5be4518c15', 1577836803.794981, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481d1ad5b6a2f5f55a3038310d6', 1, '1587f07f3fb7fd3f', 1577836803.854993, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d1ad5b6a2f5f55a3038310d6', 2, '1587f07f3fb7fd3f', 1577836803.862749, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ce60e6cab8107bda457697f0', 2, 'cb70de5ebfec327c', 1577836803.638783, 'started	0	forward	{"name":"keep","code":["tests.formats.v1.app.keep"],"compensation":"drop"}	{"values":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}');
INSERT INTO sagadsl.saga_log VALUES ('06643481d30113f3ad453079cf5757b2', 8, '4ce0bf673d3bedb1', 1577836803.962733, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	
gave_up	0	confirm		
status			{"to":"completion_failed","trigger":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d4716f0652309bdb9545ada6', 1, '54fea486120c4d6c', 1577836804.023689, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ce60e6cab8107bda457697f0', 3, 'cb70de5ebfec327c', 1577836803.640484, 'returned	0	forward		{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}');
INSERT INTO sagadsl.saga_log VALUES ('06643481d51f4dc28d5495dcd57e9697', 4, '9fb9e89848b00b28', 1577836804.083883, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d51f4dc28d5495dcd57e9697', 5, '9fb9e89848b00b28', 1577836804.086264, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481d51f4dc28d5495dcd57e9697', 6, '9fb9e89848b00b28', 1577836804.089305, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481abf9db9e236c63103daed922', 6, '45974cf1ac7f4fe7', 1577836805.316683, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ce60e6cab8107bda457697f0', 4, 'cb70de5ebfec327c', 1577836803.6420121, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}
started	1	forward	{"name":"reserve","compensation":"release","slot":1}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ce60e6cab8107bda457697f0', 5, 'cb70de5ebfec327c', 1577836803.647438, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481ce60e6cab8107bda457697f0', 6, 'cb70de5ebfec327c', 1577836803.648337, 'started	2	forward	{"name":"ship","compensation":"recall","slot":1}	{"charge":"receipt-0"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481cf4f357937e6ca853bb9a1f3', 1, 'b7fb7d928836cb93', 1577836803.6847441, 'began			{"name":"ResumableOrder","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481cf4f357937e6ca853bb9a1f3', 2, 'b7fb7d928836cb93', 1577836803.689558, 'state			{"slot":0,"saga":["tests.formats.v1.app.ResumableOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481cf4f357937e6ca853bb9a1f3', 3, 'b7fb7d928836cb93', 1577836803.706422, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481cf4f357937e6ca853bb9a1f3', 4, 'b7fb7d928836cb93', 1577836803.707256, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481d0a4f9a96c62f1a7bc3c9c87', 1, '7217bc5be4518c15', 1577836803.783882, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d0a4f9a96c62f1a7bc3c9c87', 2, '7217bc5be4518c15', 1577836803.787334, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d0a4f9a96c62f1a7bc3c9c87', 3, '7217bc5be4518c15', 1577836803.791199, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d1ad5b6a2f5f55a3038310d6', 3, '1587f07f3fb7fd3f', 1577836803.867354, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d1ad5b6a2f5f55a3038310d6', 4, '1587f07f3fb7fd3f', 1577836803.87106, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481d1ad5b6a2f5f55a3038310d6', 5, '1587f07f3fb7fd3f', 1577836803.874715, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643481d30113f3ad453079cf5757b2', 1, '4ce0bf673d3bedb1', 1577836803.935926, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d30113f3ad453079cf5757b2', 2, '4ce0bf673d3bedb1', 1577836803.939577, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d30113f3ad453079cf5757b2', 3, '4ce0bf673d3bedb1', 1577836803.947329, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d30113f3ad453079cf5757b2', 4, '4ce0bf673d3bedb1', 1577836803.951023, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481d30113f3ad453079cf5757b2', 5, '4ce0bf673d3bedb1', 1577836803.954026, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643481d30113f3ad453079cf5757b2', 6, '4ce0bf673d3bedb1', 1577836803.958974, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d30113f3ad453079cf5757b2', 7, '4ce0bf673d3bedb1', 1577836803.959343, 'started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643481d4716f0652309bdb9545ada6', 2, '54fea486120c4d6c', 1577836804.027499, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d4716f0652309bdb9545ada6', 3, '54fea486120c4d6c', 1577836804.028694, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643481d4716f0652309bdb9545ada6', 4, '54fea486120c4d6c', 1577836804.029428, 'status			{"to":"compensating","trigger":"aborted"}	
not_undone	0			
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d51f4dc28d5495dcd57e9697', 1, '9fb9e89848b00b28', 1577836804.072211, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481d51f4dc28d5495dcd57e9697', 2, '9fb9e89848b00b28', 1577836804.078113, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d51f4dc28d5495dcd57e9697', 3, '9fb9e89848b00b28', 1577836804.080189, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643481d5fed5de2a603e9793ccc5e0', 1, '3d5b2b6ba4d079c0', 1577836804.128652, 'began			{"name":"Order","run":true,"submitted":true,"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":3600.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d6fbded1d8c4d6c479d8754a', 1, 'a7142b0abb113b69', 1577836804.203358, 'began			{"name":"Order","lock":["account-1","account-2"],"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d6fbded1d8c4d6c479d8754a', 2, 'a7142b0abb113b69', 1577836804.214596, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d6fbded1d8c4d6c479d8754a', 3, 'a7142b0abb113b69', 1577836804.21871, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481d6fbded1d8c4d6c479d8754a', 4, 'a7142b0abb113b69', 1577836804.222826, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d7ebf48a58050441d8c15d21', 1, 'f44dd4c8562bd60c', 1577836804.250282, 'began			{"name":"Order","run":true,"submitted":true,"lock":["account-1"],"actor":"shop","timeout":15768000000.0}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d8a38ecf0fcfdf2e2d3c18f4', 1, 'c098d2cf7bcf0ad4', 1577836804.303793, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d8a38ecf0fcfdf2e2d3c18f4', 2, 'c098d2cf7bcf0ad4', 1577836804.311859, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481d8a38ecf0fcfdf2e2d3c18f4', 4, 'eb3d8d6f40c6c63a', 1577836804.322722, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 9, 'd8307cb6ba299a95', 1577836804.602628, 'returned	2	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481d8a38ecf0fcfdf2e2d3c18f4', 3, 'c098d2cf7bcf0ad4', 1577836804.315055, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481d8a38ecf0fcfdf2e2d3c18f4', 5, 'c098d2cf7bcf0ad4', 1577836804.344982, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}
withdrawn	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643481d8a38ecf0fcfdf2e2d3c18f4', 6, 'c098d2cf7bcf0ad4', 1577836804.345967, 'status			{"to":"compensating","trigger":"sagadsl.core.errors.Cancelled: Transaction ''cancelled'' was undone on request: checked with the bank"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481d8a38ecf0fcfdf2e2d3c18f4', 7, 'c098d2cf7bcf0ad4', 1577836804.347399, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481da2051a5ccd6d60739ea5c3d', 1, '6b057d1b6e725747', 1577836804.400243, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481da2051a5ccd6d60739ea5c3d', 2, '6b057d1b6e725747', 1577836804.410461, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481da2051a5ccd6d60739ea5c3d', 3, '6b057d1b6e725747', 1577836804.412253, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643481da2051a5ccd6d60739ea5c3d', 4, '6b057d1b6e725747', 1577836804.412988, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481da2051a5ccd6d60739ea5c3d', 5, '6b057d1b6e725747', 1577836804.415931, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481da2051a5ccd6d60739ea5c3d', 6, '6b057d1b6e725747', 1577836804.416561, 'in_doubt	1		{"name":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481da2051a5ccd6d60739ea5c3d', 7, '6b057d1b6e725747', 1577836804.427069, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481db5f41b89b2214caafc283b8', 1, 'e6fcfb5179bc2cce', 1577836804.480725, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481db5f41b89b2214caafc283b8', 2, 'e6fcfb5179bc2cce', 1577836804.490794, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481db5f41b89b2214caafc283b8', 3, 'e6fcfb5179bc2cce', 1577836804.495589, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643481db5f41b89b2214caafc283b8', 4, 'e6fcfb5179bc2cce', 1577836804.499722, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481db5f41b89b2214caafc283b8', 5, 'e6fcfb5179bc2cce', 1577836804.50275, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 1, 'd8307cb6ba299a95', 1577836804.582993, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 2, 'd8307cb6ba299a95', 1577836804.590658, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 3, 'd8307cb6ba299a95', 1577836804.595115, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 4, 'd8307cb6ba299a95', 1577836804.595785, 'started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 5, 'd8307cb6ba299a95', 1577836804.598633, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 6, 'd8307cb6ba299a95', 1577836804.599337, 'started	2	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 7, 'd8307cb6ba299a95', 1577836804.600204, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	2	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 8, 'd8307cb6ba299a95', 1577836804.600858, 'started	2	compensate	{"reason":"sagadsl.core.errors.Rejected: no jam after all"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481dcf1349bd187efc267d1f18c', 10, 'd8307cb6ba299a95', 1577836804.603329, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	3	forward	{"name":"reserve","compensation":"release","slot":1,"policy":{"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481de17f17863447f49f5726c9e', 1, '3a7fecb796cca382', 1577836804.664785, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481ab32eeb546463400da535b1a', 9, '885a756c39633b9b', 1577836805.309271, 'skipped	1	compensate	{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481de17f17863447f49f5726c9e', 2, '3a7fecb796cca382', 1577836804.672891, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481de8d1e65351285184b510f43', 1, '6850ab1be563d918', 1577836804.675925, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481de8d1e65351285184b510f43', 2, '6850ab1be563d918', 1577836804.679058, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481de8d1e65351285184b510f43', 3, '6850ab1be563d918', 1577836804.680158, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643481de8d1e65351285184b510f43', 4, '6850ab1be563d918', 1577836804.680984, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481de17f17863447f49f5726c9e', 4, '3a7fecb796cca382', 1577836804.691041, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('06643481de17f17863447f49f5726c9e', 5, '3a7fecb796cca382', 1577836804.694719, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643481de17f17863447f49f5726c9e', 6, '3a7fecb796cca382', 1577836804.695195, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481df8860316e42f2d5714aa623', 1, 'cf35a2c931df2e8e', 1577836804.7544081, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481df8860316e42f2d5714aa623', 2, 'cf35a2c931df2e8e', 1577836804.757529, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('06643481e09ad3b4133b265f347b316c', 1, 'd53dd9ea310c617b', 1577836804.822488, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481e09ad3b4133b265f347b316c', 2, 'd53dd9ea310c617b', 1577836804.825803, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('06643481e1f5cce268e49a0ef53cfb90', 1, '1c154fb4f63dbb09', 1577836804.940422, '!743d3f78:jAWsXskzU5rml9eY/Tpui3sUpcfP7BLwLh2YN1l3fFldJGFwJZm4YhGvF14UL7MZyM/2
began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	!
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481e40af9b26f922acf3a0f4a01', 1, 'b98301625bc01625', 1577836805.056244, '!743d3f78:nszYzZz4p+L4VfuExZDjL4fAf+23lXYZS/w=
began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481e40af9b26f922acf3a0f4a01', 2, 'b98301625bc01625', 1577836805.065248, '!743d3f78:xZ4zEwuafk+ysNrYhsMxmm5nMFbUrFK7evGvrWJpkuegiE+DC9igROSs8Pg35wkykrmy
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	!
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481e40af9b26f922acf3a0f4a01', 3, 'b98301625bc01625', 1577836805.068045, '!743d3f78:HgGe3s9G+Av1Nz59Fe1BqSDatW/gquWrbZUbLdIaQyP1JoT6IbLqwiLui8KyZ5pCKalM
returned	0	forward		!
started	1	forward	{"name":"charge","compensation":"refund"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643481e40af9b26f922acf3a0f4a01', 4, 'b98301625bc01625', 1577836805.070565, '!743d3f78:zg4QsROzXCf+cJbZxT+UJ3TGckgOuMJrDTdza5S6DR6yaIAEg3uW3VbNQITWRIu+xttUha+6Nsyu0lxOYg==
returned	1	forward		!
started	2	forward	{"name":"ship","compensation":"recall"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643481e40af9b26f922acf3a0f4a01', 5, 'b98301625bc01625', 1577836805.072086, '!743d3f78:nIbrJNUTI8R1zl88gt7mZvQVYxf6ifj+bTOxfVRJqkDfyp0N+0taQiIaOwa1DoR2g9tx27x2VZaqlinN1JWhqZXqYTnYSCj84scYnLC/5+6A6pXezlkDaYT5JBDu1NGqhLDWw0bfPnjASK5OXN5I+riL29isBKzbmMGa5DD7XUC6U92s+7L4/eriBN4XX6NVrk9JCiGbCy/wpQweW6HdSgl33+6gGivhVZAS9a8SGzY3QoJ6mxG7JspgpLILpZad+XECmb3XYfnw6xSi7LWTuRpleK6hkGQ86jGuidKX6RTgbxg9OhKD0I9owKDx/IWU0AxKRj1QMHrQANWQn0IQp/XNksJRqf5XlB3SwRHL15EGPxWtyUsbpwxJ9oet3UWdy3j9X8zJEsF//TXf1vR6wkSMZA==
rejected	2	forward	{"error":"<encrypted>"}	!!
outcome			{"failed":true}	!
status			{"to":"compensating","trigger":"<encrypted>"}	!!
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481e40af9b26f922acf3a0f4a01', 6, 'b98301625bc01625', 1577836805.077978, '!743d3f78:fYG0jmSTj21xmC++NCwLVAjgoVCuuG9ynfxMji5qeZ/xoCsvk/5S+cv4YbtAzFqweVKZEnl7gyzdeCxHHk/tDNQx6dY29QuU84lQjTAbRVVRcHlxwNMdNbcCGOI=
failed	1	compensate	{"error":"<encrypted>"}	!!');
INSERT INTO sagadsl.saga_log VALUES ('06643481e40af9b26f922acf3a0f4a01', 7, 'b98301625bc01625', 1577836805.084216, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643481e40af9b26f922acf3a0f4a01', 8, 'b98301625bc01625', 1577836805.085029, '!743d3f78:FLx7i6w29VuqVe5bGjSlftI1aYfSObYnC7JPeXSXbbNin9gDDKnBe8VMQefQ4RD3NEYH7scH+mjARJJvRSY97SRpxjjzuet9dy63SSmYDqRdRisjVBo1DSqNE6E=
failed	1	compensate	{"error":"<encrypted>"}	!!
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481e62be2c1cc87ea058e3c34ea', 1, '2a77ea2b4e38bd9e', 1577836805.200143, '!5e97202b:KwVp37+FWRAIxRrz3iD0lR7JxU1AaWcmNRw=
began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481e62be2c1cc87ea058e3c34ea', 2, '2a77ea2b4e38bd9e', 1577836805.20467, '!5e97202b:UK4pQEo1AYpC34C0Xay5S3CiW4fRTZI1OcALVVCd8FP/baySJtYVHg==
started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643481a7492e4d2806ec67b54ef803', 9, 'af4a4f2f67f75a3d', 1577836805.279543, 'resolved			{"actor":"operator","reason":"checked with the bank","standing":["reserve","charge"]}	
status			{"to":"resolved"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481a807013742466dedf03c6784', -1, '0a9da2c9e7aaca34', 1577836805.290732, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":3}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481da2051a5ccd6d60739ea5c3d', -1, '2478a5533c6dff6c', 1577836805.2956991, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":2,"outcome":"stands","kept":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 9, '0471a99f46bc569b', 1577836805.301553, 'retried	1	compensate	{"actor":"operator","reason":"checked with the bank","new_key":true}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643481db5f41b89b2214caafc283b8', -1, 'c5d10774dabf0516', 1577836805.326187, 'late_outcome	1		{"name":"charge","ending":"returned"}	"receipt-1"');

INSERT INTO sagadsl.saga_messages VALUES ('0664348196475c4085d5f0f25f6dd107', 1, 'approval', 'event-1', '9ac205babf788e38', 'true', 1577836800.014323);
INSERT INTO sagadsl.saga_messages VALUES ('066434819d80a4050fcc5aa972e249e2', 1, 'paid', 'event-1', '256036c49680e057', '{"$decimal":"19.90"}', 1577836800.450781);
INSERT INTO sagadsl.saga_messages VALUES ('066434819eb8434a7bb739ce42a41788', 1, 'approval', 'event-1', '30fd835962ceb508', 'true', 1577836800.514565);
INSERT INTO sagadsl.saga_messages VALUES ('066434819eb8434a7bb739ce42a41788', 2, 'tip', 'event-2', '22bc1da25451fd0d', '1', 1577836800.516805);
INSERT INTO sagadsl.saga_messages VALUES ('066434819eb8434a7bb739ce42a41788', 3, 'tip', 'event-3', 'be7cdabf6fb16ffe', '2', 1577836800.517727);
INSERT INTO sagadsl.saga_messages VALUES ('06643481a1ef86206897e8ef6607f5a1', 1, 'paid', 'event-1', 'bf6e5f487309ef1f', '5', 1577836800.720548);
INSERT INTO sagadsl.saga_messages VALUES ('066434819be069d7b6992e64513e4d9e', 1, 'approval', 'by-hand', '861e65dbb97fa2b5', 'true', 1577836800.914782);
INSERT INTO sagadsl.saga_messages VALUES ('066434819ffd9f68958b30efdd6cfc1c', 1, 'approval', 'forgotten:93cea2c048a35f228af5e6399c1541115f7a038371a7795052e24d21605a042b', 'ec3ddf91e457dbe1', '', 1577836800.598445);
INSERT INTO sagadsl.saga_messages VALUES ('06643481e1f5cce268e49a0ef53cfb90', 1, 'approval', 'event-1', 'c51090ad30c6bad3', '!743d3f78:aQlUFS9LHmYnoNCL42JeMSjyQ4ZlVqQJoppM', 1577836804.953036);

INSERT INTO sagadsl.saga_schema VALUES (2, '16384:16387:726', NULL);

INSERT INTO sagadsl.saga_sign_outs VALUES ('session-1', 17345836800);

INSERT INTO sagadsl.saga_transactions VALUES ('0664348196475c4085d5f0f25f6dd107', 'flow-completed', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800, 1577836800.081965, 1577836800.081965, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0664348198f4bb0c97b03a2d5a3713af', 'flow-branch-failed', 'tests.formats.v2.app.OrderWithFlow', 'compensated', NULL, NULL, NULL, 1577836800.127236, 1577836800.194801, 1577836800.194801, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('066434819aa1e66e0453683c1906c259', 'flow-waiting', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, NULL, NULL, 1577836800.238393, 1577836800.278766, 1577836800.278766, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('066434819be069d7b6992e64513e4d9e', 'flow-answered', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, 1577836800.914782, NULL, 1577836800.321606, 1577836800.383431, 1577836800.383431, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a5d36ec851e7b839bceb0f3a', 'completed', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836800.965847, 1577836800.975622, 1577836800.975622, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066434819eb8434a7bb739ce42a41788', 'unreceived', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.500908, 1577836800.556093, 1577836800.556093, 3);
INSERT INTO sagadsl.saga_transactions VALUES ('066434819ffd9f68958b30efdd6cfc1c', 'forgotten', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.586365, 1577836800.634314, 1577836800.634314, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a1ef86206897e8ef6607f5a1', 'unused', 'tests.formats.v2.app.Careless', 'compensated', NULL, NULL, NULL, 1577836800.711395, 1577836800.872776, 1577836800.872776, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a1717e61765866b3a1993741', 'held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836800.685013, 'Held by operator: checked with the bank', 1577836800.679858, 1577836800.685012, 1577836800.685012, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a392a40a230e23d66aba2f14', 'unloadable', 'lost', 'paused', NULL, 1577836800.836211, NULL, 1577836800.821044, 1577836800.835211, 1577836800.835211, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('066434819d80a4050fcc5aa972e249e2', 'flow-asleep', 'tests.formats.v2.app.Trial', 'suspended', NULL, 1577840400.4711099, NULL, 1577836800.43715, 1577836800.471261, 1577836800.471261, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a6892f9d6869bbe88d2f468b', 'compensated', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836801.012744, 1577836801.025115, 1577836801.025115, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a807013742466dedf03c6784', 'doubt-closed', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836801.11147, 1577836801.122524, 1577836801.122524, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a8d5d50f73b50b4a17a9044a', 'in-doubt', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836801.162227, 1577836801.172314, 1577836801.172314, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a9a49d7f12b23045c12849a6', 'parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836801.215464, 1577836801.227569, 1577836801.227569, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481acbbf6a92b97c77bfb066456', 'in-backoff', 'tests.formats.v1.app.PatientOrder', 'compensating', NULL, 1577840401.436178, NULL, 1577836801.419935, 1577836803.433178, 1577836801.43293, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481cc3a24ffead3cee230f2e0eb', 'paused', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836803.497566, NULL, 1577836803.488482, 1577836803.497565, 1577836803.497565, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481cd3f1f10338daae5e9a0c545', 'pause-expired', 'tests.formats.v1.app.Order', 'paused', NULL, 1577836863.563717, NULL, 1577836803.553911, 1577836803.563717, 1577836803.563717, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481ce60e6cab8107bda457697f0', 'crashed-block', 'values', 'running', 'host-9382-2c6b098a', NULL, NULL, 1577836803.626306, 1577836803.626306, 1577836803.626306, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481cf4f357937e6ca853bb9a1f3', 'crashed-resumable', 'tests.formats.v1.app.ResumableOrder', 'running', 'host-9395-363dc009', NULL, NULL, 1577836803.6847441, 1577836803.6847441, 1577836803.6847441, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d0a4f9a96c62f1a7bc3c9c87', 'crashed-past-pivot', 'tests.formats.v1.app.Ticket', 'completing', 'host-9401-86e584cf', NULL, NULL, 1577836803.783882, 1577836803.794981, 1577836803.794981, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d1ad5b6a2f5f55a3038310d6', 'confirm-owed', 'tests.formats.v1.app.Ticket', 'completing', 'host-9407-96b0614e', NULL, NULL, 1577836803.854993, 1577836803.87106, 1577836803.87106, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d30113f3ad453079cf5757b2', 'confirm-failed', 'tests.formats.v1.app.Ticket', 'completion_failed', NULL, NULL, NULL, 1577836803.935926, 1577836803.962733, 1577836803.962733, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d4716f0652309bdb9545ada6', 'not-undone', 'tests.formats.v2.app.Basket', 'compensated', NULL, NULL, NULL, 1577836804.023689, 1577836804.029428, 1577836804.029428, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d51f4dc28d5495dcd57e9697', 'flow-crashed-in-branch', 'tests.formats.v2.app.OrderWithFlow', 'running', 'host-9426-2b92fd39', NULL, NULL, 1577836804.072211, 1577836804.072211, 1577836804.072211, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d5fed5de2a603e9793ccc5e0', 'queued', 'tests.formats.v1.app.Order', 'queued', NULL, 1577840404.128652, NULL, 1577836804.128652, 1577836804.128652, 1577836804.128652, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d6fbded1d8c4d6c479d8754a', 'lock-held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836804.222824, NULL, 1577836804.203358, 1577836804.222826, 1577836804.222826, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d7ebf48a58050441d8c15d21', 'lock-wanted', 'tests.formats.v1.app.Order', 'queued', NULL, 1577836804.250282, NULL, 1577836804.250282, 1577836804.250282, 1577836804.250282, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481d8a38ecf0fcfdf2e2d3c18f4', 'cancelled', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836804.303793, 1577836804.347399, 1577836804.347399, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481da2051a5ccd6d60739ea5c3d', 'kept', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836804.400243, 1577836804.427069, 1577836804.427069, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481db5f41b89b2214caafc283b8', 'late', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836804.480725, 1577836804.50275, 1577836804.50275, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481dcf1349bd187efc267d1f18c', 'edited', 'tests.formats.v2.app.Basket', 'running', 'host-9485-fcbb5ce9', NULL, NULL, 1577836804.582993, 1577836804.582993, 1577836804.582993, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481de8d1e65351285184b510f43', 'mixed-too', 'tests.formats.v2.app.Basket', 'completed', NULL, NULL, NULL, 1577836804.675925, 1577836804.680984, 1577836804.680984, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481de17f17863447f49f5726c9e', 'mixed', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836864.695195, NULL, 1577836804.664785, 1577836804.695195, 1577836804.695195, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481df8860316e42f2d5714aa623', 'atomic-uncommitted', 'points', 'running', 'host-9500-ddc1c1db', NULL, NULL, 1577836804.7544081, 1577836804.7544081, 1577836804.7544081, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481e09ad3b4133b265f347b316c', 'atomic-committed', 'points', 'running', 'host-9505-5a9520d4', NULL, NULL, 1577836804.822488, 1577836804.822488, 1577836804.822488, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481e1f5cce268e49a0ef53cfb90', 'encrypted-flow', 'tests.formats.v2.app.OrderWithFlow', 'queued', NULL, 1577836804.940422, NULL, 1577836804.940422, 1577836804.940422, 1577836804.940422, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481e40af9b26f922acf3a0f4a01', 'encrypted-parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836805.056244, 1577836805.085029, 1577836805.085029, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481e62be2c1cc87ea058e3c34ea', 'encrypted-atomic', 'points', 'running', 'host-9533-54d83dcc', NULL, NULL, 1577836805.200143, 1577836805.200143, 1577836805.200143, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481a7492e4d2806ec67b54ef803', 'resolved', 'tests.formats.v1.app.Order', 'resolved', NULL, NULL, NULL, 1577836801.060506, 1577836805.279543, 1577836805.279543, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481aa6b9478fad1a38c2bfb6dd7', 'retried', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836805.301553, NULL, 1577836801.27044, 1577836805.301553, 1577836805.301553, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481ab32eeb546463400da535b1a', 'skipped', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836805.309271, NULL, 1577836801.321037, 1577836805.309271, 1577836805.309271, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643481abf9db9e236c63103daed922', 'undone', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836805.316683, NULL, 1577836801.369179, 1577836805.316683, 1577836805.316683, NULL);

INSERT INTO sagadsl.saga_writers VALUES ('host-9520-a857ec73', '743d3f78');
INSERT INTO sagadsl.saga_writers VALUES ('host-9533-54d83dcc', '5e97202b');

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
