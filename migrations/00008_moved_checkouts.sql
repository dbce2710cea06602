-- +goose Up
-- A run's workdir is signed, and so stays as it is when its folder moves.
ALTER TABLE runs ADD COLUMN moved_to TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN place TEXT GENERATED ALWAYS AS (iif(moved_to = '', workdir, moved_to)) VIRTUAL;

-- The folders that runs have worked in, by the mark of the checkout, which outlasts a move.
CREATE TABLE places (
    checkout TEXT NOT NULL,
    dir      TEXT NOT NULL,
    PRIMARY KEY (checkout, dir)
) STRICT;
