-- +goose Up
-- What has become of the worktree that a run worked in. It is empty for a run that had none.
ALTER TABLE runs ADD COLUMN worktree TEXT NOT NULL DEFAULT '';
