BEGIN TRANSACTION;
CREATE TABLE points (step_key TEXT, change INTEGER);
INSERT INTO "points" VALUES('07848d36-5daa-5ab6-972b-6d761a29834e',-30);
INSERT INTO "points" VALUES('a16b0521-a877-58af-96b0-435c05a998fd',-30);
INSERT INTO "points" VALUES('720489ff-d46a-5fa6-8330-3110552b7ed4',-30);
INSERT INTO "points" VALUES('15581217-09ab-54cf-a7ef-4df12e3fb29e',-30);
CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL,
    result    TEXT
);
INSERT INTO "sagadsl_barrier" VALUES('07848d36-5daa-5ab6-972b-6d761a29834e','forward',1.7989110426090092659e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('a16b0521-a877-58af-96b0-435c05a998fd','forward',1.79891104272101831434e+09,'!5e97202b:fJa6Y9YJ9mAAbqAScOWuXtuvRJpDGtDy6kPCOZHaF8tszSWIy7Gr');
INSERT INTO "sagadsl_barrier" VALUES('720489ff-d46a-5fa6-8330-3110552b7ed4','forward',1.79891104695398664479e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('15581217-09ab-54cf-a7ef-4df12e3fb29e','forward',1.79891104710301017758e+09,'!5e97202b:h1sw4BjX13HbNbTwRzFSuGxyoBV2BKe1EJfLfUilyyMxQk6tgk49');
COMMIT;
