-- Copies the rows of format 1, in the tables old_*, into the tables of format 2.
-- The views checked_events and checked_states add `is_intact`: whether the bytes of a row can be trusted.

-- A header keeps its owner, who is dead. Recovery releases such transactions as it does after any crash.
INSERT INTO saga_transactions (uid, id, saga, status, owner, due, created, updated, since)
SELECT uid, id, saga, status, owner, due, created, updated, since FROM old_transactions;

-- Each event and each saga's attributes, as a line of the log.
-- No field may hold a tab or a line feed, since those separate fields and events. JSON allows a carriage
-- return exactly where it allows them, so with one in their place, good JSON stays good and bad stays bad.
-- An empty value would read as no value, so it gets one too.
CREATE VIEW old_lines AS
SELECT uid, seq, at,
       is_intact AND coalesce(direction, '') IN ('', 'forward', 'compensate', 'confirm') AND CASE
           -- Format 2 knows more events, and must not make sense of one that 0.1.0 refused.
           WHEN step IS NULL THEN kind IN (
               'began', 'status', 'claimed', 'released', 'retried', 'skipped', 'resolved', 'undo_requested')
           WHEN coalesce(direction, '') = '' THEN kind IN (
               'not_undone', 'in_doubt', 'doubt_closed', 'late_outcome')
           ELSE kind IN (
               'started', 'returned', 'rejected', 'failed', 'withdrawn', 'gave_up', 'retried', 'skipped')
       END AS is_sound,
       replace(kind || chr(9) || coalesce(CAST(step AS text), '') || chr(9) || coalesce(direction, '')
               || chr(9) || replace(coalesce(data, ''), chr(9), chr(13))
               || chr(9) || CASE value WHEN '' THEN chr(13) ELSE replace(coalesce(value, ''), chr(9), chr(13)) END,
               chr(10), chr(13)) AS line
FROM checked_events;

CREATE VIEW old_state_lines AS
SELECT uid, is_intact AND saga LIKE '[%]' AS is_sound,
       replace('state' || chr(9) || chr(9)
               || chr(9) || '{"saga":' || replace(saga, chr(9), chr(13)) || ',"slot":' || slot || '}'
               || chr(9) || replace(attributes, chr(9), chr(13)),
               chr(10), chr(13)) AS line
FROM checked_states;

-- An event becomes a row with its own seq and time, so a note stays a note and a gap stays a gap.
-- What is not sound becomes the value of a `damaged` event, which no release replays.
INSERT INTO saga_log (uid, seq, writer, at, events)
SELECT uid, seq, '0.1.0', at,
       CASE WHEN is_sound THEN line ELSE 'damaged' || chr(9) || chr(9) || chr(9) || chr(9) || line END
FROM old_lines e
WHERE seq <> 0 AND seq BETWEEN -1000000000 AND 1000000000
  AND EXISTS (SELECT 1 FROM old_transactions t WHERE t.uid = e.uid);

-- The attributes follow in one more row.
INSERT INTO saga_log (uid, seq, writer, at, events)
SELECT uid,
       (SELECT coalesce(max(seq), 0) + 1 FROM saga_log l WHERE l.uid = t.uid AND seq > 0), '0.1.0', updated,
       (SELECT string_agg(
                   CASE WHEN is_sound THEN line ELSE 'damaged' || chr(9) || chr(9) || chr(9) || chr(9) || line END,
                   chr(10))
        FROM old_state_lines s WHERE s.uid = t.uid)
FROM old_transactions t
WHERE EXISTS (SELECT 1 FROM old_states s WHERE s.uid = t.uid);

-- A header of format 2 does not count its events, so a history that has lost its end would pass for a whole
-- one. A last row marks it as damaged, and keeps any events whose seq had no place in the log.
INSERT INTO saga_log (uid, seq, writer, at, events)
SELECT uid,
       (SELECT coalesce(max(seq), 0) + 1 FROM saga_log l WHERE l.uid = t.uid AND seq > 0), '0.1.0', updated,
       'damaged' || chr(9) || chr(9) || chr(9) || '{"error":"The header and the events disagreed in format 1."}'
       || chr(9) || coalesce((SELECT string_agg(line, chr(13)) FROM old_lines e WHERE e.uid = t.uid
                              AND NOT (seq <> 0 AND seq BETWEEN -1000000000 AND 1000000000)), '')
FROM old_transactions t
WHERE NOT (SELECT count(*) > 0 AND count(*) = t.version AND min(seq) = 1 AND max(seq) = t.version
           FROM old_events e WHERE e.uid = t.uid AND seq >= 0);

INSERT INTO saga_flags (uid, cause, step, detail)
SELECT uid, cause, step, CAST(to_json(CAST(detail AS text)) AS text) FROM old_flags;

INSERT INTO saga_alerts (uid, cause, expires) SELECT uid, cause, expires FROM old_alerts;

DROP VIEW old_lines;
DROP VIEW old_state_lines;
DROP VIEW checked_events;
DROP VIEW checked_states;
