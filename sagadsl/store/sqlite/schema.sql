-- Times are seconds since 1970.

-- One header for each transaction. It changes only with the status or the owner.
CREATE TABLE saga_transactions (
    uid     TEXT PRIMARY KEY,  -- never used twice, and ordered by time
    id      TEXT NOT NULL UNIQUE,
    saga    TEXT NOT NULL,
    status  TEXT NOT NULL CHECK (  -- not IN, for which SQLite builds a table each time
        status = 'running' OR status = 'completed' OR status = 'compensating' OR status = 'compensated'
        OR status = 'completing' OR status = 'paused' OR status = 'resolved'
        OR status = 'queued' OR status = 'suspended'
        OR status = 'completion_failed' OR status = 'compensation_failed'),
    owner   TEXT,  -- the process at work on it
    due     REAL,  -- when recovery should take it, if it has no owner
    held    TEXT,  -- why recovery must leave it alone
    created REAL NOT NULL,
    updated REAL NOT NULL,
    since   REAL NOT NULL,  -- when it got its status
    messages INTEGER  -- how many it has accepted, or NULL if it has no flow
) WITHOUT ROWID;
CREATE INDEX saga_uncompleted ON saga_transactions (status, uid) WHERE status <> 'completed';
CREATE INDEX saga_by_name ON saga_transactions (saga, uid);
CREATE INDEX saga_due ON saga_transactions (due, uid) WHERE due IS NOT NULL;
CREATE INDEX saga_owed ON saga_transactions (due, uid)  -- With this, no backlog hides a rollback.
    WHERE due IS NOT NULL AND status <> 'queued' AND status <> 'suspended';
CREATE INDEX saga_held ON saga_transactions (uid) WHERE held IS NOT NULL;

-- One row for each commit. The primary key is the fence: of two rivals, one gets the next seq.
CREATE TABLE saga_log (
    uid    TEXT NOT NULL,
    seq    INTEGER NOT NULL,  -- from 1; negative for a note by somebody other than the owner
    writer TEXT NOT NULL,
    at     REAL NOT NULL,
    events TEXT NOT NULL,  -- one on each line
    PRIMARY KEY (uid, seq)
) WITHOUT ROWID;

-- The messages that flows have accepted. The log says which were received.
CREATE TABLE saga_messages (
    uid    TEXT NOT NULL,
    number INTEGER NOT NULL,  -- from 1
    name   TEXT NOT NULL,
    key    TEXT,
    token  TEXT NOT NULL,  -- of the call that sent it
    value  TEXT NOT NULL,
    at     REAL NOT NULL,
    PRIMARY KEY (uid, number)
);
CREATE UNIQUE INDEX saga_message_keys ON saga_messages (uid, key) WHERE key IS NOT NULL;

-- The keys of lock=. A row with no `due` names the transaction that took its key last; the others are in line.
CREATE TABLE saga_keys (
    uid     TEXT NOT NULL,
    key     TEXT NOT NULL,
    due     REAL,
    expires REAL,  -- when its transaction's timeout ends its wait
    PRIMARY KEY (uid, key)
) WITHOUT ROWID;
CREATE UNIQUE INDEX saga_keys_taken ON saga_keys (key) WHERE due IS NULL;
CREATE INDEX saga_keys_in_line ON saga_keys (key, due, uid) WHERE due IS NOT NULL;

CREATE TABLE saga_labels (
    uid   TEXT NOT NULL,
    name  TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (uid, name)
) WITHOUT ROWID;
CREATE INDEX saga_by_label ON saga_labels (name, value, uid);

-- Open doubts, unreceived messages, and transactions that recovery could not load. A row here keeps its
-- transaction.
CREATE TABLE saga_flags (
    uid    TEXT NOT NULL,
    cause  TEXT NOT NULL,
    step   INTEGER NOT NULL,
    detail TEXT NOT NULL,  -- a JSON string
    PRIMARY KEY (uid, cause, step)
) WITHOUT ROWID;

-- Alerts that have fired.
CREATE TABLE saga_alerts (
    uid     TEXT NOT NULL,
    cause   TEXT NOT NULL,
    expires REAL,  -- while it is being sent: when another process should send it instead
    PRIMARY KEY (uid, cause)
) WITHOUT ROWID;

-- Sessions of the dashboard that have signed out, and whose cookies have not yet expired.
CREATE TABLE saga_sign_outs (
    session TEXT PRIMARY KEY,
    expires REAL NOT NULL
) WITHOUT ROWID;

-- The keys that values have been encrypted under. With a row here, nothing begins or is sent in clear.
CREATE TABLE saga_encryption (key_id TEXT PRIMARY KEY) WITHOUT ROWID;

-- The key that each process with keys writes under.
CREATE TABLE saga_writers (
    owner  TEXT PRIMARY KEY,
    key_id TEXT NOT NULL
) WITHOUT ROWID;

-- One row for each process that has a lock file.
CREATE TABLE saga_owners (
    owner     TEXT PRIMARY KEY,
    folder    TEXT NOT NULL,  -- the mark of the folder in which it made that file
    boot      TEXT NOT NULL,
    namespace TEXT NOT NULL,  -- in which its pid counts
    pid       INTEGER NOT NULL
) WITHOUT ROWID;

-- One row, with which a store is told from its copy and from its own past.
CREATE TABLE saga_identity (
    inode    TEXT NOT NULL,  -- the number of the file that holds this store
    pruned   REAL NOT NULL DEFAULT 0,  -- when a row last left the log
    erased   INTEGER NOT NULL DEFAULT 1,  -- how often values have been deleted or replaced
    scrubbed INTEGER NOT NULL DEFAULT 0  -- what that count was when their bytes last left the file
);
