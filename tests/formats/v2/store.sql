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
    -- Nothing is in the way of the holder itself, not even those who are in line behind it.
    SELECT CASE WHEN k.uid <> own THEN o.id END INTO other
    FROM sagadsl.saga_keys k JOIN sagadsl.saga_transactions o ON o.uid = k.uid
    WHERE k.key = wanted AND k.due IS NULL AND (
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

INSERT INTO sagadsl.saga_alerts VALUES ('06643bb32a9ac62fedb0769d425f369b', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643bb335430c4e31d3b4503a63258c', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643bb34382a4d4906bde0720e43a00', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643bb348ca756beeb51882aafee3b9', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643bb38de80cb809e2b6d9213260a1', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643bb39dbfd8a620400899cd942c42', 'failed', NULL);

INSERT INTO sagadsl.saga_encryption VALUES ('743d3f78');
INSERT INTO sagadsl.saga_encryption VALUES ('5e97202b');

INSERT INTO sagadsl.saga_flags VALUES ('06643bb327eff4132e83a862006d838f', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb32a9ac62fedb0769d425f369b', 'unreceived', 3, '"tip"');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb335430c4e31d3b4503a63258c', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb3398c31b4b3b3ad4199e8d17b', 'unloadable', -1, '"Unknown step ''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since''. Import the module that defines it; if it was renamed or moved, give it aliases=[''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since'']."');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb324bd59bc9c8128ab4d55565c', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb348ca756beeb51882aafee3b9', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb38de80cb809e2b6d9213260a1', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb39b49cb3faee4cf70c5da1982', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb38c2d77030df6648b8de03329', 'kept', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643bb38de80cb809e2b6d9213260a1', 'late_outcome', 1, '"charge"');

INSERT INTO sagadsl.saga_keys VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 'account-3', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643bb387c2a746b27a2e2879fbfb4a', 'account-1', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643bb387c2a746b27a2e2879fbfb4a', 'account-2', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643bb388dd3bb80a834bd87713c57d', 'account-1', 1577836807.136014, 17345836807.136013);

INSERT INTO sagadsl.saga_labels VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 'région', 'Zoë''s');
INSERT INTO sagadsl.saga_labels VALUES ('06643bb3864606eb56d9b42d43162086', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('06643bb3864606eb56d9b42d43162086', 'région', 'Zoë''s');

INSERT INTO sagadsl.saga_leases VALUES ('host-14583-2f10fdc2', 1577836806.224306, 1, 1799057430.304791);
INSERT INTO sagadsl.saga_leases VALUES ('host-14594-6d3f2ed6', 1577836806.311431, 1, 1799057430.304791);
INSERT INTO sagadsl.saga_leases VALUES ('host-14606-3a6e32b2', 1577836806.418342, 1, 1799057430.304791);
INSERT INTO sagadsl.saga_leases VALUES ('host-14626-7c490ac4', 1577836806.51613, 1, 1799057430.304791);
INSERT INTO sagadsl.saga_leases VALUES ('host-14678-811949f0', 1577836806.888067, 1, 1799057430.304791);
INSERT INTO sagadsl.saga_leases VALUES ('host-14791-e55973af', 1577836807.604359, 1, 1799057430.304791);
INSERT INTO sagadsl.saga_leases VALUES ('host-14851-aab1d013', 1577836808.013957, 1, 1799057430.304791);
INSERT INTO sagadsl.saga_leases VALUES ('host-14864-f6bf6881', 1577836808.17712, 1, 1799057430.304791);
INSERT INTO sagadsl.saga_leases VALUES ('host-14922-0257ff0b', 1577836808.678233, 1, 1799057430.304791);

INSERT INTO sagadsl.saga_log VALUES ('06643bb327eff4132e83a862006d838f', 3, '75e2b73dccc316ee', 1577836800.882085, 'started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 7, '57b7b08799cc956c', 1577836806.693772, 'started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 9, 'a16fca527a4291f3', 1577836800.662309, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb327eff4132e83a862006d838f', 1, '22b815051b06678a', 1577836800.812666, 'began			{"name":"Trial","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Trial"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb327eff4132e83a862006d838f', 2, '75e2b73dccc316ee', 1577836800.873203, 'claimed			{"by":"host-14036-5ae540cd"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb327eff4132e83a862006d838f', 4, '75e2b73dccc316ee', 1577836800.885447, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb327eff4132e83a862006d838f', 5, '75e2b73dccc316ee', 1577836800.892714, 'waiting			{"until":1577840400.892006}	
status			{"to":"suspended","due_in":3599.9996898174286}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 1, 'b91f3b4e1f15abe6', 1577836800.966324, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 2, '1ae360f6da6ec614', 1577836801.023325, 'claimed			{"by":"host-14047-195e5757"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 3, '1ae360f6da6ec614', 1577836801.037721, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 4, '1ae360f6da6ec614', 1577836801.045683, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 6, '1ae360f6da6ec614', 1577836801.057546, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb391bb963e3c935fe49e8a9a63', 3, 'f174226045d3d592', 1577836807.737031, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 1, '42f45ef7fa556e61', 1577836800, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"lock":["account-3"],"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 2, 'f96ad92b0e7bd4f3', 1577836800.1273441, 'claimed			{"by":"host-13956-0441f0e3"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 3, 'f96ad92b0e7bd4f3', 1577836800.136209, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 4, 'f96ad92b0e7bd4f3', 1577836800.147586, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 5, 'f96ad92b0e7bd4f3', 1577836800.152707, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 6, 'f96ad92b0e7bd4f3', 1577836800.156038, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 7, 'f96ad92b0e7bd4f3', 1577836800.1681101, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 8, 'f96ad92b0e7bd4f3', 1577836800.172156, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 9, 'f96ad92b0e7bd4f3', 1577836800.179667, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 10, 'f96ad92b0e7bd4f3', 1577836800.186254, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 11, 'f96ad92b0e7bd4f3', 1577836800.187235, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 1, '210accd988b01afa', 1577836800.263814, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 2, '102765ae4b16a817', 1577836800.312982, 'claimed			{"by":"host-13981-040170ad"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 3, '102765ae4b16a817', 1577836800.322185, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 4, '102765ae4b16a817', 1577836800.327552, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 5, '102765ae4b16a817', 1577836800.329947, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 6, '102765ae4b16a817', 1577836800.331867, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 7, '102765ae4b16a817', 1577836800.3361251, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 8, '102765ae4b16a817', 1577836800.338181, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: charge says no"}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 9, '102765ae4b16a817', 1577836800.342661, 'branch_failed			{"parallel":"/0","failed":1}	
started	1	compensate	{"reason":"sagadsl.core.errors.Rejected: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 10, '102765ae4b16a817', 1577836800.344854, 'returned	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb31fecffcf4289e25351da5475', 11, '102765ae4b16a817', 1577836800.345855, 'outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: charge says no"}	
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 1, 'f0ef0f5cb978bfd4', 1577836800.421905, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 2, '9e9aaa98e447fd54', 1577836800.471765, 'claimed			{"by":"host-13997-65cb0bf0"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 3, '9e9aaa98e447fd54', 1577836800.475702, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 4, '9e9aaa98e447fd54', 1577836800.48101, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 5, '9e9aaa98e447fd54', 1577836800.483339, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 6, '9e9aaa98e447fd54', 1577836800.484593, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 7, '9e9aaa98e447fd54', 1577836800.488248, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 8, '9e9aaa98e447fd54', 1577836800.490468, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', 9, '9e9aaa98e447fd54', 1577836800.494671, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 8, '1bdc264981874595', 1577836801.355675, 'returned	2	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 1, 'efbf6287650c54e9', 1577836800.575397, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 2, 'a16fca527a4291f3', 1577836800.625983, 'claimed			{"by":"host-14018-82eb6a3f"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 3, 'a16fca527a4291f3', 1577836800.630222, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 4, 'a16fca527a4291f3', 1577836800.635607, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 5, 'a16fca527a4291f3', 1577836800.640899, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 6, 'a16fca527a4291f3', 1577836800.643903, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 7, 'a16fca527a4291f3', 1577836800.648637, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', 8, 'a16fca527a4291f3', 1577836800.656476, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 5, '1ae360f6da6ec614', 1577836801.05385, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 7, '1ae360f6da6ec614', 1577836801.063544, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 8, '1ae360f6da6ec614', 1577836801.06667, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 9, '1ae360f6da6ec614', 1577836801.072096, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 10, '1ae360f6da6ec614', 1577836801.073423, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', 11, '1ae360f6da6ec614', 1577836801.076622, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb333c38abc46952323a2b16681', 1, 'fa6d407150989fce', 1577836801.580199, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb333c38abc46952323a2b16681', 2, 'fa6d407150989fce', 1577836801.587412, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb333c38abc46952323a2b16681', 3, 'fa6d407150989fce', 1577836801.59034, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb333c38abc46952323a2b16681', 4, 'fa6d407150989fce', 1577836801.591113, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb335430c4e31d3b4503a63258c', 1, '804f177a04928bb8', 1577836801.669774, 'began			{"name":"Careless","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Careless"]}	{}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb335430c4e31d3b4503a63258c', 2, '1c2c37759cc28c0b', 1577836801.73218, 'claimed			{"by":"host-14136-516d6b90"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb335430c4e31d3b4503a63258c', 3, '1c2c37759cc28c0b', 1577836801.73672, 'waiting			{"names":["paid"]}	
woke			{"message":1,"name":"paid"}	
released				');
INSERT INTO sagadsl.saga_log VALUES ('06643bb335430c4e31d3b4503a63258c', 4, '2ba52a14061b422f', 1577836801.839363, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
message_unused			{"message":1,"name":"paid"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3398c31b4b3b3ad4199e8d17b', 1, '178ebfdfe0b70bf4', 1577836801.949128, 'began			{"name":"lost","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3398c31b4b3b3ad4199e8d17b', 2, '178ebfdfe0b70bf4', 1577836801.956922, 'started	0	forward	{"name":"removed_since","code":["tests.formats.v2.write.with_a_lost_step.<locals>.removed_since","first-4ac2505a017a"],"compensation":"undo"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3398c31b4b3b3ad4199e8d17b', 3, '178ebfdfe0b70bf4', 1577836801.96055, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3398c31b4b3b3ad4199e8d17b', 4, '178ebfdfe0b70bf4', 1577836801.961417, 'status			{"to":"paused","timeout":0.001}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb335430c4e31d3b4503a63258c', 5, 'e4ae48efd3ed5256', 1577836802.0868511, 'claimed			{"by":"host-13339-1703eff2"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb335430c4e31d3b4503a63258c', 6, 'e4ae48efd3ed5256', 1577836802.0957, 'status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3398c31b4b3b3ad4199e8d17b', -1, 'a2a2051b5d1af6d9', 1577836802.16674, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb327eff4132e83a862006d838f', -1, 'd4a682b262a16b06', 1577836802.179492, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', -1, 'a7697a223f91ccca', 1577836802.190179, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3225a0795e671f7cda480f9dc', -1, '191f146da7e957f2', 1577836802.204036, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb324bd59bc9c8128ab4d55565c', -2, 'a058d4a629f68dc8', 1577836802.216755, 'send_requested			{"actor":"operator","reason":"checked with the bank","name":"approval"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32a9ac62fedb0769d425f369b', -1, '3aa87946fc578119', 1577836802.23202, 'message_closed			{"actor":"operator","reason":"checked with the bank","message":2,"name":"tip"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 1, 'b0b24814e4b950f8', 1577836801.168659, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 2, '1bdc264981874595', 1577836801.262047, 'claimed			{"by":"host-14077-004ac93f"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 3, '1bdc264981874595', 1577836801.328856, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 4, '1bdc264981874595', 1577836801.336672, 'returned	0	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 5, '1bdc264981874595', 1577836801.346246, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 6, '1bdc264981874595', 1577836801.347554, 'returned	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 7, '1bdc264981874595', 1577836801.354436, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 9, '1bdc264981874595', 1577836801.365976, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 10, '1bdc264981874595', 1577836801.370094, 'returned	3	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 11, '1bdc264981874595', 1577836801.370699, 'outcome				
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb32d64998c5d28656dae209b66', 12, '529b227bfd8904f5', 1577836802.246651, 'forgotten			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb33fa91ba3aed4aaf97581a9d1', 1, '9a07eec7a30f3b51', 1577836802.341448, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb33fa91ba3aed4aaf97581a9d1', 2, '9a07eec7a30f3b51', 1577836802.346232, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb33fa91ba3aed4aaf97581a9d1', 3, '9a07eec7a30f3b51', 1577836802.350772, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb33fa91ba3aed4aaf97581a9d1', 4, '9a07eec7a30f3b51', 1577836802.355464, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb33fa91ba3aed4aaf97581a9d1', 5, '9a07eec7a30f3b51', 1577836802.36033, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34149e7bfd15ccc8f3d96ff4b', 1, '05de75523c38b90c', 1577836802.463245, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34149e7bfd15ccc8f3d96ff4b', 2, '05de75523c38b90c', 1577836802.470345, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34149e7bfd15ccc8f3d96ff4b', 3, '05de75523c38b90c', 1577836802.47344, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34149e7bfd15ccc8f3d96ff4b', 4, '05de75523c38b90c', 1577836802.476591, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34149e7bfd15ccc8f3d96ff4b', 5, '05de75523c38b90c', 1577836802.485393, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34149e7bfd15ccc8f3d96ff4b', 6, '05de75523c38b90c', 1577836802.49249, 'returned	1	compensate		
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34149e7bfd15ccc8f3d96ff4b', 7, '05de75523c38b90c', 1577836802.493856, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 1, '5a38072eba0d1a6b', 1577836802.601693, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 2, '5a38072eba0d1a6b', 1577836802.617546, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 3, '5a38072eba0d1a6b', 1577836802.624736, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 4, '5a38072eba0d1a6b', 1577836802.632624, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 5, '5a38072eba0d1a6b', 1577836802.637574, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 6, '5a38072eba0d1a6b', 1577836802.646095, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 7, '5a38072eba0d1a6b', 1577836802.649801, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 8, '5a38072eba0d1a6b', 1577836802.651738, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3464159f46dc43ff9d46a3226', 1, 'e1d670102a55819b', 1577836802.786189, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3464159f46dc43ff9d46a3226', 2, 'e1d670102a55819b', 1577836802.8033931, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3464159f46dc43ff9d46a3226', 3, 'e1d670102a55819b', 1577836802.8093, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3464159f46dc43ff9d46a3226', 4, 'e1d670102a55819b', 1577836802.816194, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3464159f46dc43ff9d46a3226', 5, 'e1d670102a55819b', 1577836802.822627, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb348ca756beeb51882aafee3b9', 1, 'cdd1ab15c2fee700', 1577836802.969019, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb348ca756beeb51882aafee3b9', 2, 'cdd1ab15c2fee700', 1577836802.979665, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb348ca756beeb51882aafee3b9', 3, 'cdd1ab15c2fee700', 1577836802.985421, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb348ca756beeb51882aafee3b9', 4, 'cdd1ab15c2fee700', 1577836802.989418, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb348ca756beeb51882aafee3b9', 5, 'cdd1ab15c2fee700', 1577836803.00166, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 1, 'ab48b6b588297b58', 1577836803.185372, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 2, 'ab48b6b588297b58', 1577836803.20495, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 3, 'ab48b6b588297b58', 1577836803.207722, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 4, 'ab48b6b588297b58', 1577836803.209812, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 5, 'ab48b6b588297b58', 1577836803.218962, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 6, 'ab48b6b588297b58', 1577836803.229594, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 7, 'ab48b6b588297b58', 1577836803.2302, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 8, 'ab48b6b588297b58', 1577836803.232145, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 1, 'de0b4036b2d1b060', 1577836803.341483, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 2, 'de0b4036b2d1b060', 1577836803.353545, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 3, 'de0b4036b2d1b060', 1577836803.364597, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 4, 'de0b4036b2d1b060', 1577836803.373126, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 5, 'de0b4036b2d1b060', 1577836803.383324, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 6, 'de0b4036b2d1b060', 1577836803.395469, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 7, 'de0b4036b2d1b060', 1577836803.399499, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 8, 'de0b4036b2d1b060', 1577836803.401101, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 1, '3655a08558e0d541', 1577836803.545361, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 2, '3655a08558e0d541', 1577836803.567849, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 3, '3655a08558e0d541', 1577836803.570186, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 4, '3655a08558e0d541', 1577836803.5723941, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 5, '3655a08558e0d541', 1577836803.579359, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 6, '3655a08558e0d541', 1577836803.5922601, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 7, '3655a08558e0d541', 1577836803.596087, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 8, '3655a08558e0d541', 1577836803.599319, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb354ffca2f099836e40b4d352b', 1, 'fff8bd22d8151215', 1577836803.7535021, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb354ffca2f099836e40b4d352b', 2, 'fff8bd22d8151215', 1577836803.768594, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb354ffca2f099836e40b4d352b', 3, 'fff8bd22d8151215', 1577836803.773392, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb354ffca2f099836e40b4d352b', 4, 'fff8bd22d8151215', 1577836803.776506, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb354ffca2f099836e40b4d352b', 5, 'fff8bd22d8151215', 1577836803.780314, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb35778f89c38a58cd42d15ed24', 1, '667149350b32a19b', 1577836803.917463, 'began			{"name":"PatientOrder","run":true,"actor":"shop","hand_off_after":2.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb35778f89c38a58cd42d15ed24', 2, '667149350b32a19b', 1577836803.944608, 'state			{"slot":0,"saga":["tests.formats.v1.app.PatientOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb35778f89c38a58cd42d15ed24', 3, '667149350b32a19b', 1577836803.949253, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb35778f89c38a58cd42d15ed24', 4, '667149350b32a19b', 1577836803.956843, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb35778f89c38a58cd42d15ed24', 5, '667149350b32a19b', 1577836803.962043, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb35778f89c38a58cd42d15ed24', 6, '667149350b32a19b', 1577836803.97735, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb35778f89c38a58cd42d15ed24', 7, '667149350b32a19b', 1577836805.963414, 'released			{"due_in":3598.018}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37872f9cc7feb4b802215f292', 1, '7f86dffc00fe721e', 1577836806.068295, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37872f9cc7feb4b802215f292', 2, '7f86dffc00fe721e', 1577836806.075718, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37872f9cc7feb4b802215f292', 3, '7f86dffc00fe721e', 1577836806.077454, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37872f9cc7feb4b802215f292', 4, '7f86dffc00fe721e', 1577836806.079024, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb379ca698d2bf3fab1be7b2384', 1, 'e8c2ed7d5ef5d7ee', 1577836806.145956, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb379ca698d2bf3fab1be7b2384', 2, 'e8c2ed7d5ef5d7ee', 1577836806.150735, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb379ca698d2bf3fab1be7b2384', 3, 'e8c2ed7d5ef5d7ee', 1577836806.152703, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb379ca698d2bf3fab1be7b2384', 4, 'e8c2ed7d5ef5d7ee', 1577836806.153447, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37afafeba906b8343e6639144', 1, 'a0eea54b7bae34ae', 1577836806.242831, 'began			{"name":"values","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37afafeba906b8343e6639144', 2, 'a0eea54b7bae34ae', 1577836806.249693, 'started	0	forward	{"name":"keep","code":["tests.formats.v1.app.keep"],"compensation":"drop"}	{"values":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37afafeba906b8343e6639144', 3, 'a0eea54b7bae34ae', 1577836806.252142, 'returned	0	forward		{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb385221969102db451d858ef7d', 4, 'ac2141c097541149', 1577836806.906627, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb385221969102db451d858ef7d', 5, 'ac2141c097541149', 1577836806.9074311, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb385221969102db451d858ef7d', 6, 'ac2141c097541149', 1577836806.908667, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3a06be5164ea5e2a56e8357fe', 1, '28904dbaed8822f3', 1577836808.69405, '!5e97202b:maixFQt7IC99gppyX7Urx7cLIjshGHXtGcI=
began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37afafeba906b8343e6639144', 4, 'a0eea54b7bae34ae', 1577836806.253768, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}
started	1	forward	{"name":"reserve","compensation":"release","slot":1}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37afafeba906b8343e6639144', 5, 'a0eea54b7bae34ae', 1577836806.255413, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37afafeba906b8343e6639144', 6, 'a0eea54b7bae34ae', 1577836806.256403, 'started	2	forward	{"name":"ship","compensation":"recall","slot":1}	{"charge":"receipt-0"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37c4b3d18de39793e1e6deb94', 1, 'db9f550f5f3cacda', 1577836806.321755, 'began			{"name":"ResumableOrder","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37c4b3d18de39793e1e6deb94', 2, 'db9f550f5f3cacda', 1577836806.334338, 'state			{"slot":0,"saga":["tests.formats.v1.app.ResumableOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37c4b3d18de39793e1e6deb94', 3, 'db9f550f5f3cacda', 1577836806.337398, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38c2d77030df6648b8de03329', 1, 'f52c7e25ca94a07a', 1577836807.353561, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37c4b3d18de39793e1e6deb94', 4, 'db9f550f5f3cacda', 1577836806.339873, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37ddf1f258216cef5a6a15561', 1, '44817ecffe8db90a', 1577836806.431109, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37ddf1f258216cef5a6a15561', 2, '44817ecffe8db90a', 1577836806.4362261, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37ddf1f258216cef5a6a15561', 3, '44817ecffe8db90a', 1577836806.438521, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37ddf1f258216cef5a6a15561', 4, '44817ecffe8db90a', 1577836806.44183, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37f5fc581a65323bc3270be4d', 1, '24c4453547b8d5ff', 1577836806.525377, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37f5fc581a65323bc3270be4d', 2, '24c4453547b8d5ff', 1577836806.546608, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37f5fc581a65323bc3270be4d', 3, '24c4453547b8d5ff', 1577836806.5490701, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37f5fc581a65323bc3270be4d', 4, '24c4453547b8d5ff', 1577836806.555907, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb37f5fc581a65323bc3270be4d', 5, '24c4453547b8d5ff', 1577836806.562682, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 1, '57b7b08799cc956c', 1577836806.658036, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 2, '57b7b08799cc956c', 1577836806.665532, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 3, '57b7b08799cc956c', 1577836806.66894, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 4, '57b7b08799cc956c', 1577836806.676056, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 5, '57b7b08799cc956c', 1577836806.681779, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 6, '57b7b08799cc956c', 1577836806.692935, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 8, '57b7b08799cc956c', 1577836806.697058, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	
gave_up	0	confirm		
status			{"to":"completion_failed","trigger":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb383b18c5c7f7604df7fc957f7', 1, 'b0069c5c7fe6aaae', 1577836806.8046231, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb383b18c5c7f7604df7fc957f7', 2, 'b0069c5c7fe6aaae', 1577836806.818501, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb383b18c5c7f7604df7fc957f7', 3, 'b0069c5c7fe6aaae', 1577836806.821731, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb383b18c5c7f7604df7fc957f7', 4, 'b0069c5c7fe6aaae', 1577836806.823804, 'status			{"to":"compensating","trigger":"aborted"}	
not_undone	0			
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb385221969102db451d858ef7d', 1, 'ac2141c097541149', 1577836806.894322, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb385221969102db451d858ef7d', 2, 'ac2141c097541149', 1577836806.901499, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb385221969102db451d858ef7d', 3, 'ac2141c097541149', 1577836806.903632, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3864606eb56d9b42d43162086', 1, '047269199fc11d5f', 1577836806.973823, 'began			{"name":"Order","run":true,"submitted":true,"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":3600.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb387c2a746b27a2e2879fbfb4a', 1, 'b1f4d7ecf340ad5f', 1577836807.075413, 'began			{"name":"Order","lock":["account-1","account-2"],"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb387c2a746b27a2e2879fbfb4a', 2, 'b1f4d7ecf340ad5f', 1577836807.0841901, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb387c2a746b27a2e2879fbfb4a', 3, 'b1f4d7ecf340ad5f', 1577836807.0892131, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb387c2a746b27a2e2879fbfb4a', 4, 'b1f4d7ecf340ad5f', 1577836807.092345, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb388dd3bb80a834bd87713c57d', 1, '686fcd1bec443755', 1577836807.136014, 'began			{"name":"Order","run":true,"submitted":true,"lock":["account-1"],"actor":"shop","timeout":15768000000.0}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb389ee7b51c0ccd39fbc00237f', 1, '3d7948a4a2c47fe2', 1577836807.206988, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb389ee7b51c0ccd39fbc00237f', 2, '3d7948a4a2c47fe2', 1577836807.21609, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb389ee7b51c0ccd39fbc00237f', 4, '8236c38f2c3cd6cb', 1577836807.232072, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 9, '4b0b5e28f095f2bd', 1577836807.636345, 'returned	2	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb389ee7b51c0ccd39fbc00237f', 3, '3d7948a4a2c47fe2', 1577836807.220748, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb389ee7b51c0ccd39fbc00237f', 5, '3d7948a4a2c47fe2', 1577836807.260401, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}
withdrawn	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb389ee7b51c0ccd39fbc00237f', 6, '3d7948a4a2c47fe2', 1577836807.26411, 'status			{"to":"compensating","trigger":"sagadsl.core.errors.Cancelled: Transaction ''cancelled'' was undone on request: checked with the bank"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb389ee7b51c0ccd39fbc00237f', 7, '3d7948a4a2c47fe2', 1577836807.272699, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38c2d77030df6648b8de03329', 2, 'f52c7e25ca94a07a', 1577836807.360402, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38c2d77030df6648b8de03329', 3, 'f52c7e25ca94a07a', 1577836807.36216, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38c2d77030df6648b8de03329', 4, 'f52c7e25ca94a07a', 1577836807.363211, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38c2d77030df6648b8de03329', 5, 'f52c7e25ca94a07a', 1577836807.364456, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38c2d77030df6648b8de03329', 6, 'f52c7e25ca94a07a', 1577836807.365284, 'in_doubt	1		{"name":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38c2d77030df6648b8de03329', 7, 'f52c7e25ca94a07a', 1577836807.380045, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38de80cb809e2b6d9213260a1', 1, 'd7d272d08d2284d8', 1577836807.4741, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38de80cb809e2b6d9213260a1', 2, 'd7d272d08d2284d8', 1577836807.492011, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38de80cb809e2b6d9213260a1', 3, 'd7d272d08d2284d8', 1577836807.501368, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38de80cb809e2b6d9213260a1', 4, 'd7d272d08d2284d8', 1577836807.504025, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38de80cb809e2b6d9213260a1', 5, 'd7d272d08d2284d8', 1577836807.516729, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 1, '4b0b5e28f095f2bd', 1577836807.608677, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 2, '4b0b5e28f095f2bd', 1577836807.616324, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 3, '4b0b5e28f095f2bd', 1577836807.620831, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 4, '4b0b5e28f095f2bd', 1577836807.622012, 'started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 5, '4b0b5e28f095f2bd', 1577836807.625216, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 6, '4b0b5e28f095f2bd', 1577836807.626524, 'started	2	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 7, '4b0b5e28f095f2bd', 1577836807.627844, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	2	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 8, '4b0b5e28f095f2bd', 1577836807.63132, 'started	2	compensate	{"reason":"sagadsl.core.errors.Rejected: no jam after all"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39013fe03b90ef29c568718dc', 10, '4b0b5e28f095f2bd', 1577836807.6375191, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	3	forward	{"name":"reserve","compensation":"release","slot":1,"policy":{"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb391bb963e3c935fe49e8a9a63', 1, 'f174226045d3d592', 1577836807.729087, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39dbfd8a620400899cd942c42', 8, 'eac269ed3c753115', 1577836808.568609, '!743d3f78:fqbtYq7wF5rt7KG0CI8IZ3zH2s2duiKxAhx3Z/LVPTpq80Y/uBsBL/wEgAWFQU3Rm/gzrmCkoEZRliAeCd8pL/a8v9xvmd2mPcQmCINpxP+bn4/cq9uqPiRZYfg=
failed	1	compensate	{"error":"<encrypted>"}	!!
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb391bb963e3c935fe49e8a9a63', 2, 'f174226045d3d592', 1577836807.734641, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39243fecf51fad8b38a574939', 1, '8cdc95c46b77ebe0', 1577836807.738715, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39243fecf51fad8b38a574939', 2, '8cdc95c46b77ebe0', 1577836807.740255, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39243fecf51fad8b38a574939', 3, '8cdc95c46b77ebe0', 1577836807.744145, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39243fecf51fad8b38a574939', 4, '8cdc95c46b77ebe0', 1577836807.745117, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb391bb963e3c935fe49e8a9a63', 4, 'f174226045d3d592', 1577836807.747572, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb391bb963e3c935fe49e8a9a63', 5, 'f174226045d3d592', 1577836807.748513, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb391bb963e3c935fe49e8a9a63', 6, 'f174226045d3d592', 1577836807.748966, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb393c0dd02fd2304c3203c03d0', 1, '7824812ae107fed7', 1577836807.860586, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb393c0dd02fd2304c3203c03d0', 2, '7824812ae107fed7', 1577836807.870776, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb393c0dd02fd2304c3203c03d0', 3, '7824812ae107fed7', 1577836807.876693, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643bb393c0dd02fd2304c3203c03d0', 4, '7824812ae107fed7', 1577836807.8785691, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb393c0dd02fd2304c3203c03d0', 5, '95800d4cd9492c0b', 1577836807.891792, 'claimed			{"by":"host-14828-795d2a3d"}	
revised	0		{"intent":{"name":"greet","pivot":true},"pivot":true}	
status			{"to":"running","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb393c0dd02fd2304c3203c03d0', 6, '95800d4cd9492c0b', 1577836807.89601, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3961d1677706e74304f900f04', 1, '40b9bf2c97ff1618', 1577836808.029138, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3961d1677706e74304f900f04', 2, '40b9bf2c97ff1618', 1577836808.041309, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb398bfd4be50a42c0ca1b8076c', 1, '16e4d41ce01f5001', 1577836808.193777, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb398bfd4be50a42c0ca1b8076c', 2, '16e4d41ce01f5001', 1577836808.214763, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39b49cb3faee4cf70c5da1982', 1, 'e305239b0244e457', 1577836808.366797, '!743d3f78:coxHdxhjFxBLgHwue35Obqo93lSehv7FKOW6qqPYJzqO+kwdJ0pPMHkWhWejSYGhLwLJ
began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	!
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39dbfd8a620400899cd942c42', 1, 'eac269ed3c753115', 1577836808.537345, '!743d3f78:59CEYJgZtJeTiyBg4qkdXAyTmF2Wy7SnC2o=
began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39dbfd8a620400899cd942c42', 2, 'eac269ed3c753115', 1577836808.540921, '!743d3f78:pge85wXJj2kn4H2If/SxoraAdStZyJ8GQLQd1PvVpplKbff+9hfJfFFrnm6pBvuTHYrI
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	!
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39dbfd8a620400899cd942c42', 3, 'eac269ed3c753115', 1577836808.544658, '!743d3f78:aKRLSHmR8RpyloquwGmrLEs+Mtr8jVVPVaKH9rGefQ1cieiwFc7SxbHhqSxeHWcY9JRE
returned	0	forward		!
started	1	forward	{"name":"charge","compensation":"refund"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39dbfd8a620400899cd942c42', 4, 'eac269ed3c753115', 1577836808.548182, '!743d3f78:cIwh/CDDm4DF95teWkWpSuj77QYDTJb0uxx/+tpSNIVR44zQLMOEYla1ChLEbFj15V3kEcyGi6msNE4IjA==
returned	1	forward		!
started	2	forward	{"name":"ship","compensation":"recall"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39dbfd8a620400899cd942c42', 5, 'eac269ed3c753115', 1577836808.556824, '!743d3f78:8JiqFEjeB6nEwlr09e8fWWgojTqjNdBlTRzhhlrAtuFj6JFqpB+TdYVtbjWSX5izb0g+JYEWmWV/Cn2DF5PfAEeEzwOvIAfuChazNHMy0nG6LVLY1omtLW1MKRKG/topavzNTgJn/js5kvMm3B+6mYXT275ZmnVbchIRWfPCkGtDMG+LzYKBvjDkcQYTcNTEiU3rSJnCoVdP+8JpNTZHlJOc7yq6ZqYwtVNBHt8g8czWsqZ4+7ig0G1MnhrxnY7hsxti/t7o8MvW2jnNqMZZwZEifXw5kuDNlyJvnaIkCOUs83u6f0jtLiPYg6OOTJbZVmM8K+/e6aAmG8K0gCjXnAPZDXOlLBWBzp9Ch4fLx+y4iqPl8iUdWyE+Ii9NDXZuoqadm2LGqU8wKaRKdp8Pbcn7yw==
rejected	2	forward	{"error":"<encrypted>"}	!!
outcome			{"failed":true}	!
status			{"to":"compensating","trigger":"<encrypted>"}	!!
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39dbfd8a620400899cd942c42', 6, 'eac269ed3c753115', 1577836808.55993, '!743d3f78:koFzcURVOsYw5No62jqn/YEyCKHrMTk94espfSHi7z4G0RWPgoj7IXn9zpIoDDrXUZd9V3Drg06hHKzUDj4sy5MgMREff4OXcursEb0qWkxfEIWe8swLbyz3DPI=
failed	1	compensate	{"error":"<encrypted>"}	!!');
INSERT INTO sagadsl.saga_log VALUES ('06643bb39dbfd8a620400899cd942c42', 7, 'eac269ed3c753115', 1577836808.5603151, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3a06be5164ea5e2a56e8357fe', 2, '28904dbaed8822f3', 1577836808.6974561, '!5e97202b:eXNFqy8BbT4gqpTebWx36cXdqHqZQmwVPKIgdCr6lxVUmYlaCF1eEQ==
started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34382a4d4906bde0720e43a00', 9, 'c2131068e81e26ff', 1577836808.772509, 'resolved			{"actor":"operator","reason":"checked with the bank","standing":["reserve","charge"]}	
status			{"to":"resolved"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb3464159f46dc43ff9d46a3226', -1, '5b64607145783086', 1577836808.784356, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":3}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38c2d77030df6648b8de03329', -1, '5ca439fd97257411', 1577836808.793657, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":2,"outcome":"stands","kept":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 9, '0143debde1a48e11', 1577836808.803917, 'retried	1	compensate	{"actor":"operator","reason":"checked with the bank","new_key":true}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb351cbeb1016215c595a1f3307', 9, '2a310eb5f8919aae', 1577836808.813662, 'skipped	1	compensate	{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb354ffca2f099836e40b4d352b', 6, '88bf2c68596d4467', 1577836808.827286, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643bb38de80cb809e2b6d9213260a1', -1, '96d9d8b239220140', 1577836808.838348, 'late_outcome	1		{"name":"charge","ending":"returned"}	"receipt-1"');

INSERT INTO sagadsl.saga_messages VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 1, 'approval', 'event-1', 'c4f958e05bce24c1', 'true', 1577836800.057488);
INSERT INTO sagadsl.saga_messages VALUES ('06643bb327eff4132e83a862006d838f', 1, 'paid', 'event-1', '65413fe9a2cece97', '{"$decimal":"19.90"}', 1577836800.843467);
INSERT INTO sagadsl.saga_messages VALUES ('06643bb32a9ac62fedb0769d425f369b', 1, 'approval', 'event-1', 'd0f9c38f963c33a1', 'true', 1577836800.980387);
INSERT INTO sagadsl.saga_messages VALUES ('06643bb32a9ac62fedb0769d425f369b', 2, 'tip', 'event-2', '46dd62693c530101', '1', 1577836800.987588);
INSERT INTO sagadsl.saga_messages VALUES ('06643bb32a9ac62fedb0769d425f369b', 3, 'tip', 'event-3', '5d5b7b6dcb0e30b9', '2', 1577836800.989453);
INSERT INTO sagadsl.saga_messages VALUES ('06643bb335430c4e31d3b4503a63258c', 1, 'paid', 'event-1', '3075afb242c0a653', '5', 1577836801.690219);
INSERT INTO sagadsl.saga_messages VALUES ('06643bb324bd59bc9c8128ab4d55565c', 1, 'approval', 'by-hand', 'cb8b3fd22fa805fc', 'true', 1577836802.221631);
INSERT INTO sagadsl.saga_messages VALUES ('06643bb32d64998c5d28656dae209b66', 1, 'approval', 'forgotten:93cea2c048a35f228af5e6399c1541115f7a038371a7795052e24d21605a042b', '698f5d75b962295e', '', 1577836801.190857);
INSERT INTO sagadsl.saga_messages VALUES ('06643bb39b49cb3faee4cf70c5da1982', 1, 'approval', 'event-1', 'c2058561aff30eb1', '!743d3f78:9XcGpLMMFVv1jzK3bBkEmdSIWpVMXUATzzce', 1577836808.3756561);

INSERT INTO sagadsl.saga_schema VALUES (2, '16384:16387:726', NULL);

INSERT INTO sagadsl.saga_sign_outs VALUES ('session-1', 17345836800);

INSERT INTO sagadsl.saga_transactions VALUES ('06643bb3169cbeb308f588cc1dc08fa6', 'flow-completed', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800, 1577836800.187235, 1577836800.187235, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb31fecffcf4289e25351da5475', 'flow-branch-failed', 'tests.formats.v2.app.OrderWithFlow', 'compensated', NULL, NULL, NULL, 1577836800.263814, 1577836800.345855, 1577836800.345855, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb3225a0795e671f7cda480f9dc', 'flow-waiting', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, NULL, NULL, 1577836800.421905, 1577836800.494671, 1577836800.494671, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb324bd59bc9c8128ab4d55565c', 'flow-answered', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, 1577836802.221631, NULL, 1577836800.575397, 1577836800.662309, 1577836800.662309, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb33fa91ba3aed4aaf97581a9d1', 'completed', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836802.341448, 1577836802.36033, 1577836802.36033, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb32a9ac62fedb0769d425f369b', 'unreceived', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.966324, 1577836801.076622, 1577836801.076622, 3);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb32d64998c5d28656dae209b66', 'forgotten', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836801.168659, 1577836801.370699, 1577836801.370699, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb335430c4e31d3b4503a63258c', 'unused', 'tests.formats.v2.app.Careless', 'compensated', NULL, NULL, NULL, 1577836801.669774, 1577836802.0957, 1577836802.0957, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb333c38abc46952323a2b16681', 'held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836801.59111, 'Held by operator: checked with the bank', 1577836801.580199, 1577836801.591113, 1577836801.591113, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb3398c31b4b3b3ad4199e8d17b', 'unloadable', 'lost', 'paused', NULL, 1577836801.962417, NULL, 1577836801.949128, 1577836801.961417, 1577836801.961417, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb327eff4132e83a862006d838f', 'flow-asleep', 'tests.formats.v2.app.Trial', 'suspended', NULL, 1577840400.8924038, NULL, 1577836800.812666, 1577836800.892714, 1577836800.892714, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb34149e7bfd15ccc8f3d96ff4b', 'compensated', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836802.463245, 1577836802.493856, 1577836802.493856, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb3464159f46dc43ff9d46a3226', 'doubt-closed', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836802.786189, 1577836802.822627, 1577836802.822627, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb348ca756beeb51882aafee3b9', 'in-doubt', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836802.969019, 1577836803.00166, 1577836803.00166, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb34c42ecb3f2dc63e2d7f55d45', 'parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836803.185372, 1577836803.232145, 1577836803.232145, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb35778f89c38a58cd42d15ed24', 'in-backoff', 'tests.formats.v1.app.PatientOrder', 'compensating', NULL, 1577840403.9814138, NULL, 1577836803.917463, 1577836805.963414, 1577836803.962043, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb37872f9cc7feb4b802215f292', 'paused', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836806.07902, NULL, 1577836806.068295, 1577836806.079024, 1577836806.079024, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb379ca698d2bf3fab1be7b2384', 'pause-expired', 'tests.formats.v1.app.Order', 'paused', NULL, 1577836866.153447, NULL, 1577836806.145956, 1577836806.153447, 1577836806.153447, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb37afafeba906b8343e6639144', 'crashed-block', 'values', 'running', 'host-14583-2f10fdc2', NULL, NULL, 1577836806.242831, 1577836806.242831, 1577836806.242831, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb37c4b3d18de39793e1e6deb94', 'crashed-resumable', 'tests.formats.v1.app.ResumableOrder', 'running', 'host-14594-6d3f2ed6', NULL, NULL, 1577836806.321755, 1577836806.321755, 1577836806.321755, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb37ddf1f258216cef5a6a15561', 'crashed-past-pivot', 'tests.formats.v1.app.Ticket', 'completing', 'host-14606-3a6e32b2', NULL, NULL, 1577836806.431109, 1577836806.44183, 1577836806.44183, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb37f5fc581a65323bc3270be4d', 'confirm-owed', 'tests.formats.v1.app.Ticket', 'completing', 'host-14626-7c490ac4', NULL, NULL, 1577836806.525377, 1577836806.555907, 1577836806.555907, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb3817158c2ef0ae83eccbc55f8', 'confirm-failed', 'tests.formats.v1.app.Ticket', 'completion_failed', NULL, NULL, NULL, 1577836806.658036, 1577836806.697058, 1577836806.697058, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb383b18c5c7f7604df7fc957f7', 'not-undone', 'tests.formats.v2.app.Basket', 'compensated', NULL, NULL, NULL, 1577836806.8046231, 1577836806.823804, 1577836806.823804, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb385221969102db451d858ef7d', 'flow-crashed-in-branch', 'tests.formats.v2.app.OrderWithFlow', 'running', 'host-14678-811949f0', NULL, NULL, 1577836806.894322, 1577836806.894322, 1577836806.894322, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb3864606eb56d9b42d43162086', 'queued', 'tests.formats.v1.app.Order', 'queued', NULL, 1577840406.973823, NULL, 1577836806.973823, 1577836806.973823, 1577836806.973823, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb387c2a746b27a2e2879fbfb4a', 'lock-held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836807.092342, NULL, 1577836807.075413, 1577836807.092345, 1577836807.092345, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb388dd3bb80a834bd87713c57d', 'lock-wanted', 'tests.formats.v1.app.Order', 'queued', NULL, 1577836807.136014, NULL, 1577836807.136014, 1577836807.136014, 1577836807.136014, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb389ee7b51c0ccd39fbc00237f', 'cancelled', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836807.206988, 1577836807.272699, 1577836807.272699, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb38c2d77030df6648b8de03329', 'kept', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836807.353561, 1577836807.380045, 1577836807.380045, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb38de80cb809e2b6d9213260a1', 'late', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836807.4741, 1577836807.516729, 1577836807.516729, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb39013fe03b90ef29c568718dc', 'edited', 'tests.formats.v2.app.Basket', 'running', 'host-14791-e55973af', NULL, NULL, 1577836807.608677, 1577836807.608677, 1577836807.608677, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb39243fecf51fad8b38a574939', 'mixed-too', 'tests.formats.v2.app.Basket', 'completed', NULL, NULL, NULL, 1577836807.738715, 1577836807.745117, 1577836807.745117, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb391bb963e3c935fe49e8a9a63', 'mixed', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836867.748966, NULL, 1577836807.729087, 1577836807.748966, 1577836807.748966, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb393c0dd02fd2304c3203c03d0', 'revised', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836867.89601, NULL, 1577836807.860586, 1577836807.89601, 1577836807.89601, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb3961d1677706e74304f900f04', 'atomic-uncommitted', 'points', 'running', 'host-14851-aab1d013', NULL, NULL, 1577836808.029138, 1577836808.029138, 1577836808.029138, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb398bfd4be50a42c0ca1b8076c', 'atomic-committed', 'points', 'running', 'host-14864-f6bf6881', NULL, NULL, 1577836808.193777, 1577836808.193777, 1577836808.193777, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb39b49cb3faee4cf70c5da1982', 'encrypted-flow', 'tests.formats.v2.app.OrderWithFlow', 'queued', NULL, 1577836808.366797, NULL, 1577836808.366797, 1577836808.366797, 1577836808.366797, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb39dbfd8a620400899cd942c42', 'encrypted-parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836808.537345, 1577836808.568609, 1577836808.568609, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb3a06be5164ea5e2a56e8357fe', 'encrypted-atomic', 'points', 'running', 'host-14922-0257ff0b', NULL, NULL, 1577836808.69405, 1577836808.69405, 1577836808.69405, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb34382a4d4906bde0720e43a00', 'resolved', 'tests.formats.v1.app.Order', 'resolved', NULL, NULL, NULL, 1577836802.601693, 1577836808.772509, 1577836808.772509, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb34ef2a2bbf536c0f1142fe697', 'retried', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836808.803917, NULL, 1577836803.341483, 1577836808.803917, 1577836808.803917, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb351cbeb1016215c595a1f3307', 'skipped', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836808.813662, NULL, 1577836803.545361, 1577836808.813662, 1577836808.813662, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643bb354ffca2f099836e40b4d352b', 'undone', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836808.827286, NULL, 1577836803.7535021, 1577836808.827286, 1577836808.827286, NULL);

INSERT INTO sagadsl.saga_writers VALUES ('host-14899-9e2acb4d', '743d3f78');
INSERT INTO sagadsl.saga_writers VALUES ('host-14922-0257ff0b', '5e97202b');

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
