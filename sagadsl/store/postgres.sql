CREATE SCHEMA IF NOT EXISTS sagadsl;

CREATE TABLE sagadsl.saga_schema (version integer NOT NULL);
INSERT INTO sagadsl.saga_schema VALUES (1);

-- Times are seconds since 1970, by the database's clock.
CREATE TABLE sagadsl.saga_transactions (
    uid     text COLLATE "C" PRIMARY KEY,  -- never used twice, and ordered by time
    id      text COLLATE "C" NOT NULL UNIQUE,
    saga    text NOT NULL,
    status  text COLLATE "C" NOT NULL CHECK (status = ANY (
        '{running,paused,completing,completed,completion_failed,compensating,compensated,compensation_failed,resolved}'
        ::text[])),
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
    uid   text COLLATE "C" NOT NULL,
    cause text NOT NULL,
    PRIMARY KEY (uid, cause)
);

-- One row for each live process.
CREATE TABLE sagadsl.saga_leases (
    owner   text PRIMARY KEY,
    renewed double precision NOT NULL,
    seconds double precision NOT NULL
);

-- Commits a batch of writes in one round trip, and returns the positions of those that the fence refused.
-- The lock timeout keeps a write from landing long after its sender has given up on it.
CREATE FUNCTION sagadsl.saga_write(writes jsonb, flush boolean) RETURNS integer[]
LANGUAGE plpgsql SET enable_seqscan = off SET lock_timeout = '2s' AS $$
DECLARE
    clock    double precision := date_part('epoch', clock_timestamp());
    refused  integer[] := '{}';
    w        jsonb;
    e        jsonb;
    written  boolean;
    setting  text;
BEGIN
    IF NOT flush THEN
        setting := set_config('synchronous_commit', 'off', true);
    ELSIF current_setting('synchronous_commit') = 'off' THEN
        setting := set_config('synchronous_commit', 'on', true);
    END IF;
    FOR i IN 0 .. jsonb_array_length(writes) - 1 LOOP
        -- uid, id, saga, create, expected token, token, status, owner, due in, version, events, states, base
        w := writes -> i;
        written := false;
        IF (w -> 3)::boolean THEN
            INSERT INTO sagadsl.saga_transactions
            VALUES (w ->> 0, w ->> 1, w ->> 2, w ->> 6, w ->> 7, w ->> 5, (w -> 9)::integer,
                    clock + (w ->> 8)::double precision, clock, clock, clock)
            ON CONFLICT DO NOTHING;
            written := FOUND;
        END IF;
        IF NOT written THEN
            UPDATE sagadsl.saga_transactions
            SET status = w ->> 6, owner = w ->> 7, token = w ->> 5, version = (w -> 9)::integer,
                due = clock + (w ->> 8)::double precision, updated = clock,
                since = CASE WHEN status = w ->> 6 THEN since ELSE clock END
            WHERE uid = w ->> 0 AND ((token = w ->> 5 AND version <= (w -> 9)::integer)
                                  OR (token = w ->> 4 AND version = (w -> 12)::integer));
            written := FOUND;
        END IF;
        IF NOT written THEN
            refused := refused || i;
            CONTINUE;
        END IF;
        INSERT INTO sagadsl.saga_events
        SELECT w ->> 0, (x -> 0)::integer, x ->> 1, (x ->> 2)::integer, x ->> 3, x ->> 4, x ->> 5, clock
        FROM jsonb_array_elements(w -> 10) x
        ON CONFLICT DO NOTHING;
        FOR j IN 0 .. jsonb_array_length(w -> 11) - 1 LOOP
            e := w -> 11 -> j;
            INSERT INTO sagadsl.saga_states VALUES (w ->> 0, (e -> 0)::integer, e ->> 1, e ->> 2)
            ON CONFLICT (uid, slot) DO UPDATE SET attributes = excluded.attributes;
        END LOOP;
    END LOOP;
    RETURN refused;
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
        DELETE FROM sagadsl.saga_flags WHERE uid = NEW.uid AND (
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
