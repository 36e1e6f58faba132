BEGIN TRANSACTION;
CREATE TABLE points (step_key TEXT, change INTEGER);
INSERT INTO "points" VALUES('9bc309e9-1329-5c6c-90e0-6ec5e788d8e7',-30);
INSERT INTO "points" VALUES('9db19b2d-2aae-5073-91e7-31d0e86767d1',-30);
INSERT INTO "points" VALUES('9f0725de-3c70-562d-a712-b4d1dcef8885',-30);
INSERT INTO "points" VALUES('06110516-e7ee-5e08-98a1-2926bb0e2560',-30);
CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL,
    result    TEXT
);
INSERT INTO "sagadsl_barrier" VALUES('9bc309e9-1329-5c6c-90e0-6ec5e788d8e7','forward',1.79902653440800309181e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('9db19b2d-2aae-5073-91e7-31d0e86767d1','forward',1.79902653455099153512e+09,'!5e97202b:1CunHR3naf1yJsioskLJtJtSOPVKsiTTQ93Hgbd0nJxQztRNyJ6u');
INSERT INTO "sagadsl_barrier" VALUES('9f0725de-3c70-562d-a712-b4d1dcef8885','forward',1.79902654034701728821e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('06110516-e7ee-5e08-98a1-2926bb0e2560','forward',1.799026540725007534e+09,'!5e97202b:QjgK2pmsUSeORW7Pdfdiohc2nUbclkdaSo0i0t1NSm3gFjESdmp4');
COMMIT;
