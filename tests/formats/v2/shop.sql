BEGIN TRANSACTION;
CREATE TABLE points (step_key TEXT, change INTEGER);
INSERT INTO "points" VALUES('6f39fa3b-28b6-5901-857e-465b21838c15',-30);
INSERT INTO "points" VALUES('35302852-fc5f-5209-9eaf-3c6e3d1d7b0d',-30);
INSERT INTO "points" VALUES('f125e54c-4aa4-5835-88ec-ecb24a7252e5',-30);
INSERT INTO "points" VALUES('3a1b72d4-deab-54ed-8d43-7c4c726a0c9d',-30);
CREATE TABLE sagadsl_barrier (
    step_key  TEXT PRIMARY KEY,
    direction TEXT NOT NULL CHECK (direction IN ('forward', 'compensate', 'confirm')),
    at        DOUBLE PRECISION NOT NULL,
    result    TEXT
);
INSERT INTO "sagadsl_barrier" VALUES('6f39fa3b-28b6-5901-857e-465b21838c15','forward',1.79905742779098892216e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('35302852-fc5f-5209-9eaf-3c6e3d1d7b0d','forward',1.79905742844501876829e+09,'!5e97202b:BuO4IlRcz1iC7+GQo6bKbvpnTf4dfX1ab/bD+SVIEZE0pEq/J5Rm');
INSERT INTO "sagadsl_barrier" VALUES('f125e54c-4aa4-5835-88ec-ecb24a7252e5','forward',1.79905743932598972314e+09,'"voucher for card-4242"');
INSERT INTO "sagadsl_barrier" VALUES('3a1b72d4-deab-54ed-8d43-7c4c726a0c9d','forward',1.79905743978698110579e+09,'!5e97202b:eC3wC6gCOWvBYcoMHr4wliRmf9s5MVaqvNv4D7Tr4PErLBr3++SD');
COMMIT;
