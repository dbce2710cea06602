-- +goose Up
-- What undoing a rollback must know of it.
ALTER TABLE rollbacks ADD COLUMN facts TEXT NOT NULL DEFAULT '{}';
