-- A configuration is identified by its flags too, so that runs under other flags are kept apart.
-- They are NULL for imported runs. A row from before this migration gets the flags of the installed
-- configuration with its name and version, when the daemon starts.
CREATE TABLE solvers_with_flags (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL,
    version  TEXT NOT NULL,
    imported INTEGER NOT NULL,  -- it ran elsewhere, and is not the installed solver of that name
    flags    TEXT,
    UNIQUE (name, version, imported, flags)
);
INSERT INTO solvers_with_flags SELECT id, name, version, imported, NULL FROM solvers;
DROP TABLE solvers;
ALTER TABLE solvers_with_flags RENAME TO solvers;

-- In audits.eligible, a line that is written from now on has the flags right after the version.
