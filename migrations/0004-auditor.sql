-- What the auditor had come to when the daemon last stopped. It has at most one row.
CREATE TABLE auditor (
    credit_s         REAL NOT NULL,
    uniform_credit_s REAL NOT NULL,
    mean_served_s    REAL NOT NULL,
    requests         INTEGER NOT NULL,
    finished         INTEGER NOT NULL,
    served_cpu_s     REAL NOT NULL,
    background_cpu_s REAL NOT NULL
);

-- The audits that were drawn and did not start. Their inputs are not kept, so each waits for its
-- owner to send the same input again.
CREATE TABLE owed_audits (
    uid                 BLOB NOT NULL,  -- of the request
    owner               INTEGER NOT NULL,
    hash                BLOB NOT NULL,
    aim                 INTEGER NOT NULL,
    probability         REAL NOT NULL,
    uniform_probability REAL NOT NULL,
    launch_probability  REAL NOT NULL,
    least_s             REAL NOT NULL,
    lanes               INTEGER NOT NULL,
    limit_s             REAL NOT NULL,
    verdict             TEXT NOT NULL,  -- this and the rest are of its race
    solver              TEXT NOT NULL,
    version             TEXT NOT NULL,
    wall_s              REAL NOT NULL
);
