BEGIN TRANSACTION;
CREATE TABLE points (step_key TEXT, change INTEGER);
INSERT INTO "points" VALUES('503fec01-5d8b-5993-bd0c-d977eaa2dc5c',-30);
INSERT INTO "points" VALUES('d7360bb8-cb6c-582e-bf69-1f3c5beab8d1',-30);
INSERT INTO "points" VALUES('cfd971bd-4648-574b-8c80-5b20b51a2fc0',-30);
INSERT INTO "points" VALUES('4a6c3b5d-4b95-5aec-bbb2-0bfbb8bd09b5',-30);
CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL,
    result    TEXT
);
INSERT INTO "sagadsl_barrier" VALUES('503fec01-5d8b-5993-bd0c-d977eaa2dc5c','forward',1.79907515360600805281e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('d7360bb8-cb6c-582e-bf69-1f3c5beab8d1','forward',1.79907515369798088073e+09,'!5e97202b:S3NJ6rm3F+rKTxF/OMJEACA3ZQxmMdpe7dgylbZ1+Z+MQzzyDV+R');
INSERT INTO "sagadsl_barrier" VALUES('cfd971bd-4648-574b-8c80-5b20b51a2fc0','forward',1.79907515777701735495e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('4a6c3b5d-4b95-5aec-bbb2-0bfbb8bd09b5','forward',1.799075157899004221e+09,'!5e97202b:PtXtpbyR5jdufiQEqH4kQrgx0bbiNsUXEYkIyWOLb0Cw+9XxNb3w');
COMMIT;
