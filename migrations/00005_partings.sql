-- +goose Up
-- What became of a run's worktree, without reading all else that was audited under its change's name.
CREATE INDEX audit_partings ON audit (change, at) WHERE action IN ('change-landed', 'worktree-removed');
