-- The names of a list of features, one a line. Rows stay usable when the extractor changes.
CREATE TABLE feature_sets (
    id    INTEGER PRIMARY KEY,
    names TEXT NOT NULL UNIQUE
);

-- An input's text is never stored.
CREATE TABLE inputs (
    id          INTEGER PRIMARY KEY,
    kind        TEXT NOT NULL,  -- smt, c or table
    hash        BLOB NOT NULL,  -- BLAKE2b of all that is asked
    logic       TEXT NOT NULL,  -- for C, the property; for a table, the scenario
    bytes       INTEGER NOT NULL,
    feature_set INTEGER NOT NULL REFERENCES feature_sets,
    features    BLOB NOT NULL,  -- 32-bit floats, little-endian
    features_s  REAL NOT NULL,
    UNIQUE (kind, hash)
);

-- Of collected and imported scripts, unless they are past the limits. They have no names or values.
CREATE TABLE graphs (
    input   INTEGER PRIMARY KEY REFERENCES inputs,
    graph_s REAL NOT NULL,
    graph   BLOB NOT NULL  -- the Graph of model.proto
);

CREATE TABLE solvers (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL,
    version  TEXT NOT NULL,
    imported INTEGER NOT NULL,  -- it ran elsewhere, and is not the installed solver of that name
    UNIQUE (name, version, imported)
);

CREATE TABLE datasets (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    imported INTEGER NOT NULL
);

CREATE TABLE models (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    created   INTEGER NOT NULL,  -- Unix time
    file      TEXT NOT NULL,     -- in the folder models/
    kind      TEXT NOT NULL,     -- of input; one model of each kind is active
    method    TEXT NOT NULL,
    dataset   TEXT NOT NULL,     -- empty for the whole log
    instances INTEGER NOT NULL,
    imported  INTEGER NOT NULL,
    active    INTEGER NOT NULL DEFAULT 0
);

-- A check, and the easy ones that followed it in the same script. `input` is the live state at the first.
CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    created  INTEGER NOT NULL,
    purpose  TEXT NOT NULL,     -- solve, collect or import
    owner    INTEGER NOT NULL,  -- user id
    input    INTEGER NOT NULL REFERENCES inputs,
    name     TEXT NOT NULL,
    label    TEXT NOT NULL,
    planned  INTEGER NOT NULL,  -- its first check was not just handed to the last winner
    dataset  INTEGER REFERENCES datasets,  -- set only where every eligible solver ran to its end
    family   TEXT NOT NULL,
    expected TEXT NOT NULL,     -- the known verdict, or unknown
    limit_s  REAL NOT NULL,     -- the horizon, where the request had none
    untimed  INTEGER NOT NULL,  -- its runs tell only who solved it
    fold     INTEGER NOT NULL,  -- that its source tests it in, from 1; -1 for none, 0 if not stated
    presolved INTEGER NOT NULL, -- taking its features solved it
    cores    INTEGER NOT NULL,
    model    INTEGER REFERENCES models
);
CREATE INDEX labels ON requests (label) WHERE label != '';
-- Imported runs of a C task under different limits are of different experiments.
CREATE UNIQUE INDEX dataset_members
    ON requests (dataset, name, input, (purpose = 'import') * limit_s) WHERE dataset IS NOT NULL;

CREATE TABLE checks (
    request  INTEGER NOT NULL REFERENCES requests,
    position INTEGER NOT NULL,  -- from 1
    verdict  TEXT NOT NULL,
    solver   TEXT NOT NULL,
    cached   INTEGER NOT NULL,
    wall_s   REAL NOT NULL,
    PRIMARY KEY (request, position)
) WITHOUT ROWID;
CREATE INDEX conflicts ON checks (request) WHERE verdict = 'conflict';

-- A solver that was never started has no row.
CREATE TABLE runs (
    id                 INTEGER PRIMARY KEY,
    request            INTEGER NOT NULL REFERENCES requests,
    position           INTEGER NOT NULL,
    solver             INTEGER NOT NULL REFERENCES solvers,
    host               TEXT NOT NULL,
    status             TEXT NOT NULL,
    trusted            INTEGER NOT NULL,
    cpu_s              REAL NOT NULL,
    wall_s             REAL NOT NULL,  -- without time spent suspended
    peak_bytes         INTEGER NOT NULL,
    launch_probability REAL NOT NULL
);
CREATE INDEX runs_of_check ON runs (request, position);
