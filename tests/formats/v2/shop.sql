BEGIN TRANSACTION;
CREATE TABLE points (step_key TEXT, change INTEGER);
INSERT INTO "points" VALUES('d4ee522e-9da5-51f1-a4df-443e2e9305db',-30);
INSERT INTO "points" VALUES('a5c95dbc-28a6-54fe-a7a0-95969c5b8595',-30);
INSERT INTO "points" VALUES('6d8d86e7-d79a-549c-b47c-6b4094aff39d',-30);
INSERT INTO "points" VALUES('bdbf4c98-358b-5f85-88b0-301a446953c5',-30);
CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL,
    result    TEXT
);
INSERT INTO "sagadsl_barrier" VALUES('d4ee522e-9da5-51f1-a4df-443e2e9305db','forward',1.79904016318698668479e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('a5c95dbc-28a6-54fe-a7a0-95969c5b8595','forward',1.79904016333701610567e+09,'!5e97202b:j4GocUeqvgclDSJg6dTicucwznfa2pRDePeugAQPm4qV/BKQ8dFq');
INSERT INTO "sagadsl_barrier" VALUES('6d8d86e7-d79a-549c-b47c-6b4094aff39d','forward',1.79904016812399482729e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('bdbf4c98-358b-5f85-88b0-301a446953c5','forward',1.79904016831200408931e+09,'!5e97202b:8Jr5PFYr8UViXSQLt6rnMYSno7XqV3g+misRpMDsGOouoqtWvos9');
COMMIT;
