CREATE TABLE saga_transactions (
    uid     TEXT PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    saga    TEXT NOT NULL,
    status  TEXT NOT NULL CHECK (
        status = 'running' OR status = 'completed' OR status = 'compensating' OR status = 'compensated'
        OR status = 'completing' OR status = 'paused' OR status = 'resolved'
        OR status = 'completion_failed' OR status = 'compensation_failed'),
    owner   TEXT,
    token   TEXT NOT NULL,
    version INTEGER NOT NULL,
    due     REAL,
    created REAL NOT NULL,
    updated REAL NOT NULL,
    since   REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX saga_transactions_status ON saga_transactions (status, uid);
CREATE INDEX saga_transactions_due ON saga_transactions (due, uid) WHERE due IS NOT NULL;

CREATE TABLE saga_events (
    uid       TEXT NOT NULL,
    seq       INTEGER NOT NULL,
    kind      TEXT NOT NULL,
    step      INTEGER,
    direction TEXT,
    data      TEXT,
    value     TEXT,
    at        REAL NOT NULL,
    PRIMARY KEY (uid, seq)
) WITHOUT ROWID;

CREATE TABLE saga_states (
    uid        TEXT NOT NULL,
    slot       INTEGER NOT NULL,
    saga       TEXT NOT NULL,
    attributes TEXT NOT NULL,
    PRIMARY KEY (uid, slot)
) WITHOUT ROWID;

CREATE TABLE saga_flags (
    uid    TEXT NOT NULL,
    cause  TEXT NOT NULL,
    step   INTEGER NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (uid, cause, step)
) WITHOUT ROWID;

CREATE TABLE saga_alerts (
    uid     TEXT NOT NULL,
    cause   TEXT NOT NULL,
    expires REAL,
    PRIMARY KEY (uid, cause)
) WITHOUT ROWID;

CREATE TRIGGER saga_events_flag AFTER INSERT ON saga_events
WHEN NEW.kind <> 'started' AND NEW.kind <> 'returned' AND NEW.kind <> 'status' AND NEW.kind <> 'began'
BEGIN
    INSERT OR IGNORE INTO saga_flags
    SELECT NEW.uid, NEW.kind, NEW.step, json_extract(NEW.data, '$.name')
    WHERE NEW.kind = 'in_doubt' OR NEW.kind = 'late_outcome';

    -- A late outcome passes the fence, so only a later note can show that somebody has seen it.
    DELETE FROM saga_flags WHERE uid = NEW.uid AND (cause <> 'late_outcome' OR NEW.seq < 0) AND (
        NEW.kind = 'resolved'
        OR (NEW.kind = 'doubt_closed' AND step = NEW.step)
        OR (NEW.kind = 'claimed' AND cause = 'unloadable'));

    -- Once an operator has acted, failing again is news.
    DELETE FROM saga_alerts WHERE uid = NEW.uid
        AND (NEW.kind = 'retried' OR NEW.kind = 'skipped' OR NEW.kind = 'undo_requested')
        AND cause <> 'in_doubt' AND cause <> 'late_outcome';
END;

CREATE TRIGGER saga_transactions_prune AFTER DELETE ON saga_transactions
BEGIN
    DELETE FROM saga_events WHERE uid = OLD.uid;
    DELETE FROM saga_states WHERE uid = OLD.uid;
    DELETE FROM saga_alerts WHERE uid = OLD.uid;
END;
