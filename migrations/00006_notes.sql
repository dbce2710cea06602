-- +goose Up
-- What a person added on letting a stage begin.
CREATE TABLE notes (
    id     INTEGER PRIMARY KEY,
    run_id TEXT    NOT NULL REFERENCES runs (id),
    stage  TEXT    NOT NULL,
    at     INTEGER NOT NULL,
    text   TEXT    NOT NULL
) STRICT;
CREATE INDEX notes_by_run ON notes (run_id);
CREATE INDEX rollbacks_by_run ON rollbacks (run_id);
