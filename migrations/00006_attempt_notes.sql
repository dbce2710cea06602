-- +goose Up
-- What a person added on letting the stage begin.
ALTER TABLE attempts ADD COLUMN note TEXT NOT NULL DEFAULT '';
CREATE INDEX rollbacks_by_run ON rollbacks (run_id);
