DROP TRIGGER saga_events_flag;
DROP TRIGGER saga_transactions_prune;
DROP INDEX saga_transactions_status;
DROP INDEX saga_transactions_due;
ALTER TABLE saga_transactions RENAME TO old_transactions;
ALTER TABLE saga_events RENAME TO old_events;
ALTER TABLE saga_states RENAME TO old_states;
ALTER TABLE saga_flags RENAME TO old_flags;
ALTER TABLE saga_alerts RENAME TO old_alerts;

{schema}

-- SQLite lets any column hold any type, and text hold any bytes. Release 0.1.0 wrote only printable ASCII,
-- so Python's is_utf8 is hardly ever called.
CREATE VIEW checked_events AS
SELECT uid, CASE typeof(seq) WHEN 'integer' THEN seq ELSE 0 END AS seq, kind, step, direction, data, value,
       CASE typeof(at) WHEN 'real' THEN at ELSE 0 END AS at,
       typeof(at) = 'real' AND typeof(step) IN ('integer', 'null')
       AND CASE WHEN data GLOB '*[^ -~]*' THEN is_utf8(CAST(data AS blob)) ELSE 1 END
       AND CASE WHEN value GLOB '*[^ -~]*' THEN is_utf8(CAST(value AS blob)) ELSE 1 END AS is_intact
FROM old_events;

CREATE VIEW checked_states AS
SELECT *, typeof(slot) = 'integer'
          AND CASE WHEN saga || attributes GLOB '*[^ -~]*' THEN is_utf8(CAST(saga || attributes AS blob)) ELSE 1 END
          AS is_intact
FROM old_states;

{copy}

DROP TABLE old_transactions;
DROP TABLE old_events;
DROP TABLE old_states;
DROP TABLE old_flags;
DROP TABLE old_alerts;
