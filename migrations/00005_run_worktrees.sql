-- +goose Up
-- What has become of the worktree that a run worked in. It is empty for a run that had none.
ALTER TABLE runs ADD COLUMN worktree TEXT NOT NULL DEFAULT '';
UPDATE runs SET worktree = 'open' WHERE EXISTS (SELECT 1 FROM worktrees WHERE name = runs.change AND instr(runs.workdir, detail ->> 'path') = 1);
