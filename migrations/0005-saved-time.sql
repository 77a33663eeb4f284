-- For a check that the cache answered, how long it once took.
ALTER TABLE checks ADD COLUMN saved_s REAL NOT NULL DEFAULT 0;
