BEGIN TRANSACTION;
CREATE TABLE points (step_key TEXT, change INTEGER);
INSERT INTO "points" VALUES('e8560d54-8490-5920-b5cb-f8352b964275',-30);
INSERT INTO "points" VALUES('a0c5b1b3-0cfe-5ad3-b992-e6e6afcb64e7',-30);
INSERT INTO "points" VALUES('4aaf63c5-504f-5921-8b2b-17452a03d59b',-30);
INSERT INTO "points" VALUES('8940f570-9a30-54b6-b884-ddd569c09f3a',-30);
CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL,
    result    TEXT
);
INSERT INTO "sagadsl_barrier" VALUES('e8560d54-8490-5920-b5cb-f8352b964275','forward',1.79898628655199861528e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('a0c5b1b3-0cfe-5ad3-b992-e6e6afcb64e7','forward',1798986286.69201,'!5e97202b:VoQdPYHvfx5Q6tgdySZnVllAs55QQuTLHDkZOEDHZT9Byz2TG3x4');
INSERT INTO "sagadsl_barrier" VALUES('4aaf63c5-504f-5921-8b2b-17452a03d59b','forward',1.79898629116698050497e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('8940f570-9a30-54b6-b884-ddd569c09f3a','forward',1.79898629133000516888e+09,'!5e97202b:YE13HZF6uas/JLmf26HGM5PMmvNJF0+6UrcJpfhfOjSGgNe8mkAr');
COMMIT;
