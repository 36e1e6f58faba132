BEGIN TRANSACTION;
CREATE TABLE points (step_key TEXT, change INTEGER);
INSERT INTO "points" VALUES('48c01402-0fda-50cb-877b-a4685c6d9af1',-30);
INSERT INTO "points" VALUES('59ed8c38-0611-5dc5-bf22-ac9abb41afd4',-30);
INSERT INTO "points" VALUES('3e52f9f0-7147-5848-abbf-9b37eba9933a',-30);
INSERT INTO "points" VALUES('f54433ae-9b17-5963-80ab-70399530c485',-30);
CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL,
    result    TEXT
);
INSERT INTO "sagadsl_barrier" VALUES('48c01402-0fda-50cb-877b-a4685c6d9af1','forward',1.79872368988999581339e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('59ed8c38-0611-5dc5-bf22-ac9abb41afd4','forward',1.79872369006098651884e+09,'!5e97202b:jIGIAjYcDdqbZCMpja88a1viqxy3qc9FIKq8HrN1jbvh1ubGev81');
INSERT INTO "sagadsl_barrier" VALUES('3e52f9f0-7147-5848-abbf-9b37eba9933a','forward',1.79872369565101861959e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('f54433ae-9b17-5963-80ab-70399530c485','forward',1.79872369597501611713e+09,'!5e97202b:F+PnQjeNLDXvZiC86UKJTec80MNILgiASKxKrsUYVPy2ZVsH4RCl');
COMMIT;
