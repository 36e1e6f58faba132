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

INSERT INTO sagadsl.saga_alerts VALUES ('06643fd381dc382ef9f88b3c84f9072a', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643fd383bca045d3b8591b86afe3aa', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643fd3873035b6e4bb823c75a3960c', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643fd388324631f6ee76395972934c', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643fd388a6bb09773bcc9d0e089053', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 'failed', NULL);

INSERT INTO sagadsl.saga_encryption VALUES ('743d3f78');
INSERT INTO sagadsl.saga_encryption VALUES ('5e97202b');

INSERT INTO sagadsl.saga_flags VALUES ('06643fd3814250f6a84a8c18d5a124f5', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd381dc382ef9f88b3c84f9072a', 'unreceived', 3, '"tip"');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd383bca045d3b8591b86afe3aa', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd384cf4b9cc5ecb29c37f80ffb', 'unloadable', -1, '"Unknown step ''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since''. Import the module that defines it; if it was renamed or moved, give it aliases=[''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since'']."');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd380a3ad8240c147a0ca9b2582', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd388324631f6ee76395972934c', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd3b467bbac994253fd76b8b409', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 'kept', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 'late_outcome', 1, '"charge"');

INSERT INTO sagadsl.saga_keys VALUES ('06643fd37dffd19fd29c238e584d606b', 'account-3', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643fd3ae518a44735c83f289fb7b75', 'account-1', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643fd3ae518a44735c83f289fb7b75', 'account-2', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('06643fd3ae9fe6a19ddf2f38013aaf82', 'account-1', 1577836803.138683, 17345836803.138683);

INSERT INTO sagadsl.saga_labels VALUES ('06643fd37dffd19fd29c238e584d606b', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('06643fd37dffd19fd29c238e584d606b', 'région', 'Zoë''s');
INSERT INTO sagadsl.saga_labels VALUES ('06643fd3adf658240b1c25fda27213c9', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('06643fd3adf658240b1c25fda27213c9', 'région', 'Zoë''s');

INSERT INTO sagadsl.saga_leases VALUES ('host-11096-2fb6a927', 1577836802.874359, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11101-b5566e29', 1577836802.911441, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11106-2254a3d4', 1577836802.941327, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11111-1c1a816d', 1577836802.977105, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11128-d37af2d6', 1577836803.075077, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11165-50b9f048', 1577836803.274118, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11185-2c60b72e', 1577836803.39781, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11195-6bb483a8', 1577836803.453701, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11200-7be9d743', 1577836803.483077, 1, 1799075154.095651);
INSERT INTO sagadsl.saga_leases VALUES ('host-11221-22315ae9', 1577836803.604838, 1, 1799075154.095651);

INSERT INTO sagadsl.saga_log VALUES ('06643fd3ad50872d129e5556912e1ff6', 3, '2bd0e1054da0a478', 1577836803.055173, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b143b62f5adb846219e8fde2', 3, '8fc0191a704aaa0c', 1577836803.316268, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 9, 'c6b6c237dd37c7b8', 1577836800.148077, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3814250f6a84a8c18d5a124f5', 1, 'f9efa2fd1d68738d', 1577836800.166939, 'began			{"name":"Trial","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Trial"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3814250f6a84a8c18d5a124f5', 2, '19c576d0f0c5e3bf', 1577836800.185118, 'claimed			{"by":"host-10964-d7d64e23"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3814250f6a84a8c18d5a124f5', 3, '19c576d0f0c5e3bf', 1577836800.187084, 'started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3814250f6a84a8c18d5a124f5', 4, '19c576d0f0c5e3bf', 1577836800.187919, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3814250f6a84a8c18d5a124f5', 5, '19c576d0f0c5e3bf', 1577836800.188905, 'waiting			{"until":1577840400.18867}	
status			{"to":"suspended","due_in":3599.999902009964}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 1, '2f832168979fb17d', 1577836800.205881, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 2, 'f19edf9bdbf1b397', 1577836800.224632, 'claimed			{"by":"host-10971-cd319c56"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 3, 'f19edf9bdbf1b397', 1577836800.2267091, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 4, 'f19edf9bdbf1b397', 1577836800.227551, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 6, 'f19edf9bdbf1b397', 1577836800.22902, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 11, 'f19edf9bdbf1b397', 1577836800.23363, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 7, '886c68f0fd2d535c', 1577836800.689201, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 5, '662a177622d81b38', 1577836800.025365, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 9, 'b1e924f784351fc4', 1577836803.28438, 'returned	2	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 1, 'e1a74eacc69cec25', 1577836800, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"lock":["account-3"],"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 2, '662a177622d81b38', 1577836800.021684, 'claimed			{"by":"host-10924-4e51f2b0"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 3, '662a177622d81b38', 1577836800.023411, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 4, '662a177622d81b38', 1577836800.024281, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 6, '662a177622d81b38', 1577836800.025882, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 7, '662a177622d81b38', 1577836800.026652, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 8, '662a177622d81b38', 1577836800.027064, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 9, '662a177622d81b38', 1577836800.028239, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 10, '662a177622d81b38', 1577836800.028735, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37dffd19fd29c238e584d606b', 11, '662a177622d81b38', 1577836800.0289881, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 1, '2e103d481ff359eb', 1577836800.047517, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 2, '674e229b9b22018e', 1577836800.062376, 'claimed			{"by":"host-10934-7f9ce337"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 3, '674e229b9b22018e', 1577836800.064214, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 4, '674e229b9b22018e', 1577836800.065006, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 5, '674e229b9b22018e', 1577836800.066095, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 6, '674e229b9b22018e', 1577836800.066582, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 7, '674e229b9b22018e', 1577836800.067337, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 8, '674e229b9b22018e', 1577836800.06809, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: charge says no"}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 9, '674e229b9b22018e', 1577836800.068686, 'branch_failed			{"parallel":"/0","failed":1}	
started	1	compensate	{"reason":"sagadsl.core.errors.Rejected: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 10, '674e229b9b22018e', 1577836800.0690851, 'returned	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38ad53e2d4546456eb7fae8aa', 1, '6eb2ce7ec922fa44', 1577836800.793376, 'began			{"name":"PatientOrder","run":true,"actor":"shop","hand_off_after":2.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 11, '674e229b9b22018e', 1577836800.069523, 'outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: charge says no"}	
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 1, 'f049ccd346082bfa', 1577836800.087171, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 2, '104bd050c54b22e3', 1577836800.102252, 'claimed			{"by":"host-10944-4a8de79f"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 3, '104bd050c54b22e3', 1577836800.104175, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 4, '104bd050c54b22e3', 1577836800.104996, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 5, '104bd050c54b22e3', 1577836800.106175, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 6, '104bd050c54b22e3', 1577836800.106713, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 7, '104bd050c54b22e3', 1577836800.107456, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 8, '104bd050c54b22e3', 1577836800.107852, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', 9, '104bd050c54b22e3', 1577836800.108738, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 1, 'afaf11f5a9823f8e', 1577836800.126218, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 2, 'c6b6c237dd37c7b8', 1577836800.141354, 'claimed			{"by":"host-10954-3b05a414"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 3, 'c6b6c237dd37c7b8', 1577836800.143339, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 4, 'c6b6c237dd37c7b8', 1577836800.144151, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 5, 'c6b6c237dd37c7b8', 1577836800.145325, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 6, 'c6b6c237dd37c7b8', 1577836800.145856, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 7, 'c6b6c237dd37c7b8', 1577836800.146658, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', 8, 'c6b6c237dd37c7b8', 1577836800.147099, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 5, 'f19edf9bdbf1b397', 1577836800.228602, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 7, 'f19edf9bdbf1b397', 1577836800.231232, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 8, 'f19edf9bdbf1b397', 1577836800.231688, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 9, 'f19edf9bdbf1b397', 1577836800.232789, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', 10, 'f19edf9bdbf1b397', 1577836800.233346, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 7, 'c26a248ade4bafe1', 1577836803.024559, 'started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3836e0a018a842c28ccc166d8', 1, '4c1fd84df89aa4c9', 1577836800.307844, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3836e0a018a842c28ccc166d8', 2, '4c1fd84df89aa4c9', 1577836800.3107271, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3836e0a018a842c28ccc166d8', 3, '4c1fd84df89aa4c9', 1577836800.311807, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3836e0a018a842c28ccc166d8', 4, '4c1fd84df89aa4c9', 1577836800.312176, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd383bca045d3b8591b86afe3aa', 1, 'fbd40f70f1e0c2cf', 1577836800.3294141, 'began			{"name":"Careless","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Careless"]}	{}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd383bca045d3b8591b86afe3aa', 2, '4c21925eedf2dce4', 1577836800.346443, 'claimed			{"by":"host-10998-cfc5d7c7"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd383bca045d3b8591b86afe3aa', 3, '4c21925eedf2dce4', 1577836800.34856, 'waiting			{"names":["paid"]}	
woke			{"message":1,"name":"paid"}	
released				');
INSERT INTO sagadsl.saga_log VALUES ('06643fd383bca045d3b8591b86afe3aa', 4, '2ece6cb7c740c470', 1577836800.371474, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
message_unused			{"message":1,"name":"paid"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd384cf4b9cc5ecb29c37f80ffb', 1, '732dbb4000552d93', 1577836800.397347, 'began			{"name":"lost","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd384cf4b9cc5ecb29c37f80ffb', 2, '732dbb4000552d93', 1577836800.399162, 'started	0	forward	{"name":"removed_since","code":["tests.formats.v2.write.with_a_lost_step.<locals>.removed_since","first-793608cf47c3"],"compensation":"undo"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd384cf4b9cc5ecb29c37f80ffb', 3, '732dbb4000552d93', 1577836800.399826, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd384cf4b9cc5ecb29c37f80ffb', 4, '732dbb4000552d93', 1577836800.400342, 'status			{"to":"paused","timeout":0.001}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd383bca045d3b8591b86afe3aa', 5, 'd0564d05efea7c1c', 1577836800.424927, 'claimed			{"by":"host-10777-f9dedbd5"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd383bca045d3b8591b86afe3aa', 6, 'd0564d05efea7c1c', 1577836800.427058, 'status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd384cf4b9cc5ecb29c37f80ffb', -1, 'd0a6d48debee8ae2', 1577836800.439979, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3814250f6a84a8c18d5a124f5', -1, '93de28de6e022e6e', 1577836800.443954, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', -1, '426bc734d62074c8', 1577836800.44758, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3800b2586c3ae45f386b606bb', -1, 'b247c608376b8a11', 1577836800.451229, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd380a3ad8240c147a0ca9b2582', -2, 'f17cc04b00cf26fa', 1577836800.454872, 'send_requested			{"actor":"operator","reason":"checked with the bank","name":"approval"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd381dc382ef9f88b3c84f9072a', -1, '33a61ae84c87da0e', 1577836800.45909, 'message_closed			{"actor":"operator","reason":"checked with the bank","message":2,"name":"tip"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 1, '54f9b6651f325d6d', 1577836800.254182, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 2, 'c8c3b1839af1fc59', 1577836800.272226, 'claimed			{"by":"host-10983-48c284c5"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 3, 'c8c3b1839af1fc59', 1577836800.274406, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 4, 'c8c3b1839af1fc59', 1577836800.275279, 'returned	0	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 5, 'c8c3b1839af1fc59', 1577836800.276449, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 6, 'c8c3b1839af1fc59', 1577836800.277002, 'returned	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 7, 'c8c3b1839af1fc59', 1577836800.277835, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 8, 'c8c3b1839af1fc59', 1577836800.278314, 'returned	2	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 9, 'c8c3b1839af1fc59', 1577836800.279419, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 10, 'c8c3b1839af1fc59', 1577836800.2799351, 'returned	3	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 11, 'c8c3b1839af1fc59', 1577836800.280344, 'outcome				
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3829692913c5bc936b26a9e84', 12, '9158ca38cbff39b5', 1577836800.46392, 'forgotten			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3863bcea97cf91ace755c3bf9', 1, '4059d8b984961686', 1577836800.491025, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3863bcea97cf91ace755c3bf9', 2, '4059d8b984961686', 1577836800.493851, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3863bcea97cf91ace755c3bf9', 3, '4059d8b984961686', 1577836800.495071, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3863bcea97cf91ace755c3bf9', 4, '4059d8b984961686', 1577836800.495593, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3863bcea97cf91ace755c3bf9', 5, '4059d8b984961686', 1577836800.4960191, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd386b4f3fe9305dd572d8e887a', 1, 'b725ce50001b20ab', 1577836800.521954, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd386b4f3fe9305dd572d8e887a', 2, 'b725ce50001b20ab', 1577836800.524555, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd386b4f3fe9305dd572d8e887a', 3, 'b725ce50001b20ab', 1577836800.5258, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd386b4f3fe9305dd572d8e887a', 4, 'b725ce50001b20ab', 1577836800.526354, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 6, '886c68f0fd2d535c', 1577836800.688948, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd386b4f3fe9305dd572d8e887a', 5, 'b725ce50001b20ab', 1577836800.527343, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd386b4f3fe9305dd572d8e887a', 6, 'b725ce50001b20ab', 1577836800.528479, 'returned	1	compensate		
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd386b4f3fe9305dd572d8e887a', 7, 'b725ce50001b20ab', 1577836800.528851, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 1, 'a7594922f805c435', 1577836800.553522, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 2, 'a7594922f805c435', 1577836800.556091, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 3, 'a7594922f805c435', 1577836800.55723, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 4, 'a7594922f805c435', 1577836800.557806, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 5, 'a7594922f805c435', 1577836800.558736, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 6, 'a7594922f805c435', 1577836800.559981, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 7, 'a7594922f805c435', 1577836800.560392, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 8, 'a7594922f805c435', 1577836800.560868, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd387ae4b1bed71dc96f9aaf405', 1, 'c855076dd035d95f', 1577836800.586176, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd387ae4b1bed71dc96f9aaf405', 2, 'c855076dd035d95f', 1577836800.589003, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd387ae4b1bed71dc96f9aaf405', 3, 'c855076dd035d95f', 1577836800.590393, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd387ae4b1bed71dc96f9aaf405', 4, 'c855076dd035d95f', 1577836800.591555, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd387ae4b1bed71dc96f9aaf405', 5, 'c855076dd035d95f', 1577836800.5931761, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388324631f6ee76395972934c', 1, '2dec3676224cadc7', 1577836800.619165, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388324631f6ee76395972934c', 2, '2dec3676224cadc7', 1577836800.62175, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388324631f6ee76395972934c', 3, '2dec3676224cadc7', 1577836800.622777, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388324631f6ee76395972934c', 4, '2dec3676224cadc7', 1577836800.623771, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388324631f6ee76395972934c', 5, '2dec3676224cadc7', 1577836800.625212, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388a6bb09773bcc9d0e089053', 1, '65da938b27dfe476', 1577836800.649011, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388a6bb09773bcc9d0e089053', 2, '65da938b27dfe476', 1577836800.65174, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388a6bb09773bcc9d0e089053', 3, '65da938b27dfe476', 1577836800.652857, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388a6bb09773bcc9d0e089053', 4, '65da938b27dfe476', 1577836800.653405, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388a6bb09773bcc9d0e089053', 5, '65da938b27dfe476', 1577836800.654401, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388a6bb09773bcc9d0e089053', 6, '65da938b27dfe476', 1577836800.65572, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388a6bb09773bcc9d0e089053', 7, '65da938b27dfe476', 1577836800.655972, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd388a6bb09773bcc9d0e089053', 8, '65da938b27dfe476', 1577836800.656439, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 1, '886c68f0fd2d535c', 1577836800.682409, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 2, '886c68f0fd2d535c', 1577836800.684992, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 3, '886c68f0fd2d535c', 1577836800.686146, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 4, '886c68f0fd2d535c', 1577836800.686729, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 5, '886c68f0fd2d535c', 1577836800.687704, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 8, '886c68f0fd2d535c', 1577836800.689918, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 1, 'c6bfc592ce822196', 1577836800.718735, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 2, 'c6bfc592ce822196', 1577836800.722608, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 3, 'c6bfc592ce822196', 1577836800.724383, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 4, 'c6bfc592ce822196', 1577836800.725204, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 5, 'c6bfc592ce822196', 1577836800.7268791, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 6, 'c6bfc592ce822196', 1577836800.728659, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 7, 'c6bfc592ce822196', 1577836800.728938, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 8, 'c6bfc592ce822196', 1577836800.7294831, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38a4e5b9c537749a738ff286a', 1, '6d9291027fe45d7e', 1577836800.759138, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38a4e5b9c537749a738ff286a', 2, '6d9291027fe45d7e', 1577836800.762379, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38a4e5b9c537749a738ff286a', 3, '6d9291027fe45d7e', 1577836800.763799, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38a4e5b9c537749a738ff286a', 4, '6d9291027fe45d7e', 1577836800.764464, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38a4e5b9c537749a738ff286a', 5, '6d9291027fe45d7e', 1577836800.765027, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38ad53e2d4546456eb7fae8aa', 2, '6eb2ce7ec922fa44', 1577836800.796411, 'state			{"slot":0,"saga":["tests.formats.v1.app.PatientOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38ad53e2d4546456eb7fae8aa', 3, '6eb2ce7ec922fa44', 1577836800.797896, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38ad53e2d4546456eb7fae8aa', 4, '6eb2ce7ec922fa44', 1577836800.798593, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38ad53e2d4546456eb7fae8aa', 5, '6eb2ce7ec922fa44', 1577836800.799694, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38ad53e2d4546456eb7fae8aa', 6, '6eb2ce7ec922fa44', 1577836800.801437, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38ad53e2d4546456eb7fae8aa', 7, '6eb2ce7ec922fa44', 1577836802.800332, 'released			{"due_in":3598.002}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3a9d9f009491ff473c25f4f07', 1, '20c8f23d163cdc43', 1577836802.824564, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3a9d9f009491ff473c25f4f07', 2, '20c8f23d163cdc43', 1577836802.826942, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3a9d9f009491ff473c25f4f07', 3, '20c8f23d163cdc43', 1577836802.827895, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3a9d9f009491ff473c25f4f07', 4, '20c8f23d163cdc43', 1577836802.82825, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aa413f495852ae754cf34013', 1, '415b76d44e23e75e', 1577836802.851002, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aa413f495852ae754cf34013', 2, '415b76d44e23e75e', 1577836802.853359, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aa413f495852ae754cf34013', 3, '415b76d44e23e75e', 1577836802.854268, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aa413f495852ae754cf34013', 4, '415b76d44e23e75e', 1577836802.854612, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aaa49a8c7a56f8825a921523', 1, '3b885b2311389d7e', 1577836802.876576, 'began			{"name":"values","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aaa49a8c7a56f8825a921523', 2, '3b885b2311389d7e', 1577836802.880608, 'started	0	forward	{"name":"keep","code":["tests.formats.v1.app.keep"],"compensation":"drop"}	{"values":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 6, 'c26a248ade4bafe1', 1577836803.024278, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aaa49a8c7a56f8825a921523', 3, '3b885b2311389d7e', 1577836802.882019, 'returned	0	forward		{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3adb35b6b4f55bbed984337e6', 4, '42e3bcad21cf3b83', 1577836803.080891, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3adb35b6b4f55bbed984337e6', 5, '42e3bcad21cf3b83', 1577836803.081338, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3adb35b6b4f55bbed984337e6', 6, '42e3bcad21cf3b83', 1577836803.081966, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ae518a44735c83f289fb7b75', 1, '2d0421ae912ed55b', 1577836803.118617, 'began			{"name":"Order","lock":["account-1","account-2"],"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ae518a44735c83f289fb7b75', 2, '2d0421ae912ed55b', 1577836803.121068, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ae518a44735c83f289fb7b75', 3, '2d0421ae912ed55b', 1577836803.121929, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ae518a44735c83f289fb7b75', 4, '2d0421ae912ed55b', 1577836803.122318, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b16f74e80714aa49a85c8e27', 1, 'a0a71b1a8ce7f4ee', 1577836803.316729, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aaa49a8c7a56f8825a921523', 4, '3b885b2311389d7e', 1577836802.883003, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}
started	1	forward	{"name":"reserve","compensation":"release","slot":1}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aaa49a8c7a56f8825a921523', 5, '3b885b2311389d7e', 1577836802.883665, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aaa49a8c7a56f8825a921523', 6, '3b885b2311389d7e', 1577836802.884096, 'started	2	forward	{"name":"ship","compensation":"recall","slot":1}	{"charge":"receipt-0"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ab32b856ab6b40060ce0c6f7', 1, '761692361cb5b6f0', 1577836802.91386, 'began			{"name":"ResumableOrder","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ab32b856ab6b40060ce0c6f7', 2, '761692361cb5b6f0', 1577836802.916476, 'state			{"slot":0,"saga":["tests.formats.v1.app.ResumableOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ab32b856ab6b40060ce0c6f7', 3, '761692361cb5b6f0', 1577836802.917749, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ab32b856ab6b40060ce0c6f7', 4, '761692361cb5b6f0', 1577836802.918294, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aba7ce9433e7f2746ae3b114', 1, '30ba596db5c1e131', 1577836802.9439511, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aba7ce9433e7f2746ae3b114', 2, '30ba596db5c1e131', 1577836802.946882, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aba7ce9433e7f2746ae3b114', 3, '30ba596db5c1e131', 1577836802.948157, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aba7ce9433e7f2746ae3b114', 4, '30ba596db5c1e131', 1577836802.948977, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ac3190fa6848e9cfa524db30', 1, '0f0f933a457bcfde', 1577836802.9798281, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ac3190fa6848e9cfa524db30', 2, '0f0f933a457bcfde', 1577836802.982882, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ac3190fa6848e9cfa524db30', 3, '0f0f933a457bcfde', 1577836802.984317, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ac3190fa6848e9cfa524db30', 4, '0f0f933a457bcfde', 1577836802.985251, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ac3190fa6848e9cfa524db30', 5, '0f0f933a457bcfde', 1577836802.986785, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 1, 'c26a248ade4bafe1', 1577836803.016271, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 2, 'c26a248ade4bafe1', 1577836803.019424, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 3, 'c26a248ade4bafe1', 1577836803.0209, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 4, 'c26a248ade4bafe1', 1577836803.021873, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 5, 'c26a248ade4bafe1', 1577836803.023437, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 8, 'c26a248ade4bafe1', 1577836803.025218, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	
gave_up	0	confirm		
status			{"to":"completion_failed","trigger":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ad50872d129e5556912e1ff6', 1, '2bd0e1054da0a478', 1577836803.051713, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ad50872d129e5556912e1ff6', 2, '2bd0e1054da0a478', 1577836803.054247, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ad50872d129e5556912e1ff6', 4, '2bd0e1054da0a478', 1577836803.05565, 'status			{"to":"compensating","trigger":"aborted"}	
not_undone	0			
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3adb35b6b4f55bbed984337e6', 1, '42e3bcad21cf3b83', 1577836803.076974, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3adb35b6b4f55bbed984337e6', 2, '42e3bcad21cf3b83', 1577836803.079102, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3adb35b6b4f55bbed984337e6', 3, '42e3bcad21cf3b83', 1577836803.079884, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3adf658240b1c25fda27213c9', 1, '2188cf197e0468d2', 1577836803.094852, 'began			{"name":"Order","run":true,"submitted":true,"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":3600.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3ae9fe6a19ddf2f38013aaf82', 1, 'e08ea3c71f7ba469', 1577836803.138683, 'began			{"name":"Order","run":true,"submitted":true,"lock":["account-1"],"actor":"shop","timeout":15768000000.0}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aef812df509ace80110c20dc', 1, '64e2e77b10e85159', 1577836803.159689, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aef812df509ace80110c20dc', 2, '64e2e77b10e85159', 1577836803.162141, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aef812df509ace80110c20dc', 4, 'c475ee78d49fde7a', 1577836803.165968, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aef812df509ace80110c20dc', 3, '64e2e77b10e85159', 1577836803.162994, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aef812df509ace80110c20dc', 5, '64e2e77b10e85159', 1577836803.171586, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}
withdrawn	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aef812df509ace80110c20dc', 6, '64e2e77b10e85159', 1577836803.172325, 'status			{"to":"compensating","trigger":"sagadsl.core.errors.Cancelled: Transaction ''cancelled'' was undone on request: checked with the bank"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3aef812df509ace80110c20dc', 7, '64e2e77b10e85159', 1577836803.173394, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 1, '1be3cac8d657eead', 1577836803.19809, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 2, '1be3cac8d657eead', 1577836803.200719, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 3, '1be3cac8d657eead', 1577836803.201641, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 4, '1be3cac8d657eead', 1577836803.202147, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 5, '1be3cac8d657eead', 1577836803.20263, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 6, '1be3cac8d657eead', 1577836803.203068, 'in_doubt	1		{"name":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 7, '1be3cac8d657eead', 1577836803.205856, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 1, 'ecb7d20831fbd552', 1577836803.239957, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 2, 'ecb7d20831fbd552', 1577836803.243014, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 3, 'ecb7d20831fbd552', 1577836803.2443671, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 4, 'ecb7d20831fbd552', 1577836803.24562, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 5, 'ecb7d20831fbd552', 1577836803.247519, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 1, 'b1e924f784351fc4', 1577836803.276736, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b23200788b239feabf995901', 3, 'e0344b6299384223', 1577836803.374609, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b23200788b239feabf995901', 4, 'e0344b6299384223', 1577836803.375193, 'state			{"slot":0,"saga":["tests.formats.v2.app.Outing"]}	{"tickets":[{"$object":["tests.formats.v2.app:Ticket",{"seat":"a","is_returned":false}]}]}
state_edited			{"slot":0,"places":[[1,"tickets",0]]}	[]
started	1	forward	{"name":"plan","compensation":"call_off"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b23200788b239feabf995901', 5, 'e0344b6299384223', 1577836803.375573, 'returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 2, 'b1e924f784351fc4', 1577836803.279895, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 3, 'b1e924f784351fc4', 1577836803.281314, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 4, 'b1e924f784351fc4', 1577836803.281889, 'started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 5, 'b1e924f784351fc4', 1577836803.282434, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 6, 'b1e924f784351fc4', 1577836803.283008, 'started	2	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 7, 'b1e924f784351fc4', 1577836803.283401, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	2	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 8, 'b1e924f784351fc4', 1577836803.283893, 'started	2	compensate	{"reason":"sagadsl.core.errors.Rejected: no jam after all"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 10, 'b1e924f784351fc4', 1577836803.284916, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	3	forward	{"name":"reserve","compensation":"release","slot":1,"policy":{"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b143b62f5adb846219e8fde2', 1, '8fc0191a704aaa0c', 1577836803.312011, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b143b62f5adb846219e8fde2', 2, '8fc0191a704aaa0c', 1577836803.315024, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b16f74e80714aa49a85c8e27', 2, 'a0a71b1a8ce7f4ee', 1577836803.317497, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b16f74e80714aa49a85c8e27', 3, 'a0a71b1a8ce7f4ee', 1577836803.318039, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b16f74e80714aa49a85c8e27', 4, 'a0a71b1a8ce7f4ee', 1577836803.318395, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b143b62f5adb846219e8fde2', 4, '8fc0191a704aaa0c', 1577836803.319514, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
started	1	forward	{"name":"add","once_per":"item","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b143b62f5adb846219e8fde2', 5, '8fc0191a704aaa0c', 1577836803.319863, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b143b62f5adb846219e8fde2', 6, '8fc0191a704aaa0c', 1577836803.320123, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 1, '17f15686a6c3b443', 1577836803.343542, 'began			{"name":"Outing","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 2, '17f15686a6c3b443', 1577836803.346346, 'state			{"slot":0,"saga":["tests.formats.v2.app.Outing"]}	{"tickets":[{"$object":["tests.formats.v2.app:Ticket",{"seat":"a","is_returned":false}]},{"$object":["tests.formats.v2.app:Ticket",{"seat":"b","is_returned":false}]},{"$object":["tests.formats.v2.app:Ticket",{"seat":"c","is_returned":false}]}]}
started	0	forward	{"name":"plan","compensation":"call_off"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 3, '17f15686a6c3b443', 1577836803.347151, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 4, '17f15686a6c3b443', 1577836803.3474581, 'state			{"slot":1,"saga":["tests.formats.v2.app.Ticket"]}	{"seat":"a","is_returned":false}
state_edited			{"slot":0,"places":[[1,"tickets",0]]}	[]
started	1	forward	{"name":"issue","compensation":"take_back","slot":1,"policy":{"max_attempts":1}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 5, '17f15686a6c3b443', 1577836803.347754, 'returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 6, '17f15686a6c3b443', 1577836803.3479161, 'state			{"slot":2,"saga":["tests.formats.v2.app.Ticket"]}	{"seat":"b","is_returned":false}
state_edited			{"slot":0,"places":[[2,"tickets",1]]}	[]
started	2	forward	{"name":"issue","compensation":"take_back","slot":2,"policy":{"max_attempts":1}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 7, '17f15686a6c3b443', 1577836803.3481581, 'returned	2	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 8, '17f15686a6c3b443', 1577836803.348606, 'state			{"slot":0,"saga":["tests.formats.v2.app.Outing"],"drops":[["tickets",0],["tickets",1]]}	{"tickets":[{"$object":["tests.formats.v2.app:Ticket",{"seat":"b","is_returned":false}]},{"$object":["tests.formats.v2.app:Ticket",{"seat":"c","is_returned":false}]}]}
state_edited			{"slot":0,"places":[[2,"tickets",0]]}	[]
status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b23200788b239feabf995901', 1, 'e0344b6299384223', 1577836803.3715131, 'began			{"name":"Outing","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b23200788b239feabf995901', 2, 'e0344b6299384223', 1577836803.37395, 'state			{"slot":1,"saga":["tests.formats.v2.app.Ticket"]}	{"seat":"a","is_returned":false}
started	0	forward	{"name":"issue","compensation":"take_back","slot":1,"policy":{"max_attempts":1}}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b256c4830fa4425d8d6ad867', 1, '079821433d6a2738', 1577836803.37585, 'began			{"name":"Ticket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b256c4830fa4425d8d6ad867', 2, '079821433d6a2738', 1577836803.376164, 'state			{"slot":0,"saga":["tests.formats.v2.app.Ticket"]}	{"seat":"a","is_returned":false}
started	0	forward	{"name":"issue","compensation":"take_back"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b256c4830fa4425d8d6ad867', 3, '079821433d6a2738', 1577836803.376454, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b256c4830fa4425d8d6ad867', 4, '079821433d6a2738', 1577836803.376687, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b23200788b239feabf995901', 6, 'e0344b6299384223', 1577836803.377947, 'state			{"slot":0,"saga":["tests.formats.v2.app.Outing"]}	{"tickets":[{"$object":["tests.formats.v2.app:Ticket",{"seat":"b","is_returned":false}]}]}
state			{"slot":1,"saga":["tests.formats.v2.app.Ticket"]}	{"seat":"b","is_returned":false}
state_mixed			{"slot":1,"by_stranger":true}	
status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b2a15e8f03f076893313785a', 1, '436b252072fcf619', 1577836803.399944, 'began			{"name":"Delivery","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b2a15e8f03f076893313785a', 2, '436b252072fcf619', 1577836803.402493, 'state			{"slot":0,"saga":["tests.formats.v2.app.Delivery"]}	{}
started	0	forward	{"name":"hand_over","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b2a15e8f03f076893313785a', 3, '436b252072fcf619', 1577836803.403455, 'returned	0	forward		null
status			{"to":"completing"}	
started	1	forward	{"name":"fee","code":["tests.formats.v2.app.fee"],"for_step":"bill"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b306187c7a1b5be9e816a9e7', 1, '51efae8da4a262ad', 1577836803.425967, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b306187c7a1b5be9e816a9e7', 2, '51efae8da4a262ad', 1577836803.428639, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b306187c7a1b5be9e816a9e7', 3, '51efae8da4a262ad', 1577836803.42977, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b306187c7a1b5be9e816a9e7', 4, '51efae8da4a262ad', 1577836803.430186, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b306187c7a1b5be9e816a9e7', 5, '723b52bda0e9af67', 1577836803.433632, 'claimed			{"by":"host-11190-6690c71f"}	
revised	0		{"intent":{"name":"greet","pivot":true},"pivot":true}	
status			{"to":"running","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b306187c7a1b5be9e816a9e7', 6, '723b52bda0e9af67', 1577836803.434606, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b37b66937603b23330d6693a', 1, '593fd635e5267e8f', 1577836803.45603, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b37b66937603b23330d6693a', 2, '593fd635e5267e8f', 1577836803.458264, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b3ee1498c6f117d4a537a5ac', 1, '40294888c102507c', 1577836803.485271, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b3ee1498c6f117d4a537a5ac', 2, '40294888c102507c', 1577836803.487231, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b467bbac994253fd76b8b409', 1, 'b0621eec61aa5392', 1577836803.525941, '!743d3f78:5PRVjJBOlXCXK2F886Asbe+WtKvuQjnoiwxczCJ+Lu4QFMKm3nGu+1BME+cvz7I/sZqf
began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	!
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 1, '33fc496161aaacbd', 1577836803.565388, '!743d3f78:vkhQBER8+Qn4AXusnSu7tz44EeYi6kHtqJM=
began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 2, '33fc496161aaacbd', 1577836803.5678, '!743d3f78:h1pm4Sd7cM6Ycm+LMWKL+FEPJZOLY3nBU59dzzbgrwTm1klrV84DMEK2W8yKLk8Rt31C
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	!
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 3, '33fc496161aaacbd', 1577836803.568715, '!743d3f78:yjok8amx5CGir1rb5aKQa7MeXV4Ei2lbwktXrAscpav9OoNsomRJvKONDYZSRqkPWri6
returned	0	forward		!
started	1	forward	{"name":"charge","compensation":"refund"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 4, '33fc496161aaacbd', 1577836803.569176, '!743d3f78:LzcQLsT/aZKCHx1GZ+y5FmOUA6daF/kV4XD/JijnLX8UvQf7EFiP9sVMKycYY0iflMvkwcvvgijukfKFkQ==
returned	1	forward		!
started	2	forward	{"name":"ship","compensation":"recall"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 5, '33fc496161aaacbd', 1577836803.570047, '!743d3f78:xbXK96Sv8PQ3pRLgRAodwF9oPYK5s8h+H/EHN1FlEr1KkyWkfPMICqd+5rkUu1/VxP9OjTZRVIsSp1bZVvHWIRG18sAs/ASfqZL8oz0qH2vqxo8DopFAj8zFE7gO/wwyoEIuvIdzBJr35pYbVbKmmFc9Q0rQ/t+kVTbBM9mZ0xxWP17PApxYKMaIleBQe0DmvR6QaIdmrNAakQWQdWDnWjeWgj5XWRy1uw3aMO5F/kbQchFlOoSTQpGZXwDlhVZm49eXcKfu214zyy7Vw62xpBX9PRR6puRIw/LcKumIICZ1nbyUs8HoGUWIcteR2s0S+1VqBauGavpmYhRtHDVzL5hh7lQAecRlqqrKPncb3iPjgcn0DaDZzH+h3I+S30A5GfkwO4voJi/oo3/2LzZSBacyIg==
rejected	2	forward	{"error":"<encrypted>"}	!!
outcome			{"failed":true}	!
status			{"to":"compensating","trigger":"<encrypted>"}	!!
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 6, '33fc496161aaacbd', 1577836803.571232, '!743d3f78:iIO9NpoHU2Hd5wui3NzEary4qQvfbHeBEMB+iUNTh5DMeZptXUIJCH3/sUhd3xAW6aS9mpx5nkhonUO5ZO6xmCEsbnzF1DoxuTDzenFDwpPivyviJSrVi093/LU=
failed	1	compensate	{"error":"<encrypted>"}	!!');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 7, '33fc496161aaacbd', 1577836803.571467, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 8, '33fc496161aaacbd', 1577836803.571924, '!743d3f78:JCjEUw8srfZTzTSjFAjkSAbUrSCxaVirp5FsRJKb0Zq5l1fpnUj/Mp3cmmiL97AdxbA8q44PcpeZestrfeix/o7+6QUanM/qnWk9K2E5jlfgvJsUgOvbrlcnf3w=
failed	1	compensate	{"error":"<encrypted>"}	!!
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b5c96ee26cf941ec940ce0da', 1, '1a2751d65a5c6925', 1577836803.607936, '!5e97202b:r8DXMCdyZro6z9Rc815U4Kl5nlFUFRE7sCw=
began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b5c96ee26cf941ec940ce0da', 2, '1a2751d65a5c6925', 1577836803.609932, '!5e97202b:5vqCwYqjbdZjINxx6/5nU6KbcFMtInEmeruBC3mOqQH7i3cWY58WnQ==
started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	!');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3873035b6e4bb823c75a3960c', 9, '207ff4cbebc9f89f', 1577836803.634417, 'resolved			{"actor":"operator","reason":"checked with the bank","standing":["reserve","charge"]}	
status			{"to":"resolved"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd387ae4b1bed71dc96f9aaf405', -1, '11d2c409c28863c0', 1577836803.639664, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":3}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', -1, 'bf64fe6911d198dc', 1577836803.643193, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":2,"outcome":"stands","kept":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389289fb29869bd953036f96b', 9, '2d63cfa5310a72e2', 1577836803.647042, 'retried	1	compensate	{"actor":"operator","reason":"checked with the bank","new_key":true}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd389ab44604f48623c2f6f6495', 9, '5fb05d2095be93d5', 1577836803.650383, 'skipped	1	compensate	{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd38a4e5b9c537749a738ff286a', 6, '353d58a7993c53b7', 1577836803.653393, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('06643fd3b02ae0710b0ebeba392d3b15', -1, '47c966881b9885db', 1577836803.65664, 'late_outcome	1		{"name":"charge","ending":"returned"}	"receipt-1"');

INSERT INTO sagadsl.saga_messages VALUES ('06643fd37dffd19fd29c238e584d606b', 1, 'approval', 'event-1', 'c4dfd3a792179878', 'true', 1577836800.007503);
INSERT INTO sagadsl.saga_messages VALUES ('06643fd3814250f6a84a8c18d5a124f5', 1, 'paid', 'event-1', 'b123ece8e43785aa', '{"$decimal":"19.90"}', 1577836800.173812);
INSERT INTO sagadsl.saga_messages VALUES ('06643fd381dc382ef9f88b3c84f9072a', 1, 'approval', 'event-1', '3ca7ad4b877b4db4', 'true', 1577836800.211701);
INSERT INTO sagadsl.saga_messages VALUES ('06643fd381dc382ef9f88b3c84f9072a', 2, 'tip', 'event-2', '4099ea66af7a16a0', '1', 1577836800.213378);
INSERT INTO sagadsl.saga_messages VALUES ('06643fd381dc382ef9f88b3c84f9072a', 3, 'tip', 'event-3', '89df664c4b88682e', '2', 1577836800.214023);
INSERT INTO sagadsl.saga_messages VALUES ('06643fd383bca045d3b8591b86afe3aa', 1, 'paid', 'event-1', 'b3faf0a52a2a2457', '5', 1577836800.33569);
INSERT INTO sagadsl.saga_messages VALUES ('06643fd380a3ad8240c147a0ca9b2582', 1, 'approval', 'by-hand', '8da01b3e35aff987', 'true', 1577836800.456401);
INSERT INTO sagadsl.saga_messages VALUES ('06643fd3829692913c5bc936b26a9e84', 1, 'approval', 'forgotten:93cea2c048a35f228af5e6399c1541115f7a038371a7795052e24d21605a042b', '89304a80aebb691d', '', 1577836800.260677);
INSERT INTO sagadsl.saga_messages VALUES ('06643fd3b467bbac994253fd76b8b409', 1, 'approval', 'event-1', 'a95aaced57e8fc27', '!743d3f78:UDT+2kUF6fTFzeLhJXe+LJ6WJIjlJEXVgo3/', 1577836803.529734);

INSERT INTO sagadsl.saga_schema VALUES (2, '16384:16387:726', NULL);

INSERT INTO sagadsl.saga_sign_outs VALUES ('session-1', 17345836800);

INSERT INTO sagadsl.saga_transactions VALUES ('06643fd37dffd19fd29c238e584d606b', 'flow-completed', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800, 1577836800.0289881, 1577836800.0289881, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd37f6fd094f1d107087ff3a7e6', 'flow-branch-failed', 'tests.formats.v2.app.OrderWithFlow', 'compensated', NULL, NULL, NULL, 1577836800.047517, 1577836800.069523, 1577836800.069523, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3800b2586c3ae45f386b606bb', 'flow-waiting', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, NULL, NULL, 1577836800.087171, 1577836800.108738, 1577836800.108738, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd380a3ad8240c147a0ca9b2582', 'flow-answered', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, 1577836800.456401, NULL, 1577836800.126218, 1577836800.148077, 1577836800.148077, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3863bcea97cf91ace755c3bf9', 'completed', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836800.491025, 1577836800.4960191, 1577836800.4960191, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd381dc382ef9f88b3c84f9072a', 'unreceived', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.205881, 1577836800.23363, 1577836800.23363, 3);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3829692913c5bc936b26a9e84', 'forgotten', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.254182, 1577836800.280344, 1577836800.280344, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd383bca045d3b8591b86afe3aa', 'unused', 'tests.formats.v2.app.Careless', 'compensated', NULL, NULL, NULL, 1577836800.3294141, 1577836800.427058, 1577836800.427058, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3836e0a018a842c28ccc166d8', 'held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836800.312176, 'Held by operator: checked with the bank', 1577836800.307844, 1577836800.312176, 1577836800.312176, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd384cf4b9cc5ecb29c37f80ffb', 'unloadable', 'lost', 'paused', NULL, 1577836800.401342, NULL, 1577836800.397347, 1577836800.400342, 1577836800.400342, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3814250f6a84a8c18d5a124f5', 'flow-asleep', 'tests.formats.v2.app.Trial', 'suspended', NULL, 1577840400.188807, NULL, 1577836800.166939, 1577836800.188905, 1577836800.188905, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd386b4f3fe9305dd572d8e887a', 'compensated', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.521954, 1577836800.528851, 1577836800.528851, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd387ae4b1bed71dc96f9aaf405', 'doubt-closed', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.586176, 1577836800.5931761, 1577836800.5931761, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd388324631f6ee76395972934c', 'in-doubt', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.619165, 1577836800.625212, 1577836800.625212, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd388a6bb09773bcc9d0e089053', 'parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836800.649011, 1577836800.656439, 1577836800.656439, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd38ad53e2d4546456eb7fae8aa', 'in-backoff', 'tests.formats.v1.app.PatientOrder', 'compensating', NULL, 1577840400.8023322, NULL, 1577836800.793376, 1577836802.800332, 1577836800.799694, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3a9d9f009491ff473c25f4f07', 'paused', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836802.828247, NULL, 1577836802.824564, 1577836802.82825, 1577836802.82825, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3aa413f495852ae754cf34013', 'pause-expired', 'tests.formats.v1.app.Order', 'paused', NULL, 1577836862.854612, NULL, 1577836802.851002, 1577836802.854612, 1577836802.854612, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3aaa49a8c7a56f8825a921523', 'crashed-block', 'values', 'running', 'host-11096-2fb6a927', NULL, NULL, 1577836802.876576, 1577836802.876576, 1577836802.876576, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3ab32b856ab6b40060ce0c6f7', 'crashed-resumable', 'tests.formats.v1.app.ResumableOrder', 'running', 'host-11101-b5566e29', NULL, NULL, 1577836802.91386, 1577836802.91386, 1577836802.91386, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3aba7ce9433e7f2746ae3b114', 'crashed-past-pivot', 'tests.formats.v1.app.Ticket', 'completing', 'host-11106-2254a3d4', NULL, NULL, 1577836802.9439511, 1577836802.948977, 1577836802.948977, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3ac3190fa6848e9cfa524db30', 'confirm-owed', 'tests.formats.v1.app.Ticket', 'completing', 'host-11111-1c1a816d', NULL, NULL, 1577836802.9798281, 1577836802.985251, 1577836802.985251, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3acbfec5ccd1bd6c0651f43cb', 'confirm-failed', 'tests.formats.v1.app.Ticket', 'completion_failed', NULL, NULL, NULL, 1577836803.016271, 1577836803.025218, 1577836803.025218, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3ad50872d129e5556912e1ff6', 'not-undone', 'tests.formats.v2.app.Basket', 'compensated', NULL, NULL, NULL, 1577836803.051713, 1577836803.05565, 1577836803.05565, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3adb35b6b4f55bbed984337e6', 'flow-crashed-in-branch', 'tests.formats.v2.app.OrderWithFlow', 'running', 'host-11128-d37af2d6', NULL, NULL, 1577836803.076974, 1577836803.076974, 1577836803.076974, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3adf658240b1c25fda27213c9', 'queued', 'tests.formats.v1.app.Order', 'queued', NULL, 1577840403.094852, NULL, 1577836803.094852, 1577836803.094852, 1577836803.094852, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3ae518a44735c83f289fb7b75', 'lock-held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836803.12232, NULL, 1577836803.118617, 1577836803.122318, 1577836803.122318, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3ae9fe6a19ddf2f38013aaf82', 'lock-wanted', 'tests.formats.v1.app.Order', 'queued', NULL, 1577836803.138683, NULL, 1577836803.138683, 1577836803.138683, 1577836803.138683, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3aef812df509ace80110c20dc', 'cancelled', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836803.159689, 1577836803.173394, 1577836803.173394, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3af8b2b95fbe1e175ad0f153c', 'kept', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836803.19809, 1577836803.205856, 1577836803.205856, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b02ae0710b0ebeba392d3b15', 'late', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836803.239957, 1577836803.247519, 1577836803.247519, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b0ba9c01cca0d696d34e0d46', 'edited', 'tests.formats.v2.app.Basket', 'running', 'host-11165-50b9f048', NULL, NULL, 1577836803.276736, 1577836803.276736, 1577836803.276736, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b16f74e80714aa49a85c8e27', 'mixed-too', 'tests.formats.v2.app.Basket', 'completed', NULL, NULL, NULL, 1577836803.316729, 1577836803.318395, 1577836803.318395, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b143b62f5adb846219e8fde2', 'mixed', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836863.320123, NULL, 1577836803.312011, 1577836803.320123, 1577836803.320123, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b1c3fe79a1015d95c77502f2', 'holding', 'tests.formats.v2.app.Outing', 'paused', NULL, 1577836863.348606, NULL, 1577836803.343542, 1577836803.348606, 1577836803.348606, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b256c4830fa4425d8d6ad867', 'stranger-too', 'tests.formats.v2.app.Ticket', 'completed', NULL, NULL, NULL, 1577836803.37585, 1577836803.376687, 1577836803.376687, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b23200788b239feabf995901', 'stranger', 'tests.formats.v2.app.Outing', 'paused', NULL, 1577836863.377947, NULL, 1577836803.3715131, 1577836803.377947, 1577836803.377947, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b2a15e8f03f076893313785a', 'decorated', 'tests.formats.v2.app.Delivery', 'completing', 'host-11185-2c60b72e', NULL, NULL, 1577836803.399944, 1577836803.403455, 1577836803.403455, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b306187c7a1b5be9e816a9e7', 'revised', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836863.434606, NULL, 1577836803.425967, 1577836803.434606, 1577836803.434606, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b37b66937603b23330d6693a', 'atomic-uncommitted', 'points', 'running', 'host-11195-6bb483a8', NULL, NULL, 1577836803.45603, 1577836803.45603, 1577836803.45603, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b3ee1498c6f117d4a537a5ac', 'atomic-committed', 'points', 'running', 'host-11200-7be9d743', NULL, NULL, 1577836803.485271, 1577836803.485271, 1577836803.485271, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b467bbac994253fd76b8b409', 'encrypted-flow', 'tests.formats.v2.app.OrderWithFlow', 'queued', NULL, 1577836803.525941, NULL, 1577836803.525941, 1577836803.525941, 1577836803.525941, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b52343dba9dcc07a3c285cb0', 'encrypted-parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836803.565388, 1577836803.571924, 1577836803.571924, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3b5c96ee26cf941ec940ce0da', 'encrypted-atomic', 'points', 'running', 'host-11221-22315ae9', NULL, NULL, 1577836803.607936, 1577836803.607936, 1577836803.607936, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd3873035b6e4bb823c75a3960c', 'resolved', 'tests.formats.v1.app.Order', 'resolved', NULL, NULL, NULL, 1577836800.553522, 1577836803.634417, 1577836803.634417, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd389289fb29869bd953036f96b', 'retried', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.647042, NULL, 1577836800.682409, 1577836803.647042, 1577836803.647042, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd389ab44604f48623c2f6f6495', 'skipped', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.650383, NULL, 1577836800.718735, 1577836803.650383, 1577836803.650383, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('06643fd38a4e5b9c537749a738ff286a', 'undone', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.653393, NULL, 1577836800.759138, 1577836803.653393, 1577836803.653393, NULL);

INSERT INTO sagadsl.saga_writers VALUES ('host-11212-95b70a40', '743d3f78');
INSERT INTO sagadsl.saga_writers VALUES ('host-11221-22315ae9', '5e97202b');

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
