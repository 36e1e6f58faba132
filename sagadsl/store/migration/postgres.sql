-- Converts a sagadsl store from format 1 to format 2, entirely or not at all.
-- Run it as the owner of the tables or as a superuser. It changes nothing in a store that has format 2.
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL search_path = {name};
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = 0;
SET LOCAL jit = off;

DO $migration$
DECLARE
    found_format integer;
    item         record;
    privilege    record;
BEGIN
IF current_setting('synchronous_commit') = 'off' THEN
    SET LOCAL synchronous_commit = on;
END IF;

PERFORM pg_advisory_xact_lock(hashtext('sagadsl migration'));  -- A rival waits here.
SELECT max(version) INTO found_format FROM saga_schema;
IF found_format = 2 THEN
    RETURN;
ELSIF found_format IS DISTINCT FROM 1 THEN
    RAISE 'it has format %, and this converts format 1. The store was not changed', found_format;
END IF;

-- The first look spares a running application the lock, and the second is the one that counts. The leases
-- are not locked meanwhile, or a process could lose its lease only because it had to wait.
SET LOCAL lock_timeout = '10s';
FOR look IN 1 .. 2 LOOP
    IF EXISTS (
        SELECT 1 FROM saga_transactions JOIN saga_leases USING (owner)
        WHERE status IN ('running', 'completing', 'compensating')
          AND greatest(renewed, date_part('epoch', pg_postmaster_start_time())) + seconds
              > date_part('epoch', clock_timestamp()))
    THEN
        RAISE '{still_at_work}. A process that was killed counts until its lease has run out';
    END IF;
    LOCK TABLE saga_schema, saga_transactions, saga_events, saga_states, saga_flags, saga_alerts;
END LOOP;

-- Free every name that format 2 uses.
DROP TRIGGER saga_events_flag ON saga_events;
DROP TRIGGER saga_transactions_prune ON saga_transactions;
DROP FUNCTION saga_flag(), saga_prune();
DROP INDEX saga_transactions_status, saga_transactions_due;
ALTER FUNCTION saga_write(jsonb, boolean) RENAME TO old_write;
ALTER DOMAIN saga_status DROP CONSTRAINT saga_status_check;
ALTER DOMAIN saga_status RENAME TO old_status;
ALTER TABLE saga_flags DROP CONSTRAINT saga_flags_uid_fkey, DROP CONSTRAINT saga_flags_pkey;
ALTER TABLE saga_alerts DROP CONSTRAINT saga_alerts_pkey;
ALTER TABLE saga_leases DROP CONSTRAINT saga_leases_pkey;
ALTER TABLE saga_transactions DROP CONSTRAINT saga_transactions_id_key;
ALTER INDEX saga_transactions_pkey RENAME TO old_transactions_pkey;
ALTER TABLE saga_schema RENAME TO old_schema;
ALTER TABLE saga_transactions RENAME TO old_transactions;
ALTER TABLE saga_events RENAME TO old_events;
ALTER TABLE saga_states RENAME TO old_states;
ALTER TABLE saga_flags RENAME TO old_flags;
ALTER TABLE saga_alerts RENAME TO old_alerts;
ALTER TABLE saga_leases RENAME TO old_leases;

{schema}

UPDATE saga_schema SET migrated = date_part('epoch', clock_timestamp());

-- Only a database in SQL_ASCII takes bytes that are no text. Release 0.1.0 wrote nothing but ASCII.
CREATE VIEW checked_events AS
SELECT *, getdatabaseencoding() <> 'SQL_ASCII' OR concat(data, value) !~ '[^[:ascii:]]' AS is_intact
FROM old_events;

CREATE VIEW checked_states AS
SELECT *, getdatabaseencoding() <> 'SQL_ASCII' OR saga || attributes !~ '[^[:ascii:]]' AS is_intact
FROM old_states;

{copy}

-- Such bytes would fail every query that met them, so they are spelled out.
IF getdatabaseencoding() = 'SQL_ASCII' THEN
    UPDATE saga_log SET events = encode(convert_to(events, 'SQL_ASCII'), 'escape')
    WHERE events ~ '[^[:ascii:]]';
END IF;

-- Each new table and function gets the owner and the grants of the old one whose place it takes.
FOR item IN
    SELECT 'TABLE' AS kind, n.oid::regclass::text AS name, o.relowner AS owner,
           coalesce(o.relacl, acldefault('r', o.relowner)) AS grants
    FROM pg_class n JOIN pg_class o ON o.oid = coalesce(
        to_regclass(replace(n.relname, 'saga_', 'old_')), 'old_events'::regclass)
    WHERE n.relnamespace = o.relnamespace AND n.relkind = 'r' AND n.relname = ANY ('{tables}')
    UNION ALL
    SELECT 'FUNCTION', n.oid::regprocedure::text, o.proowner, coalesce(o.proacl, acldefault('f', o.proowner))
    FROM pg_proc n JOIN pg_proc o ON o.oid = 'old_write'::regproc
    WHERE n.pronamespace = o.pronamespace AND n.proname = ANY ('{functions}')
    UNION ALL
    SELECT 'DOMAIN', 'saga_status', typowner, NULL FROM pg_type WHERE oid = 'old_status'::regtype
LOOP
    EXECUTE format('ALTER %s %s OWNER TO %s', item.kind, item.name, item.owner::regrole);
    -- A new function is open to all, which the old one may not have been. Three of them only read.
    IF item.kind = 'FUNCTION' AND item.name !~ '^saga_(identity|in_the_way|log_if)[(]' THEN
        EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', item.name);
    END IF;
    FOR privilege IN SELECT * FROM aclexplode(item.grants) WHERE grantee <> item.owner LOOP
        EXECUTE format(
            'GRANT %s ON %s %s TO %s %s', privilege.privilege_type, item.kind, item.name,
            CASE privilege.grantee WHEN 0 THEN 'PUBLIC' ELSE privilege.grantee::regrole::text END,
            CASE WHEN privilege.is_grantable THEN 'WITH GRANT OPTION' END);
    END LOOP;
END LOOP;

DROP TABLE old_schema, old_transactions, old_events, old_states, old_flags, old_alerts, old_leases;
DROP FUNCTION old_write(jsonb, boolean);
DROP DOMAIN old_status;
ANALYZE saga_transactions, saga_log, saga_flags, saga_alerts;
RAISE INFO 'Converted % transactions.', (SELECT count(*) FROM saga_transactions);
END $migration$;

COMMIT;
