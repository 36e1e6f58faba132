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

INSERT INTO sagadsl.saga_alerts VALUES ('0664199dbb9f6e28cb5b295d60915b97', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0664199dbdc7915ddb346b5e96a306e9', 'unreceived', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0664199dc24aead737241c0f3962ad8a', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0664199dc2deace595b8536b383485c3', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0664199dc366adee6cc64795bbe2f858', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0664199de87a2706bf6c45e940d20505', 'failed', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0664199ded1820b356777d4332933f6a', 'in_doubt', NULL);
INSERT INTO sagadsl.saga_alerts VALUES ('0664199df0fc58a52d8bef739410273e', 'failed', NULL);

INSERT INTO sagadsl.saga_encryption VALUES ('743d3f78');
INSERT INTO sagadsl.saga_encryption VALUES ('5e97202b');

INSERT INTO sagadsl.saga_flags VALUES ('0664199dbae8fcecd5f9d278fb17ab52', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('0664199dbb9f6e28cb5b295d60915b97', 'unreceived', 3, '"tip"');
INSERT INTO sagadsl.saga_flags VALUES ('0664199dbdc7915ddb346b5e96a306e9', 'unreceived', 1, '"paid"');
INSERT INTO sagadsl.saga_flags VALUES ('0664199dbf06fe154c348cea7fbd6477', 'unloadable', -1, '"Unknown step ''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since''. Import the module that defines it; if it was renamed or moved, give it aliases=[''tests.formats.v2.write.with_a_lost_step.<locals>.removed_since'']."');
INSERT INTO sagadsl.saga_flags VALUES ('0664199dba331e3f277d63f089d762ca', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('0664199dc2deace595b8536b383485c3', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('0664199ded1820b356777d4332933f6a', 'in_doubt', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('0664199df01e087e36f8ec259d5e3ea3', 'unreceived', 1, '"approval"');
INSERT INTO sagadsl.saga_flags VALUES ('0664199dec714057453345a280036e7e', 'kept', 1, '"charge"');
INSERT INTO sagadsl.saga_flags VALUES ('0664199ded1820b356777d4332933f6a', 'late_outcome', 1, '"charge"');

INSERT INTO sagadsl.saga_keys VALUES ('0664199db7a7b1dd7565fad7d24989d6', 'account-3', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('0664199deabd27049fa81380c05a7472', 'account-1', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('0664199deabd27049fa81380c05a7472', 'account-2', NULL, NULL);
INSERT INTO sagadsl.saga_keys VALUES ('0664199deb26aed080dd4dac77aa5dce', 'account-1', 1577836803.350464, 17345836803.350464);

INSERT INTO sagadsl.saga_labels VALUES ('0664199db7a7b1dd7565fad7d24989d6', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('0664199db7a7b1dd7565fad7d24989d6', 'région', 'Zoë''s');
INSERT INTO sagadsl.saga_labels VALUES ('0664199dea43d491e24bae6b6fcb31f2', 'customer', 'c-17');
INSERT INTO sagadsl.saga_labels VALUES ('0664199dea43d491e24bae6b6fcb31f2', 'région', 'Zoë''s');

INSERT INTO sagadsl.saga_leases VALUES ('host-19125-5b10035c', 1577836803.004674, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-19130-97168414', 1577836803.0465422, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-19135-ba28f4ff', 1577836803.086811, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-19140-381f5d7a', 1577836803.1293921, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-19156-ff2a9c12', 1577836803.260123, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-19190-c5eb29c0', 1577836803.511426, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-19200-a446e905', 1577836803.5875452, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-19205-6ebf2c2b', 1577836803.6280491, 1);
INSERT INTO sagadsl.saga_leases VALUES ('host-19223-1baae1ff', 1577836803.77692, 1);

INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 11, '6a7833ce5a8d15de', 1577836800.0303462, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de9d49fcac31dc27924fc41ed', 5, 'fc2262557a5c6dc4', 1577836803.270363, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 3, '398e02721f58e440', 1577836803.518438, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 9, '5ea2fd64da87e061', 1577836800.167807, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbae8fcecd5f9d278fb17ab52', 1, '8a1487b58683dc8c', 1577836800.1882641, 'began			{"name":"Trial","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Trial"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbae8fcecd5f9d278fb17ab52', 2, '53a3bc79399bcde2', 1577836800.209064, 'claimed			{"by":"host-19010-825203df"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbae8fcecd5f9d278fb17ab52', 3, '53a3bc79399bcde2', 1577836800.211288, 'started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbae8fcecd5f9d278fb17ab52', 4, '53a3bc79399bcde2', 1577836800.212301, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbae8fcecd5f9d278fb17ab52', 5, '53a3bc79399bcde2', 1577836800.213684, 'waiting			{"until":1577840400.213331}	
status			{"to":"suspended","due_in":3599.9998948574066}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 1, '1c76f2bc2cc30506', 1577836800.2349942, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 2, '88886e7a552cc976', 1577836800.256432, 'claimed			{"by":"host-19016-93cc77a0"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 3, '88886e7a552cc976', 1577836800.258595, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 4, '88886e7a552cc976', 1577836800.25956, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 6, '88886e7a552cc976', 1577836800.2612941, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7d8ba13e7ff46f3cf877041', 3, '4f6d6b55c77b6041', 1577836803.136936, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 1, '3b6955cbed61047b', 1577836800, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"lock":["account-3"],"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 2, '6a7833ce5a8d15de', 1577836800.022607, 'claimed			{"by":"host-18978-e57a16b4"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 3, '6a7833ce5a8d15de', 1577836800.0244021, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 4, '6a7833ce5a8d15de', 1577836800.0253332, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 5, '6a7833ce5a8d15de', 1577836800.026602, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 6, '6a7833ce5a8d15de', 1577836800.027028, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 7, '6a7833ce5a8d15de', 1577836800.027822, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 8, '6a7833ce5a8d15de', 1577836800.028162, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 9, '6a7833ce5a8d15de', 1577836800.029375, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199db7a7b1dd7565fad7d24989d6', 10, '6a7833ce5a8d15de', 1577836800.030049, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199df0fc58a52d8bef739410273e', 7, '7f3e7594147196f9', 1577836803.737978, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 1, '847f5c5a7e6f1a35', 1577836800.051003, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 2, '4d8a8f9b74626ecb', 1577836800.068702, 'claimed			{"by":"host-18986-f5a38eb2"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 3, '4d8a8f9b74626ecb', 1577836800.0708752, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 4, '4d8a8f9b74626ecb', 1577836800.0719001, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 5, '4d8a8f9b74626ecb', 1577836800.073362, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 6, '4d8a8f9b74626ecb', 1577836800.07389, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 7, '4d8a8f9b74626ecb', 1577836800.0747662, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 8, '4d8a8f9b74626ecb', 1577836800.0755591, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: charge says no"}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 9, '4d8a8f9b74626ecb', 1577836800.076219, 'branch_failed			{"parallel":"/0","failed":1}	
started	1	compensate	{"reason":"sagadsl.core.errors.Rejected: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 10, '4d8a8f9b74626ecb', 1577836800.076672, 'returned	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199db8d230b1e8f27e99fef27c27', 11, '4d8a8f9b74626ecb', 1577836800.0771232, 'outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: charge says no"}	
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 1, '103509c27491c9b8', 1577836800.09653, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 2, 'c95a2badc86172d5', 1577836800.114063, 'claimed			{"by":"host-18994-88d2affb"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 3, 'c95a2badc86172d5', 1577836800.11608, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 4, 'c95a2badc86172d5', 1577836800.1170192, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 5, 'c95a2badc86172d5', 1577836800.1184971, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 6, 'c95a2badc86172d5', 1577836800.118957, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 7, 'c95a2badc86172d5', 1577836800.119731, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 8, 'c95a2badc86172d5', 1577836800.120089, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', 9, 'c95a2badc86172d5', 1577836800.121299, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
status			{"to":"suspended","messages_seen":0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 1, '39238418c8818303', 1577836800.141443, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 2, '5ea2fd64da87e061', 1577836800.1591082, 'claimed			{"by":"host-19002-d4bb88ed"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 3, '5ea2fd64da87e061', 1577836800.161849, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 4, '5ea2fd64da87e061', 1577836800.1630502, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 5, '5ea2fd64da87e061', 1577836800.164505, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 6, '5ea2fd64da87e061', 1577836800.1649652, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 7, '5ea2fd64da87e061', 1577836800.165864, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', 8, '5ea2fd64da87e061', 1577836800.166492, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 5, '88886e7a552cc976', 1577836800.2608352, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 7, '88886e7a552cc976', 1577836800.262146, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 8, '88886e7a552cc976', 1577836800.262571, 'returned	2	forward		"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 9, '88886e7a552cc976', 1577836800.263762, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 10, '88886e7a552cc976', 1577836800.264302, 'returned	3	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', 11, '88886e7a552cc976', 1577836800.2645772, 'outcome				"receipt-1"
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbd675b58203e5877c25c6650', 1, '9bc3733b5ec8145f', 1577836800.350367, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbd675b58203e5877c25c6650', 2, '9bc3733b5ec8145f', 1577836800.353316, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbd675b58203e5877c25c6650', 3, '9bc3733b5ec8145f', 1577836800.3545902, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbd675b58203e5877c25c6650', 4, '9bc3733b5ec8145f', 1577836800.355037, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbdc7915ddb346b5e96a306e9', 1, '30f3923894a5b6ee', 1577836800.376272, 'began			{"name":"Careless","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.Careless"]}	{}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbdc7915ddb346b5e96a306e9', 2, '49291a079d660cf9', 1577836800.3978841, 'claimed			{"by":"host-19038-ecbc9abc"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbdc7915ddb346b5e96a306e9', 3, '49291a079d660cf9', 1577836800.400466, 'waiting			{"names":["paid"]}	
woke			{"message":1,"name":"paid"}	
released				');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbdc7915ddb346b5e96a306e9', 4, '129f434800e995a0', 1577836800.426578, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
message_unused			{"message":1,"name":"paid"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbf06fe154c348cea7fbd6477', 1, 'a5dd8b0b4558d35f', 1577836800.458549, 'began			{"name":"lost","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbf06fe154c348cea7fbd6477', 2, 'a5dd8b0b4558d35f', 1577836800.460735, 'started	0	forward	{"name":"removed_since","code":["tests.formats.v2.write.with_a_lost_step.<locals>.removed_since","first-080fc2cc960f"],"compensation":"undo"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbf06fe154c348cea7fbd6477', 3, 'a5dd8b0b4558d35f', 1577836800.461679, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbf06fe154c348cea7fbd6477', 4, 'a5dd8b0b4558d35f', 1577836800.4620821, 'status			{"to":"paused","timeout":0.001}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbdc7915ddb346b5e96a306e9', 5, '4603e37ec048510d', 1577836800.489424, 'claimed			{"by":"host-18869-399c7755"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbdc7915ddb346b5e96a306e9', 6, '4603e37ec048510d', 1577836800.492171, 'status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbf06fe154c348cea7fbd6477', -1, 'f3fbd784706437a5', 1577836800.506679, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbae8fcecd5f9d278fb17ab52', -1, '6055b7752c4e3537', 1577836800.511001, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', -1, '89ffe28a2786b47a', 1577836800.514986, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199db983c868b577b703176e291c', -1, '6ea5f2f4d099829b', 1577836800.5187042, 'hold_lifted			{"actor":"operator","reason":"checked with the bank","held":"Held by operator: checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dba331e3f277d63f089d762ca', -2, '8f57c3744c8ad0d9', 1577836800.5225391, 'send_requested			{"actor":"operator","reason":"checked with the bank","name":"approval"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbb9f6e28cb5b295d60915b97', -1, '95b73b63e2dd13f1', 1577836800.527113, 'message_closed			{"actor":"operator","reason":"checked with the bank","message":2,"name":"tip"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 1, 'd66f32d1de64b80a', 1577836800.2899501, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 2, '18b96074577a83bf', 1577836800.311496, 'claimed			{"by":"host-19025-0e49b2bf"}	
status			{"to":"running"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 3, '18b96074577a83bf', 1577836800.313636, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 4, '18b96074577a83bf', 1577836800.314654, 'returned	0	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 5, '18b96074577a83bf', 1577836800.316018, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 6, '18b96074577a83bf', 1577836800.3164492, 'returned	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 7, '18b96074577a83bf', 1577836800.317308, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 8, '18b96074577a83bf', 1577836800.3177462, 'returned	2	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 9, '18b96074577a83bf', 1577836800.3189, 'patched			{"name":"approval"}	
waiting			{"names":["approval"]}	
woke			{"message":1,"name":"approval"}	
started	3	forward	{"name":"ship","compensation":"recall"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 10, '18b96074577a83bf', 1577836800.3194752, 'returned	3	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 11, '18b96074577a83bf', 1577836800.319734, 'outcome				
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dbc7241ff9786097d586fd3ba', 12, 'f3838aae2d7bea5d', 1577836800.532097, 'forgotten			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc0a7b2ab365cae70298ca643', 1, '18eb4044cfba4040', 1577836800.563039, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc0a7b2ab365cae70298ca643', 2, '18eb4044cfba4040', 1577836800.566091, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc0a7b2ab365cae70298ca643', 3, '18eb4044cfba4040', 1577836800.5674732, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc0a7b2ab365cae70298ca643', 4, '18eb4044cfba4040', 1577836800.56808, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc0a7b2ab365cae70298ca643', 5, '18eb4044cfba4040', 1577836800.568574, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc132223d94d9e475d614bb83', 1, '92cafd972f9d7406', 1577836800.5987902, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc132223d94d9e475d614bb83', 2, '92cafd972f9d7406', 1577836800.602019, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc132223d94d9e475d614bb83', 3, '92cafd972f9d7406', 1577836800.603378, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc132223d94d9e475d614bb83', 4, '92cafd972f9d7406', 1577836800.6038651, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc132223d94d9e475d614bb83', 5, '92cafd972f9d7406', 1577836800.6049201, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc132223d94d9e475d614bb83', 6, '92cafd972f9d7406', 1577836800.60625, 'returned	1	compensate		
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc132223d94d9e475d614bb83', 7, '92cafd972f9d7406', 1577836800.606574, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 1, '9633384ec03cc958', 1577836800.633137, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 2, '9633384ec03cc958', 1577836800.636079, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 3, '9633384ec03cc958', 1577836800.637419, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 4, '9633384ec03cc958', 1577836800.638024, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 5, '9633384ec03cc958', 1577836800.639035, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 6, '9633384ec03cc958', 1577836800.640569, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 7, '9633384ec03cc958', 1577836800.640875, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 8, '9633384ec03cc958', 1577836800.641498, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc24aead737241c0f3962ad8a', 1, '05542ddc9fe29eb6', 1577836800.671212, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc24aead737241c0f3962ad8a', 2, '05542ddc9fe29eb6', 1577836800.6745632, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc24aead737241c0f3962ad8a', 3, '05542ddc9fe29eb6', 1577836800.675995, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc24aead737241c0f3962ad8a', 4, '05542ddc9fe29eb6', 1577836800.6771731, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc24aead737241c0f3962ad8a', 5, '05542ddc9fe29eb6', 1577836800.67908, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc2deace595b8536b383485c3', 1, 'c9f4348153d8da80', 1577836800.70787, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc2deace595b8536b383485c3', 2, 'c9f4348153d8da80', 1577836800.710624, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc2deace595b8536b383485c3', 3, 'c9f4348153d8da80', 1577836800.7119, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc2deace595b8536b383485c3', 4, 'c9f4348153d8da80', 1577836800.7130141, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc2deace595b8536b383485c3', 5, 'c9f4348153d8da80', 1577836800.7149332, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc366adee6cc64795bbe2f858', 1, '1e8559ef4b72e230', 1577836800.742631, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc366adee6cc64795bbe2f858', 2, '1e8559ef4b72e230', 1577836800.745423, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc366adee6cc64795bbe2f858', 3, '1e8559ef4b72e230', 1577836800.746853, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc366adee6cc64795bbe2f858', 4, '1e8559ef4b72e230', 1577836800.747514, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc366adee6cc64795bbe2f858', 5, '1e8559ef4b72e230', 1577836800.7485561, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc366adee6cc64795bbe2f858', 6, '1e8559ef4b72e230', 1577836800.750076, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc366adee6cc64795bbe2f858', 7, '1e8559ef4b72e230', 1577836800.7503672, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc366adee6cc64795bbe2f858', 8, '1e8559ef4b72e230', 1577836800.750922, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 1, '9538da59e2f51d86', 1577836800.778435, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 2, '9538da59e2f51d86', 1577836800.7814682, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 3, '9538da59e2f51d86', 1577836800.782927, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 4, '9538da59e2f51d86', 1577836800.7835371, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 5, '9538da59e2f51d86', 1577836800.784521, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 6, '9538da59e2f51d86', 1577836800.786086, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 7, '9538da59e2f51d86', 1577836800.786444, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 8, '9538da59e2f51d86', 1577836800.787036, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 1, '57c8a466a886e87e', 1577836800.8174171, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 2, '57c8a466a886e87e', 1577836800.820288, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 3, '57c8a466a886e87e', 1577836800.821589, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 4, '57c8a466a886e87e', 1577836800.822205, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 5, '57c8a466a886e87e', 1577836800.8231611, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 6, '57c8a466a886e87e', 1577836800.824531, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 7, '57c8a466a886e87e', 1577836800.824817, 'started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 8, '57c8a466a886e87e', 1577836800.82528, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc51785c2feb8160e50ca7320', 1, 'aaee86a313b21fc0', 1577836800.8533962, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc51785c2feb8160e50ca7320', 2, 'aaee86a313b21fc0', 1577836800.856199, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc51785c2feb8160e50ca7320', 3, 'aaee86a313b21fc0', 1577836800.857428, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc51785c2feb8160e50ca7320', 4, 'aaee86a313b21fc0', 1577836800.8580801, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc51785c2feb8160e50ca7320', 5, 'aaee86a313b21fc0', 1577836800.85863, 'returned	2	forward		null
status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc59f13cfeefc00dc630f1c86', 1, '616bb803944ff69e', 1577836800.887984, 'began			{"name":"PatientOrder","run":true,"actor":"shop","hand_off_after":2.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc59f13cfeefc00dc630f1c86', 2, '616bb803944ff69e', 1577836800.890649, 'state			{"slot":0,"saga":["tests.formats.v1.app.PatientOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc59f13cfeefc00dc630f1c86', 3, '616bb803944ff69e', 1577836800.891866, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc59f13cfeefc00dc630f1c86', 4, '616bb803944ff69e', 1577836800.892383, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc59f13cfeefc00dc630f1c86', 5, '616bb803944ff69e', 1577836800.893345, 'rejected	2	forward	{"error":"sagadsl.core.errors.Rejected: ship says no"}	
outcome			{"failed":true}	{"classes":["sagadsl.core.errors:Rejected","builtins:Exception"],"args":{"$tuple":["ship says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"sagadsl.core.errors.Rejected: ship says no"}	
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc59f13cfeefc00dc630f1c86', 6, '616bb803944ff69e', 1577836800.894846, 'failed	1	compensate	{"error":"ConnectionError: refund says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc59f13cfeefc00dc630f1c86', 7, '616bb803944ff69e', 1577836802.8941371, 'released			{"due_in":3598.001}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de4a95e18cc5cd5501430d4f8', 1, '1b2e6ac725e51038', 1577836802.9251242, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de4a95e18cc5cd5501430d4f8', 2, '1b2e6ac725e51038', 1577836802.928288, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de4a95e18cc5cd5501430d4f8', 3, '1b2e6ac725e51038', 1577836802.929729, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199de4a95e18cc5cd5501430d4f8', 4, '1b2e6ac725e51038', 1577836802.930275, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de54b8c3dd4f18cc64abb6e7a', 1, '71c96121449c5d02', 1577836802.965521, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de54b8c3dd4f18cc64abb6e7a', 2, '71c96121449c5d02', 1577836802.969289, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de54b8c3dd4f18cc64abb6e7a', 3, '71c96121449c5d02', 1577836802.970922, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199de54b8c3dd4f18cc64abb6e7a', 4, '71c96121449c5d02', 1577836802.9715621, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de5f1136ccd30c032ed7f2561', 1, '2c3012b0a85d7884', 1577836803.00745, 'began			{"name":"values","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7320d8d8524bd5ab1329ae5', 4, '8d10aba3411c7531', 1577836803.0962, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7d8ba13e7ff46f3cf877041', 1, '4f6d6b55c77b6041', 1577836803.132201, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7d8ba13e7ff46f3cf877041', 2, '4f6d6b55c77b6041', 1577836803.135438, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de5f1136ccd30c032ed7f2561', 2, '2c3012b0a85d7884', 1577836803.0122411, 'started	0	forward	{"name":"keep","code":["tests.formats.v1.app.keep"],"compensation":"drop"}	{"values":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 5, '398e02721f58e440', 1577836803.519637, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 6, '398e02721f58e440', 1577836803.520266, 'started	2	forward	{"name":"add","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de5f1136ccd30c032ed7f2561', 3, '2c3012b0a85d7884', 1577836803.0141912, 'returned	0	forward		{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de9d49fcac31dc27924fc41ed', 4, 'fc2262557a5c6dc4', 1577836803.269674, 'started	1	forward	{"name":"reserve","compensation":"release","branch":"/0.0","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de9d49fcac31dc27924fc41ed', 6, 'fc2262557a5c6dc4', 1577836803.271343, 'started	2	forward	{"name":"charge","compensation":"refund","branch":"/0.1","policy":{"max_attempts":2,"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc51785c2feb8160e50ca7320', 6, '4b8a756f526929d8', 1577836803.8267062, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating","trigger":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de5f1136ccd30c032ed7f2561', 4, '2c3012b0a85d7884', 1577836803.0153952, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":{"json":[null,true,-7,0.1,"Zo\u00eb \u0000 \ud83d\ude00",{"a":[]}],"int":{"$int":"-0x400000000000000000"},"float":[{"$float":"nan"},{"$float":"-inf"}],"str":{"$str":"7aCA"},"bytes":{"$bytes":"AP8="},"bytearray":{"$bytearray":"YWI="},"decimal":{"$decimal":"19.90"},"uuid":{"$uuid":"00000000-0000-0000-0000-00000000002a"},"date":{"$date":"2020-02-29"},"datetime":[{"$datetime":["2020-01-02T03:04:05.000006",0,null]},{"$datetime":["2020-01-02T00:00:00",0,[0]]},{"$datetime":["2020-01-02T00:00:00",0,[-18000000000,"EST"]]},{"$datetime":["2020-10-25T02:30:00",1,"Europe/Berlin"]}],"time":{"$time":["23:59:01",0,null]},"timedelta":{"$timedelta":[-1,0,5]},"path":{"$path":"labels/1.pdf"},"posixpath":{"$posixpath":"labels/2.pdf"},"windowspath":{"$windowspath":"labels\\3.pdf"},"tuple":{"$tuple":[1,{"$tuple":[2]}]},"set":{"$set":[3]},"frozenset":{"$frozenset":[4]},"dict":{"$dict":[[{"$tuple":[1,2]},"pair"],["$set","no tag"]]},"ordereddict":{"$ordereddict":[["b",1],["a",2]]},"enum":[{"$enum":["tests.formats.v1.app:Colour","RED"]},{"$enum":["tests.formats.v1.app:Rights",[3]]}],"namedtuple":{"$namedtuple":["tests.formats.v1.app:Seat",{"row":12,"letter":"C"}]},"object":[{"$object":["tests.formats.v1.app:Address",{"street":"1 High Street"}]},{"$object":["tests.formats.v1.app:Parcel",{"grams":250}]},{"$object":["tests.formats.v1.app:Invoice",{"total":{"$decimal":"5.00"},"__pydantic_extra__":null,"__pydantic_fields_set__":{"$set":["total"]},"__pydantic_private__":null}]}],"registered":{"$registered":["fractions:Fraction",{"$tuple":[1,3]}]},"resource":{"$resource":"formats-bank"}}}
started	1	forward	{"name":"reserve","compensation":"release","slot":1}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de5f1136ccd30c032ed7f2561', 5, '2c3012b0a85d7884', 1577836803.01651, 'returned	1	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199de5f1136ccd30c032ed7f2561', 6, '2c3012b0a85d7884', 1577836803.017273, 'started	2	forward	{"name":"ship","compensation":"recall","slot":1}	{"charge":"receipt-0"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de6946d51322eb83053969203', 1, '76074d092dfea5fe', 1577836803.049343, 'began			{"name":"ResumableOrder","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de6946d51322eb83053969203', 2, '76074d092dfea5fe', 1577836803.052602, 'state			{"slot":0,"saga":["tests.formats.v1.app.ResumableOrder"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de6946d51322eb83053969203', 3, '76074d092dfea5fe', 1577836803.054238, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de6946d51322eb83053969203', 4, '76074d092dfea5fe', 1577836803.055018, 'returned	1	forward		"receipt-1"
started	2	forward	{"name":"ship","compensation":"recall"}	{"charge":"receipt-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7320d8d8524bd5ab1329ae5', 1, '8d10aba3411c7531', 1577836803.0896862, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7320d8d8524bd5ab1329ae5', 2, '8d10aba3411c7531', 1577836803.093126, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7320d8d8524bd5ab1329ae5', 3, '8d10aba3411c7531', 1577836803.095029, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7d8ba13e7ff46f3cf877041', 4, '4f6d6b55c77b6041', 1577836803.1379402, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de7d8ba13e7ff46f3cf877041', 5, '4f6d6b55c77b6041', 1577836803.139622, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('0664199de87a2706bf6c45e940d20505', 1, 'f8afd2e81e77224e', 1577836803.173662, 'began			{"name":"Ticket","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de87a2706bf6c45e940d20505', 2, 'f8afd2e81e77224e', 1577836803.1769052, 'state			{"slot":0,"saga":["tests.formats.v1.app.Ticket"]}	{}
started	0	forward	{"name":"hold","compensation":"free","confirm":"take"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de87a2706bf6c45e940d20505', 3, 'f8afd2e81e77224e', 1577836803.178491, 'returned	0	forward		"seat-1"
started	1	forward	{"name":"issue","pivot":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de87a2706bf6c45e940d20505', 4, 'f8afd2e81e77224e', 1577836803.1794941, 'returned	1	forward		"ticket-1"
status			{"to":"completing"}	
started	2	forward	{"name":"mail"}	{"issue":"ticket-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de87a2706bf6c45e940d20505', 5, 'f8afd2e81e77224e', 1577836803.181194, 'returned	2	forward		null
started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('0664199de87a2706bf6c45e940d20505', 6, 'f8afd2e81e77224e', 1577836803.182215, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de87a2706bf6c45e940d20505', 7, 'f8afd2e81e77224e', 1577836803.182626, 'started	0	confirm		');
INSERT INTO sagadsl.saga_log VALUES ('0664199de87a2706bf6c45e940d20505', 8, 'f8afd2e81e77224e', 1577836803.183398, 'failed	0	confirm	{"error":"ConnectionError: take says no"}	
gave_up	0	confirm		
status			{"to":"completion_failed","trigger":"ConnectionError: take says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de92f33963978591809fb8b10', 1, '49491c8e88db5d68', 1577836803.22015, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de92f33963978591809fb8b10', 2, '49491c8e88db5d68', 1577836803.2236462, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de92f33963978591809fb8b10', 3, '49491c8e88db5d68', 1577836803.225392, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199de92f33963978591809fb8b10', 4, '49491c8e88db5d68', 1577836803.226352, 'status			{"to":"compensating","trigger":"aborted"}	
not_undone	0			
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de9d49fcac31dc27924fc41ed', 1, 'fc2262557a5c6dc4', 1577836803.263155, 'began			{"name":"OrderWithFlow","run":true,"flow":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	{"customer":"c-1"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199de9d49fcac31dc27924fc41ed', 2, 'fc2262557a5c6dc4', 1577836803.266367, 'started	0	forward	{"name":"look","reads_only":true}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199de9d49fcac31dc27924fc41ed', 3, 'fc2262557a5c6dc4', 1577836803.2680311, 'returned	0	forward		"in stock"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dea43d491e24bae6b6fcb31f2', 1, '43968588536da08f', 1577836803.2913141, 'began			{"name":"Order","run":true,"submitted":true,"labels":{"customer":"c-17","r\u00e9gion":"Zo\u00eb''s"},"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":3600.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deabd27049fa81380c05a7472', 1, 'b78c496db592c200', 1577836803.3237891, 'began			{"name":"Order","lock":["account-1","account-2"],"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deabd27049fa81380c05a7472', 2, 'b78c496db592c200', 1577836803.3269892, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deabd27049fa81380c05a7472', 3, 'b78c496db592c200', 1577836803.328145, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199deabd27049fa81380c05a7472', 4, 'b78c496db592c200', 1577836803.328593, 'status			{"to":"paused","timeout":15768000000.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deb26aed080dd4dac77aa5dce', 1, 'e1023b17a3ff1ee9', 1577836803.350464, 'began			{"name":"Order","run":true,"submitted":true,"lock":["account-1"],"actor":"shop","timeout":15768000000.0}	
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deba4e3211685131115275ac1', 1, '5df2326c5c9a1d76', 1577836803.3807662, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deba4e3211685131115275ac1', 2, '5df2326c5c9a1d76', 1577836803.38402, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deba4e3211685131115275ac1', 4, '51f3f4d683834831', 1577836803.389807, 'undo_requested			{"actor":"operator","reason":"checked with the bank"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 9, '398e02721f58e440', 1577836803.5217671, 'returned	2	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199deba4e3211685131115275ac1', 3, '5df2326c5c9a1d76', 1577836803.385344, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199deba4e3211685131115275ac1', 5, '5df2326c5c9a1d76', 1577836803.397507, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}
withdrawn	1	forward		');
INSERT INTO sagadsl.saga_log VALUES ('0664199deba4e3211685131115275ac1', 6, '5df2326c5c9a1d76', 1577836803.398523, 'status			{"to":"compensating","trigger":"sagadsl.core.errors.Cancelled: Transaction ''cancelled'' was undone on request: checked with the bank"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199deba4e3211685131115275ac1', 7, '5df2326c5c9a1d76', 1577836803.4000762, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dec714057453345a280036e7e', 1, '3d7664bd4b3bf90f', 1577836803.4332402, 'began			{"name":"Order","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dec714057453345a280036e7e', 2, '3d7664bd4b3bf90f', 1577836803.436405, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dec714057453345a280036e7e', 3, '3d7664bd4b3bf90f', 1577836803.437614, 'returned	0	forward		"stock-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dec714057453345a280036e7e', 4, '3d7664bd4b3bf90f', 1577836803.438282, 'started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dec714057453345a280036e7e', 5, '3d7664bd4b3bf90f', 1577836803.438914, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dec714057453345a280036e7e', 6, '3d7664bd4b3bf90f', 1577836803.439527, 'in_doubt	1		{"name":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dec714057453345a280036e7e', 7, '3d7664bd4b3bf90f', 1577836803.443607, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199ded1820b356777d4332933f6a', 1, '769bc9dc23c94f69', 1577836803.4763482, 'began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199ded1820b356777d4332933f6a', 2, '769bc9dc23c94f69', 1577836803.4796782, 'state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199ded1820b356777d4332933f6a', 3, '769bc9dc23c94f69', 1577836803.4813972, 'returned	0	forward		"stock-1"
started	1	forward	{"name":"charge","compensation":"refund"}	{"cents":1999}');
INSERT INTO sagadsl.saga_log VALUES ('0664199ded1820b356777d4332933f6a', 4, '769bc9dc23c94f69', 1577836803.482566, 'failed	1	forward	{"error":"ConnectionError: charge says no"}	
outcome			{"failed":true}	{"classes":["builtins:ConnectionError","builtins:OSError","builtins:Exception"],"args":{"$tuple":["charge says no"]},"attributes":{}}
status			{"to":"compensating","trigger":"ConnectionError: charge says no"}	
in_doubt	1		{"name":"charge"}	
started	0	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199ded1820b356777d4332933f6a', 5, '769bc9dc23c94f69', 1577836803.484581, 'returned	0	compensate		
status			{"to":"compensated"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 1, '398e02721f58e440', 1577836803.5139751, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 2, '398e02721f58e440', 1577836803.516995, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 4, '398e02721f58e440', 1577836803.519058, 'started	1	forward	{"name":"add","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 7, '398e02721f58e440', 1577836803.520697, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	2	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 8, '398e02721f58e440', 1577836803.521212, 'started	2	compensate	{"reason":"sagadsl.core.errors.Rejected: no jam after all"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dedae6abd1efb90b95279c25c', 10, '398e02721f58e440', 1577836803.522342, 'state			{"slot":1,"saga":["tests.formats.v1.app.Order"]}	{"customer":"c-1"}
started	3	forward	{"name":"reserve","compensation":"release","slot":1,"policy":{"backoff":{"base":0.0,"cap":0.0,"factor":2.0,"jitter":false}}}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee38b487b45dabc27ab6ffd4', 1, '0e2963bc9002f850', 1577836803.549772, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc487e41a36e8c3bc278c9082', 9, '7b61b897a91819fa', 1577836803.823574, 'skipped	1	compensate	{"actor":"operator","reason":"checked with the bank"}	
status			{"to":"compensating"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199ded1820b356777d4332933f6a', -1, 'a697a3e41fb9aa17', 1577836803.829596, 'late_outcome	1		{"name":"charge","ending":"returned"}	"receipt-1"');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee38b487b45dabc27ab6ffd4', 2, '0e2963bc9002f850', 1577836803.5529032, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"greet"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee38b487b45dabc27ab6ffd4', 3, '0e2963bc9002f850', 1577836803.554709, 'returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee68ad692a1b0ab31a498205', 1, '7f6911045390939d', 1577836803.555253, 'began			{"name":"Basket","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee68ad692a1b0ab31a498205', 2, '7f6911045390939d', 1577836803.5561001, 'state			{"slot":0,"saga":["tests.formats.v2.app.Basket"]}	{"items":["item 0","item 1","item 2","item 3","item 4","item 5","item 6","item 7","item 8","item 9","item 10","item 11","item 12","item 13","item 14","item 15","item 16","item 17","item 18","item 19","item 20","item 21","item 22","item 23","item 24","item 25","item 26","item 27","item 28","item 29","item 30","item 31","item 32","item 33","item 34","item 35","item 36","item 37","item 38","item 39","item 40","item 41","item 42","item 43","item 44","item 45","item 46","item 47","item 48","item 49","item 50","item 51","item 52","item 53","item 54","item 55","item 56","item 57","item 58","item 59","item 60","item 61","item 62","item 63","item 64","item 65","item 66","item 67","item 68","item 69","item 70","item 71","item 72","item 73","item 74","item 75","item 76","item 77","item 78","item 79","item 80","item 81","item 82","item 83","item 84","item 85","item 86","item 87","item 88","item 89","item 90","item 91","item 92","item 93","item 94","item 95","item 96","item 97","item 98","item 99","item 100","item 101","item 102","item 103","item 104","item 105","item 106","item 107","item 108","item 109","item 110","item 111","item 112","item 113","item 114","item 115","item 116","item 117","item 118","item 119","item 120","item 121","item 122","item 123","item 124","item 125","item 126","item 127","item 128","item 129","item 130","item 131","item 132","item 133","item 134","item 135","item 136","item 137","item 138","item 139","item 140","item 141","item 142","item 143","item 144","item 145","item 146","item 147","item 148","item 149","item 150","item 151","item 152","item 153","item 154","item 155","item 156","item 157","item 158","item 159","item 160","item 161","item 162","item 163","item 164","item 165","item 166","item 167","item 168","item 169","item 170","item 171","item 172","item 173","item 174","item 175","item 176","item 177","item 178","item 179","item 180","item 181","item 182","item 183","item 184","item 185","item 186","item 187","item 188","item 189","item 190","item 191","item 192","item 193","item 194","item 195","item 196","item 197","item 198","item 199"]}
started	0	forward	{"name":"add","compensation":"remove"}	{"item":"tea"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee68ad692a1b0ab31a498205', 3, '7f6911045390939d', 1577836803.5567331, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
returned	0	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee68ad692a1b0ab31a498205', 4, '7f6911045390939d', 1577836803.557148, 'status			{"to":"completed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee38b487b45dabc27ab6ffd4', 4, '0e2963bc9002f850', 1577836803.558803, 'state_edited			{"slot":0}	[[2099,2099,",\"tea\""]]
state_mixed			{"slot":0}	
started	1	forward	{"name":"add","compensation":"remove"}	{"item":"jam"}');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee38b487b45dabc27ab6ffd4', 5, '0e2963bc9002f850', 1577836803.559242, 'state_edited			{"slot":0}	[[2105,2105,",\"jam\""]]
returned	1	forward		null');
INSERT INTO sagadsl.saga_log VALUES ('0664199dee38b487b45dabc27ab6ffd4', 6, '0e2963bc9002f850', 1577836803.559533, 'status			{"to":"paused","timeout":60.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deed788653fb510992a8ba933', 1, 'bc3d09e7e1a6da15', 1577836803.590708, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199deed788653fb510992a8ba933', 2, 'bc3d09e7e1a6da15', 1577836803.593209, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('0664199def742381c002677cfae039fd', 1, 'ae4a3793df0bfef0', 1577836803.6305451, 'began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199def742381c002677cfae039fd', 2, 'ae4a3793df0bfef0', 1577836803.632844, 'started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	{"points":30}');
INSERT INTO sagadsl.saga_log VALUES ('0664199df01e087e36f8ec259d5e3ea3', 1, 'fe1746cb21ab531f', 1577836803.683298, '!743d3f78:XbCnUzjUsTRqwmHzV/DUG2ZF5DlzNo9QJrv09gsy/m0x0vsVRshCr4uuNt692M08NeRx
began			{"name":"OrderWithFlow","run":true,"flow":true,"submitted":true,"actor":"shop"}	
state			{"slot":0,"saga":["tests.formats.v2.app.OrderWithFlow"]}	!
status			{"to":"queued","due_in":0.0}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199df0fc58a52d8bef739410273e', 1, '7f3e7594147196f9', 1577836803.7309651, '!743d3f78:cBgM9caxa7zuta399vf8+7/2wNpos3aVA+k=
began			{"name":"Order","run":true,"actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199df0fc58a52d8bef739410273e', 2, '7f3e7594147196f9', 1577836803.733648, '!743d3f78:M1ysIBsr608VDkOzIlksRfFZ6wpMYic0LaCwLnat1nle768RPsh5NtnYdaGB+jIGy0q6
state			{"slot":0,"saga":["tests.formats.v1.app.Order"]}	!
started	0	forward	{"name":"reserve","compensation":"release"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199df0fc58a52d8bef739410273e', 3, '7f3e7594147196f9', 1577836803.7347882, '!743d3f78:0Ob6xpZ7a30a66wxKmB5kMFSiZcfOteeSKuhWKWO2fGIwEHCo9myC8uOaeoUILA/emiN
returned	0	forward		!
started	1	forward	{"name":"charge","compensation":"refund"}	!');
INSERT INTO sagadsl.saga_log VALUES ('0664199df0fc58a52d8bef739410273e', 4, '7f3e7594147196f9', 1577836803.735323, '!743d3f78:gtmPsSNso5lXP1gZ5oZMIoNzIWWEfbfMZ+fEK7bKEzDvhI5FXR7BJCj2Fow6nTKXA965bYq1EKHuGmdUCA==
returned	1	forward		!
started	2	forward	{"name":"ship","compensation":"recall"}	!');
INSERT INTO sagadsl.saga_log VALUES ('0664199df0fc58a52d8bef739410273e', 5, '7f3e7594147196f9', 1577836803.736259, '!743d3f78:0GOdE/IreiTTD0xVrlXQ/kdGJQqakrxZwz6RZtD2EsvDs3gWxBM4gThNbqfEOl2/veAoe44i7FMuqZdJExzl3062/m3PqlYtG0Bh3rmiuO2OCf/Z5Rh7x9IFi1lfsV4r4ZEoLuh7pMeVJR8yoJxpZSs5mREgkpLjchbZQ/nG6ZAHh1FCGgmaifvN6oQo5HFMo7/GQW5qAOCmAgwixhd2Cq+sFAikc9zcCD+ISh0qN2nhwTzjqAOTTOFLRii1sQ5ZqNjgahl9UqiE3x+F7C2s8n7G5+1C8ndAT3KOdG6d31Jm++XduRqcTEkmBW4sfxfiegbNqCU0L47f7NsFYtaHI1z+t+ZTtTlv0w5wUCzhb1wW+gzYr7o2GSrnl0jXh5GDDNjqs2+9QGmGbkiN4bneBN2GaQ==
rejected	2	forward	{"error":"<encrypted>"}	!!
outcome			{"failed":true}	!
status			{"to":"compensating","trigger":"<encrypted>"}	!!
started	1	compensate		');
INSERT INTO sagadsl.saga_log VALUES ('0664199df0fc58a52d8bef739410273e', 6, '7f3e7594147196f9', 1577836803.7377, '!743d3f78:Pj9WRAN3Lwec/gS/hibV1UNlNYMzOBx2MXIN0zdksab5465eEc9viA26NyQ9dj8fkxYijrUeHYFc5hDUiAqcIXmQ6izlosW1dxfAckOaKk3erPSyNpVd+cWE2Fw=
failed	1	compensate	{"error":"<encrypted>"}	!!');
INSERT INTO sagadsl.saga_log VALUES ('0664199df0fc58a52d8bef739410273e', 8, '7f3e7594147196f9', 1577836803.7384992, '!743d3f78:sp2ScgGMw27dSjGs0IhfGHHFCDXQc+bx/orz3awglnPuxMXxogiSXbQbBgtshnvkq8darq2AC2Y1vHZa4UbiNpw4uy7tOahZ44AcgTsn096dPl6ddPzKHCdrNhs=
failed	1	compensate	{"error":"<encrypted>"}	!!
gave_up	1	compensate		
status			{"to":"compensation_failed"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199df1bcd385e61a431a006a83ee', 1, '4df6be514cce6024', 1577836803.780535, '!5e97202b:ji4ihmtZYPTo/FX30Ej9yFT8NqQA9HmtSCI=
began			{"name":"points","actor":"shop"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199df1bcd385e61a431a006a83ee', 2, '4df6be514cce6024', 1577836803.7828572, '!5e97202b:SuPOctO5pQnJUcgxAVsJUnk1F8Nl8zJMBzRUXGyijCSiUm2iziO4ew==
started	0	forward	{"name":"spend","code":["tests.formats.v2.app.spend"],"atomic":true,"compensation":"give_back"}	!');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 9, '4b84e1f53b735edb', 1577836803.8074532, 'resolved			{"actor":"operator","reason":"checked with the bank","standing":["reserve","charge"]}	
status			{"to":"resolved"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc24aead737241c0f3962ad8a', -1, 'b4f7a2eb568adfa7', 1577836803.813267, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":3}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dec714057453345a280036e7e', -1, '8f997c88546dd9e0', 1577836803.81657, 'doubt_closed	1		{"actor":"operator","reason":"checked with the bank","seen":2,"outcome":"stands","kept":"charge"}	');
INSERT INTO sagadsl.saga_log VALUES ('0664199dc3f303865decc3daa09ed5f1', 9, '141a1ef41fd70e64', 1577836803.820183, 'retried	1	compensate	{"actor":"operator","reason":"checked with the bank","new_key":true}	
status			{"to":"compensating"}	');

INSERT INTO sagadsl.saga_messages VALUES ('0664199db7a7b1dd7565fad7d24989d6', 1, 'approval', 'event-1', 'c78581033876af7a', 'true', 1577836800.008136);
INSERT INTO sagadsl.saga_messages VALUES ('0664199dbae8fcecd5f9d278fb17ab52', 1, 'paid', 'event-1', '2a433e9f5066147b', '{"$decimal":"19.90"}', 1577836800.196187);
INSERT INTO sagadsl.saga_messages VALUES ('0664199dbb9f6e28cb5b295d60915b97', 1, 'approval', 'event-1', '58c062af22973098', 'true', 1577836800.2424262);
INSERT INTO sagadsl.saga_messages VALUES ('0664199dbb9f6e28cb5b295d60915b97', 2, 'tip', 'event-2', '229db9157009b396', '1', 1577836800.244297);
INSERT INTO sagadsl.saga_messages VALUES ('0664199dbb9f6e28cb5b295d60915b97', 3, 'tip', 'event-3', '2892047d80797c3e', '2', 1577836800.244955);
INSERT INTO sagadsl.saga_messages VALUES ('0664199dbdc7915ddb346b5e96a306e9', 1, 'paid', 'event-1', 'a64c6bbc82db0232', '5', 1577836800.384543);
INSERT INTO sagadsl.saga_messages VALUES ('0664199dba331e3f277d63f089d762ca', 1, 'approval', 'by-hand', '7b20633b1c4760d4', 'true', 1577836800.524173);
INSERT INTO sagadsl.saga_messages VALUES ('0664199dbc7241ff9786097d586fd3ba', 1, 'approval', 'forgotten:93cea2c048a35f228af5e6399c1541115f7a038371a7795052e24d21605a042b', 'fddc27f4240c3481', '', 1577836800.2978961);
INSERT INTO sagadsl.saga_messages VALUES ('0664199df01e087e36f8ec259d5e3ea3', 1, 'approval', 'event-1', 'ef9b867f385bc517', '!743d3f78:7oZEwOYtzq4aqqVEfPuUt2DuebmBcdX4stUP', 1577836803.68758);

INSERT INTO sagadsl.saga_schema VALUES (2, '16384:16387:726', NULL);

INSERT INTO sagadsl.saga_sign_outs VALUES ('session-1', 17345836800);

INSERT INTO sagadsl.saga_transactions VALUES ('0664199db7a7b1dd7565fad7d24989d6', 'flow-completed', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800, 1577836800.0303462, 1577836800.0303462, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199db8d230b1e8f27e99fef27c27', 'flow-branch-failed', 'tests.formats.v2.app.OrderWithFlow', 'compensated', NULL, NULL, NULL, 1577836800.051003, 1577836800.0771232, 1577836800.0771232, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199db983c868b577b703176e291c', 'flow-waiting', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, NULL, NULL, 1577836800.09653, 1577836800.121299, 1577836800.121299, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dba331e3f277d63f089d762ca', 'flow-answered', 'tests.formats.v2.app.OrderWithFlow', 'suspended', NULL, 1577836800.524173, NULL, 1577836800.141443, 1577836800.167807, 1577836800.167807, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc0a7b2ab365cae70298ca643', 'completed', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836800.563039, 1577836800.568574, 1577836800.568574, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dbb9f6e28cb5b295d60915b97', 'unreceived', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.2349942, 1577836800.2645772, 1577836800.2645772, 3);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dbc7241ff9786097d586fd3ba', 'forgotten', 'tests.formats.v2.app.OrderWithFlow', 'completed', NULL, NULL, NULL, 1577836800.2899501, 1577836800.319734, 1577836800.319734, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dbdc7915ddb346b5e96a306e9', 'unused', 'tests.formats.v2.app.Careless', 'compensated', NULL, NULL, NULL, 1577836800.376272, 1577836800.492171, 1577836800.492171, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dbd675b58203e5877c25c6650', 'held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836800.355038, 'Held by operator: checked with the bank', 1577836800.350367, 1577836800.355037, 1577836800.355037, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dbf06fe154c348cea7fbd6477', 'unloadable', 'lost', 'paused', NULL, 1577836800.463082, NULL, 1577836800.458549, 1577836800.4620821, 1577836800.4620821, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dbae8fcecd5f9d278fb17ab52', 'flow-asleep', 'tests.formats.v2.app.Trial', 'suspended', NULL, 1577840400.213579, NULL, 1577836800.1882641, 1577836800.213684, 1577836800.213684, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc132223d94d9e475d614bb83', 'compensated', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.5987902, 1577836800.606574, 1577836800.606574, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc24aead737241c0f3962ad8a', 'doubt-closed', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.671212, 1577836800.67908, 1577836800.67908, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc2deace595b8536b383485c3', 'in-doubt', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836800.70787, 1577836800.7149332, 1577836800.7149332, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc366adee6cc64795bbe2f858', 'parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836800.742631, 1577836800.750922, 1577836800.750922, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc59f13cfeefc00dc630f1c86', 'in-backoff', 'tests.formats.v1.app.PatientOrder', 'compensating', NULL, 1577840400.895137, NULL, 1577836800.887984, 1577836802.8941371, 1577836800.893345, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de4a95e18cc5cd5501430d4f8', 'paused', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836802.930275, NULL, 1577836802.9251242, 1577836802.930275, 1577836802.930275, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de54b8c3dd4f18cc64abb6e7a', 'pause-expired', 'tests.formats.v1.app.Order', 'paused', NULL, 1577836862.9715621, NULL, 1577836802.965521, 1577836802.9715621, 1577836802.9715621, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de5f1136ccd30c032ed7f2561', 'crashed-block', 'values', 'running', 'host-19125-5b10035c', NULL, NULL, 1577836803.00745, 1577836803.00745, 1577836803.00745, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de6946d51322eb83053969203', 'crashed-resumable', 'tests.formats.v1.app.ResumableOrder', 'running', 'host-19130-97168414', NULL, NULL, 1577836803.049343, 1577836803.049343, 1577836803.049343, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de7320d8d8524bd5ab1329ae5', 'crashed-past-pivot', 'tests.formats.v1.app.Ticket', 'completing', 'host-19135-ba28f4ff', NULL, NULL, 1577836803.0896862, 1577836803.0962, 1577836803.0962, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de7d8ba13e7ff46f3cf877041', 'confirm-owed', 'tests.formats.v1.app.Ticket', 'completing', 'host-19140-381f5d7a', NULL, NULL, 1577836803.132201, 1577836803.1379402, 1577836803.1379402, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de87a2706bf6c45e940d20505', 'confirm-failed', 'tests.formats.v1.app.Ticket', 'completion_failed', NULL, NULL, NULL, 1577836803.173662, 1577836803.183398, 1577836803.183398, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de92f33963978591809fb8b10', 'not-undone', 'tests.formats.v2.app.Basket', 'compensated', NULL, NULL, NULL, 1577836803.22015, 1577836803.226352, 1577836803.226352, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199de9d49fcac31dc27924fc41ed', 'flow-crashed-in-branch', 'tests.formats.v2.app.OrderWithFlow', 'running', 'host-19156-ff2a9c12', NULL, NULL, 1577836803.263155, 1577836803.263155, 1577836803.263155, 0);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dea43d491e24bae6b6fcb31f2', 'queued', 'tests.formats.v1.app.Order', 'queued', NULL, 1577840403.2913141, NULL, 1577836803.2913141, 1577836803.2913141, 1577836803.2913141, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199deabd27049fa81380c05a7472', 'lock-held', 'tests.formats.v1.app.Order', 'paused', NULL, 17345836803.328594, NULL, 1577836803.3237891, 1577836803.328593, 1577836803.328593, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199deb26aed080dd4dac77aa5dce', 'lock-wanted', 'tests.formats.v1.app.Order', 'queued', NULL, 1577836803.350464, NULL, 1577836803.350464, 1577836803.350464, 1577836803.350464, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199deba4e3211685131115275ac1', 'cancelled', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836803.3807662, 1577836803.4000762, 1577836803.4000762, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dec714057453345a280036e7e', 'kept', 'tests.formats.v1.app.Order', 'completed', NULL, NULL, NULL, 1577836803.4332402, 1577836803.443607, 1577836803.443607, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199ded1820b356777d4332933f6a', 'late', 'tests.formats.v1.app.Order', 'compensated', NULL, NULL, NULL, 1577836803.4763482, 1577836803.484581, 1577836803.484581, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dedae6abd1efb90b95279c25c', 'edited', 'tests.formats.v2.app.Basket', 'running', 'host-19190-c5eb29c0', NULL, NULL, 1577836803.5139751, 1577836803.5139751, 1577836803.5139751, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dee68ad692a1b0ab31a498205', 'mixed-too', 'tests.formats.v2.app.Basket', 'completed', NULL, NULL, NULL, 1577836803.555253, 1577836803.557148, 1577836803.557148, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dee38b487b45dabc27ab6ffd4', 'mixed', 'tests.formats.v2.app.Basket', 'paused', NULL, 1577836863.559533, NULL, 1577836803.549772, 1577836803.559533, 1577836803.559533, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199deed788653fb510992a8ba933', 'atomic-uncommitted', 'points', 'running', 'host-19200-a446e905', NULL, NULL, 1577836803.590708, 1577836803.590708, 1577836803.590708, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199def742381c002677cfae039fd', 'atomic-committed', 'points', 'running', 'host-19205-6ebf2c2b', NULL, NULL, 1577836803.6305451, 1577836803.6305451, 1577836803.6305451, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199df01e087e36f8ec259d5e3ea3', 'encrypted-flow', 'tests.formats.v2.app.OrderWithFlow', 'queued', NULL, 1577836803.683298, NULL, 1577836803.683298, 1577836803.683298, 1577836803.683298, 1);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199df0fc58a52d8bef739410273e', 'encrypted-parked', 'tests.formats.v1.app.Order', 'compensation_failed', NULL, NULL, NULL, 1577836803.7309651, 1577836803.7384992, 1577836803.7384992, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199df1bcd385e61a431a006a83ee', 'encrypted-atomic', 'points', 'running', 'host-19223-1baae1ff', NULL, NULL, 1577836803.780535, 1577836803.780535, 1577836803.780535, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc1ba2f2ebf7ea24f6cc2b608', 'resolved', 'tests.formats.v1.app.Order', 'resolved', NULL, NULL, NULL, 1577836800.633137, 1577836803.8074532, 1577836803.8074532, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc3f303865decc3daa09ed5f1', 'retried', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.820183, NULL, 1577836800.778435, 1577836803.820183, 1577836803.820183, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc487e41a36e8c3bc278c9082', 'skipped', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.823574, NULL, 1577836800.8174171, 1577836803.823574, 1577836803.823574, NULL);
INSERT INTO sagadsl.saga_transactions VALUES ('0664199dc51785c2feb8160e50ca7320', 'undone', 'tests.formats.v1.app.Order', 'compensating', NULL, 1577836803.8267062, NULL, 1577836800.8533962, 1577836803.8267062, 1577836803.8267062, NULL);

INSERT INTO sagadsl.saga_writers VALUES ('host-19216-34669e6c', '743d3f78');
INSERT INTO sagadsl.saga_writers VALUES ('host-19223-1baae1ff', '5e97202b');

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
