-- A request's identity in every log that it is merged into.
ALTER TABLE requests ADD COLUMN uid BLOB;
-- Made of the row, so that an old log gets the same ones however often a copy of it is upgraded.
UPDATE requests SET uid = (SELECT CAST(printf('%06x%06x', requests.id % 16777216, created % 16777216)
    || hex(substr(hash, 1, 2)) AS BLOB) FROM inputs WHERE inputs.id = input);
CREATE UNIQUE INDEX request_uids ON requests (uid);

-- Of a collection: a hash of its text, limits and solvers, by which a repeated one is skipped.
ALTER TABLE requests ADD COLUMN fingerprint BLOB;

-- The run was made afterwards, in the background.
ALTER TABLE runs ADD COLUMN audit INTEGER NOT NULL DEFAULT 0;

-- The audits of this daemon. They are of a request's first check.
CREATE TABLE audits (
    request             INTEGER PRIMARY KEY REFERENCES requests,
    aim                 TEXT NOT NULL,     -- trial, aimed or uniform
    probability         REAL NOT NULL,     -- that the request had of any audit
    uniform_probability REAL NOT NULL,     -- and of a uniform one
    lanes               INTEGER NOT NULL,  -- that its race had
    eligible            TEXT NOT NULL,     -- a line of "NAME VERSION" for each solver
    trial               INTEGER NOT NULL   -- the decision that was the latest when it began, or 0
);
CREATE INDEX audits_of_trial ON audits (trial);
CREATE INDEX uniform_audits ON audits (request) WHERE aim = 'uniform';

ALTER TABLE models ADD COLUMN automatic INTEGER NOT NULL DEFAULT 0;  -- the daemon trained it unasked
ALTER TABLE models ADD COLUMN replaced INTEGER;  -- the model that served before it

-- Where learning stands, for each kind of input.
CREATE TABLE courses (
    kind       TEXT PRIMARY KEY,
    frozen     INTEGER NOT NULL,
    challenger INTEGER,           -- the model on trial
    watching   INTEGER NOT NULL,  -- the one that serves is still compared with the one it replaced
    trial      INTEGER NOT NULL,  -- the latest decision
    since      INTEGER NOT NULL,  -- only requests after this one are evidence
    looks      INTEGER NOT NULL   -- at this trial that settled nothing
);

-- A model that is NULL is the fixed schedules. model/duel.h explains the evidence.
CREATE TABLE decisions (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    created        INTEGER NOT NULL,
    kind           TEXT NOT NULL,
    action         TEXT NOT NULL,
    model          INTEGER,  -- that the action is about
    incumbent      INTEGER,  -- that served until then
    automatic      INTEGER NOT NULL,
    reason         TEXT NOT NULL,
    instances      REAL NOT NULL,
    groups         REAL NOT NULL,
    par2           REAL NOT NULL,
    rival_par2     REAL NOT NULL,
    fixed_par2     REAL NOT NULL,
    gain_low       REAL NOT NULL,
    gain_high      REAL NOT NULL,
    unsolved       REAL NOT NULL,
    rival_unsolved REAL NOT NULL,
    wrong          REAL NOT NULL,
    rival_wrong    REAL NOT NULL,
    planning_s     REAL NOT NULL
);

-- The installed solvers that have been given the queries with known answers.
CREATE TABLE vettings (
    name      TEXT NOT NULL,
    version   TEXT NOT NULL,
    answered  INTEGER NOT NULL,  -- rightly
    wrong     INTEGER NOT NULL,
    request   INTEGER NOT NULL,  -- the latest one then
    PRIMARY KEY (name, version)
) WITHOUT ROWID;

-- What audits and vettings have found.
CREATE TABLE disputes (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    created INTEGER NOT NULL,
    owner   INTEGER NOT NULL,
    name    TEXT NOT NULL,    -- of the request
    logic   TEXT NOT NULL,    -- empty for all
    reason  TEXT NOT NULL,
    file    TEXT NOT NULL,    -- the reproducer, in the folder conflicts/, until it is settled
    settled INTEGER NOT NULL
);

-- While a program has a row here, its verdicts in the dispute's logic need a second opinion.
CREATE TABLE suspects (
    dispute INTEGER NOT NULL REFERENCES disputes,
    program TEXT NOT NULL,
    version TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (dispute, program, verdict)
) WITHOUT ROWID;
