-- +goose Up
ALTER TABLE queue ADD COLUMN cause TEXT NOT NULL DEFAULT '';
UPDATE queue SET cause = 'handed-over' WHERE reason LIKE 'it waits on you in the Inbox%';
UPDATE queue SET cause = 'safeguards-lost' WHERE reason LIKE 'it was queued with %';
