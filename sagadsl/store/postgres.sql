CREATE SCHEMA IF NOT EXISTS sagadsl;

CREATE TABLE sagadsl.saga_schema (version integer NOT NULL);
INSERT INTO sagadsl.saga_schema VALUES (1);

-- A domain, since a table's CHECK is parsed again for every statement.
CREATE DOMAIN sagadsl.saga_status AS text COLLATE "C" CHECK (VALUE IN (
    'running', 'paused', 'completing', 'completed', 'completion_failed',
    'compensating', 'compensated', 'compensation_failed', 'resolved'));

-- Times are seconds since 1970, by the database's clock.
CREATE TABLE sagadsl.saga_transactions (
    uid     text COLLATE "C" PRIMARY KEY,  -- never used twice, and ordered by time
    id      text COLLATE "C" NOT NULL UNIQUE,
    saga    text NOT NULL,
    status  sagadsl.saga_status NOT NULL,
    owner   text,              -- the process at work on it
    token   text NOT NULL,     -- the fence: only its holder may write
    version integer NOT NULL,  -- the seq of its last event
    due     double precision,  -- when recovery should take it, if it has no owner
    created double precision NOT NULL,
    updated double precision NOT NULL,
    since   double precision NOT NULL  -- when it got its status
)
-- Until a vacuum, a worker's poll steps over the index entries of transactions that have since finished.
WITH (autovacuum_vacuum_scale_factor = 0.01, vacuum_index_cleanup = true);
CREATE INDEX saga_transactions_status ON sagadsl.saga_transactions (status, uid);
CREATE INDEX saga_transactions_due ON sagadsl.saga_transactions (due, uid) WHERE due IS NOT NULL;

-- The audit trail. `data` and `value` are text because jsonb alters numbers and refuses NUL.
CREATE TABLE sagadsl.saga_events (
    uid       text COLLATE "C" NOT NULL,
    seq       integer NOT NULL,  -- negative if added without the token
    kind      text NOT NULL,
    step      integer,
    direction text,
    data      text,
    value     text,
    at        double precision NOT NULL,
    PRIMARY KEY (uid, seq)
);

-- The latest attributes of each saga instance.
CREATE TABLE sagadsl.saga_states (
    uid        text COLLATE "C" NOT NULL,
    slot       integer NOT NULL,
    saga       text NOT NULL,
    attributes text NOT NULL,
    PRIMARY KEY (uid, slot)
);

-- Open doubts, and transactions that recovery could not load. A row here keeps its transaction.
CREATE TABLE sagadsl.saga_flags (
    uid    text COLLATE "C" NOT NULL REFERENCES sagadsl.saga_transactions,
    cause  text NOT NULL,
    step   integer NOT NULL,
    detail text NOT NULL,
    PRIMARY KEY (uid, cause, step)
);

-- Alerts that have fired.
CREATE TABLE sagadsl.saga_alerts (
    uid     text COLLATE "C" NOT NULL,
    cause   text NOT NULL,
    expires double precision,  -- while it is being sent: when another process should send it instead
    PRIMARY KEY (uid, cause)
);

-- One row for each live process.
CREATE TABLE sagadsl.saga_leases (
    owner   text PRIMARY KEY,
    renewed double precision NOT NULL,
    seconds double precision NOT NULL
);

-- Commits a batch of writes in one round trip, and returns the positions, from 1, of those that are refused.
-- The lock timeout keeps a write from landing long after its sender has given up on it.
CREATE FUNCTION sagadsl.saga_write(writes jsonb, flush boolean) RETURNS integer[]
LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET lock_timeout = '2s'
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

CREATE FUNCTION sagadsl.saga_flag() RETURNS trigger LANGUAGE plpgsql AS $$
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

CREATE TRIGGER saga_events_flag AFTER INSERT ON sagadsl.saga_events FOR EACH ROW
WHEN (NEW.kind = ANY ('{in_doubt,late_outcome,resolved,doubt_closed,claimed,retried,skipped,undo_requested}'::text[]))
EXECUTE FUNCTION sagadsl.saga_flag();

CREATE FUNCTION sagadsl.saga_prune() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM sagadsl.saga_events WHERE uid = OLD.uid;
    DELETE FROM sagadsl.saga_states WHERE uid = OLD.uid;
    DELETE FROM sagadsl.saga_alerts WHERE uid = OLD.uid;
    RETURN NULL;
END $$;

CREATE TRIGGER saga_transactions_prune AFTER DELETE ON sagadsl.saga_transactions FOR EACH ROW
EXECUTE FUNCTION sagadsl.saga_prune();

-- If the application has a role of its own, it needs these rights and no others:
--   GRANT USAGE ON SCHEMA sagadsl TO app;
--   GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA sagadsl TO app;
--   GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA sagadsl TO app;
