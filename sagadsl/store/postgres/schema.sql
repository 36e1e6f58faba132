CREATE SCHEMA IF NOT EXISTS sagadsl;

-- A restored dump or a cloned database differs from its original in the database's number, the table's
-- number or the number of the transaction that wrote the row. A failover keeps all three.
CREATE FUNCTION sagadsl.saga_identity(relation oid, written_by text) RETURNS text LANGUAGE sql AS $$
    SELECT concat_ws(':', oid, relation, coalesce(written_by, (txid_current() % 4294967296)::text))
    FROM pg_catalog.pg_database WHERE datname = current_database()
$$;

-- Every table has a primary key, or it could not be updated in a database that publishes all its tables.
CREATE TABLE sagadsl.saga_schema (
    version  integer PRIMARY KEY,
    identity text NOT NULL,    -- what saga_identity gave when this row was written
    migrated double precision  -- when the store was converted from format 1
);
INSERT INTO sagadsl.saga_schema (version, identity) VALUES (2, '');
UPDATE sagadsl.saga_schema SET identity = sagadsl.saga_identity(tableoid, NULL);

-- A domain, since a table's CHECK is parsed again for every statement.
CREATE DOMAIN sagadsl.saga_status AS text COLLATE "C" CHECK (VALUE IN (
    'queued', 'running', 'suspended', 'paused', 'completing', 'completed', 'completion_failed',
    'compensating', 'compensated', 'compensation_failed', 'resolved'));

-- Times are seconds since 1970, by the database's clock.

-- One header for each transaction. It changes only with the status or the owner.
CREATE TABLE sagadsl.saga_transactions (
    uid     text COLLATE "C" PRIMARY KEY,  -- never used twice, and ordered by time
    id      text COLLATE "C" NOT NULL UNIQUE,
    saga    text COLLATE "C" NOT NULL,
    status  sagadsl.saga_status NOT NULL,
    owner   text,              -- the process at work on it
    due     double precision,  -- when recovery should take it, if it has no owner
    held    text,              -- why recovery must leave it alone
    created double precision NOT NULL,
    updated double precision NOT NULL,
    since   double precision NOT NULL,  -- when it got its status
    messages integer  -- how many it has accepted, or NULL if it has no flow
)
-- Until a vacuum, a worker's poll steps over the index entries of transactions that have since finished.
WITH (autovacuum_vacuum_scale_factor = 0.01, vacuum_index_cleanup = true);
CREATE INDEX saga_uncompleted ON sagadsl.saga_transactions (status, uid) WHERE status <> 'completed';
CREATE INDEX saga_by_name ON sagadsl.saga_transactions (saga, uid);
CREATE INDEX saga_due ON sagadsl.saga_transactions (due, uid) WHERE due IS NOT NULL;
CREATE INDEX saga_owed ON sagadsl.saga_transactions (due, uid)  -- With this, no backlog hides a rollback.
    WHERE due IS NOT NULL AND status <> 'queued' AND status <> 'suspended';
CREATE INDEX saga_held ON sagadsl.saga_transactions (uid) WHERE held IS NOT NULL;

-- One row for each commit. The primary key is the fence: of two rivals, one gets the next seq.
CREATE TABLE sagadsl.saga_log (
    uid    text COLLATE "C" NOT NULL,
    seq    integer NOT NULL,  -- from 1; negative for a note by somebody other than the owner
    writer text NOT NULL,
    at     double precision NOT NULL,
    events text NOT NULL,  -- one on each line; not jsonb, which alters numbers and refuses NUL
    PRIMARY KEY (uid, seq)
);

-- The messages that flows have accepted. The log says which were received.
CREATE TABLE sagadsl.saga_messages (
    uid    text COLLATE "C" NOT NULL,
    number integer NOT NULL,  -- from 1
    name   text NOT NULL,
    key    text COLLATE "C",
    token  text NOT NULL,  -- of the call that sent it
    value  text NOT NULL,
    at     double precision NOT NULL,
    PRIMARY KEY (uid, number)
);
CREATE UNIQUE INDEX saga_message_keys ON sagadsl.saga_messages (uid, key) WHERE key IS NOT NULL;

-- The keys of lock=. A row with no `due` names the transaction that took its key last; the others are in line.
CREATE TABLE sagadsl.saga_keys (
    uid     text COLLATE "C" NOT NULL,
    key     text COLLATE "C" NOT NULL,
    due     double precision,
    expires double precision,  -- when its transaction's timeout ends its wait
    PRIMARY KEY (uid, key)
);
CREATE UNIQUE INDEX saga_keys_taken ON sagadsl.saga_keys (key) WHERE due IS NULL;
CREATE INDEX saga_keys_in_line ON sagadsl.saga_keys (key, due, uid) WHERE due IS NOT NULL;

CREATE TABLE sagadsl.saga_labels (
    uid   text COLLATE "C" NOT NULL,
    name  text COLLATE "C" NOT NULL,
    value text COLLATE "C" NOT NULL,
    PRIMARY KEY (uid, name)
);
CREATE INDEX saga_by_label ON sagadsl.saga_labels (name, value, uid);

-- Open doubts, unreceived messages, and transactions that recovery could not load. A row here keeps its
-- transaction.
CREATE TABLE sagadsl.saga_flags (
    uid    text COLLATE "C" NOT NULL REFERENCES sagadsl.saga_transactions,
    cause  text NOT NULL,
    step   integer NOT NULL,
    detail text NOT NULL,  -- a JSON string
    PRIMARY KEY (uid, cause, step)
);

-- Alerts that have fired.
CREATE TABLE sagadsl.saga_alerts (
    uid     text COLLATE "C" NOT NULL,
    cause   text NOT NULL,
    expires double precision,  -- while it is being sent: when another process should send it instead
    PRIMARY KEY (uid, cause)
);

-- Sessions of the dashboard that have signed out, and whose cookies have not yet expired.
CREATE TABLE sagadsl.saga_sign_outs (
    session text PRIMARY KEY,
    expires double precision NOT NULL
);

-- The keys that values have been encrypted under. With a row here, nothing begins or is sent in clear.
CREATE TABLE sagadsl.saga_encryption (key_id text PRIMARY KEY);

-- The key that each process with keys writes under.
CREATE TABLE sagadsl.saga_writers (
    owner  text PRIMARY KEY,
    key_id text NOT NULL
);

-- One row for each live process.
CREATE TABLE sagadsl.saga_leases (
    owner   text PRIMARY KEY,
    renewed double precision NOT NULL,
    seconds double precision NOT NULL,
    server  double precision NOT NULL  -- the start time of the server on which it was renewed
);

-- Says whether the commit of this statement waits for the disk, whatever the session's setting.
CREATE FUNCTION sagadsl.saga_set_durability(flush boolean) RETURNS boolean LANGUAGE plpgsql AS $$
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

-- Commits a batch of writes in one round trip, and returns the writers of those that the fence refuses.
-- Each argument but the first is a JSON array of objects. All in them depends on its writer's row landing.
-- The lock timeout keeps a write from landing long after its sender has given up on it.
CREATE FUNCTION sagadsl.saga_write(
    flush boolean, new_rows json, begun json, moved json, flags json, alerts_to_repeat json, labels json
) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET lock_timeout = '2s'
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

-- What saga_write does for a single row that changes nothing else, as most of a lone caller's are.
CREATE FUNCTION sagadsl.saga_write_row(
    flush boolean, log_uid text, new_seq integer, new_writer text, follows text, new_events text
) RETURNS text
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET lock_timeout = '2s'
AS $$
BEGIN
    flush := sagadsl.saga_set_durability(flush);
    INSERT INTO sagadsl.saga_log (uid, seq, writer, at, events)
    SELECT uid, new_seq, new_writer, date_part('epoch', clock_timestamp()), new_events FROM sagadsl.saga_log
    WHERE uid = log_uid AND seq = new_seq - 1 AND writer = follows FOR KEY SHARE
    ON CONFLICT DO NOTHING;
    RETURN CASE WHEN FOUND THEN '' ELSE new_writer END;
END $$;

-- The id of the transaction that holds a key, or that has been in line for it longer, or NULL.
-- The low cost keeps the server from compiling a worker's poll to machine code, which takes half a second.
CREATE FUNCTION sagadsl.saga_in_the_way(wanted text, own text, in_line_since double precision) RETURNS text
LANGUAGE plpgsql STABLE COST 1 SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off
AS $$
DECLARE
    other text;
BEGIN
    -- Nothing is in the way of the holder itself, not even those who are in line behind it.
    SELECT CASE WHEN k.uid <> own THEN o.id END INTO other
    FROM sagadsl.saga_keys k JOIN sagadsl.saga_transactions o ON o.uid = k.uid
    WHERE k.key = wanted AND k.due IS NULL AND (
        {STILL_HOLDS});
    IF NOT FOUND THEN
        SELECT (SELECT id FROM sagadsl.saga_transactions t WHERE t.uid = k.uid) INTO other
        FROM sagadsl.saga_keys k
        WHERE k.key = wanted AND k.due IS NOT NULL AND (k.due, k.uid) < (in_line_since, own)
          AND (SELECT status FROM sagadsl.saga_transactions t WHERE t.uid = k.uid) = 'queued'
        ORDER BY k.due, k.uid LIMIT 1;
    END IF;
    RETURN other;
END $$;

-- saga_write for a single write that waits for keys, takes them or leaves their lines.
CREATE FUNCTION sagadsl.saga_write_locking(
    flush boolean, new_rows json, begun json, moved json, flags json, alerts_to_repeat json, labels json,
    locking json
) RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET lock_timeout = '2s' AS $$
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

-- The first write of a submitted transaction, inside a transaction of the application's. It returns NULL, or
-- a JSON array. For a duplicate, that has the uid, the status and the saga of the first, and its first two rows.
-- It is empty if the write is refused for being in clear.
CREATE FUNCTION sagadsl.saga_write_submitted(new_rows json, begun json, labels json, locking json)
RETURNS text LANGUAGE plpgsql AS $$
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

-- Accepts a message if its transaction has a flow and one of the statuses `receiving`, and wakes that flow.
-- It returns what became of the message, and the transaction's status.
CREATE FUNCTION sagadsl.saga_send(
    to_id text, new_name text, new_key text, new_value text, new_token text, sealed_for text, receiving text[],
    flag text, flag_detail text, OUT delivery text, OUT found_status text
) LANGUAGE plpgsql SET enable_seqscan = off SET lock_timeout = '2s' AS $$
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

-- A transaction's log, with its header in each row, if it has one of these statuses. Every caller that asks
-- for a result runs this. Planning it takes longer than running it, and a function keeps its plan.
CREATE FUNCTION sagadsl.saga_log_if(wanted text, statuses text[]) RETURNS TABLE (
    uid text, id text, saga text, status text, owner text, due double precision, held text,
    created double precision, since double precision, messages integer,
    seq integer, writer text, updated double precision, events text, at double precision
) LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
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

-- If the application has a role of its own, it needs these rights and no others:
--   GRANT USAGE ON SCHEMA sagadsl TO app;
--   GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA sagadsl TO app;
--   GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA sagadsl TO app;
