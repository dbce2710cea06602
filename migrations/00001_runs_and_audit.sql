-- Times are milliseconds since the Unix epoch.

-- +goose Up
CREATE TABLE runs (
    seq        INTEGER PRIMARY KEY,
    id         TEXT    NOT NULL UNIQUE,
    change     TEXT    NOT NULL,
    workdir    TEXT    NOT NULL,
    origin     TEXT    NOT NULL,
    host       TEXT    NOT NULL,
    pid        INTEGER NOT NULL,
    author     TEXT    NOT NULL,
    pause      TEXT    NOT NULL,
    started_at INTEGER NOT NULL,
    public_key BLOB    NOT NULL,
    signature  BLOB    NOT NULL,
    progress   TEXT    NOT NULL,
    outcome    TEXT    NOT NULL DEFAULT '',
    reason     TEXT    NOT NULL DEFAULT '',
    ended_by   TEXT    NOT NULL DEFAULT '',
    ceiling    TEXT    NOT NULL DEFAULT '',
    waits_on   TEXT    NOT NULL DEFAULT '',
    ended_at   INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX runs_by_change ON runs (change, seq);
CREATE INDEX runs_by_outcome ON runs (outcome, seq);

CREATE TABLE attempts (
    id         INTEGER PRIMARY KEY,
    run_id     TEXT    NOT NULL REFERENCES runs (id),
    stage      TEXT    NOT NULL,
    number     INTEGER NOT NULL,
    agent      TEXT    NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER NOT NULL DEFAULT 0,
    result     TEXT    NOT NULL DEFAULT '',
    judged     TEXT    NOT NULL DEFAULT '',
    detail     TEXT    NOT NULL DEFAULT '',
    usage      TEXT    NOT NULL DEFAULT '{}'
) STRICT;
CREATE INDEX attempts_by_run ON attempts (run_id, id);

CREATE TABLE requests (
    seq        INTEGER PRIMARY KEY,
    run_id     TEXT NOT NULL REFERENCES runs (id),
    payload    BLOB NOT NULL,
    public_key BLOB NOT NULL,
    signature  BLOB NOT NULL,
    state      TEXT NOT NULL DEFAULT 'pending',
    reply      TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX requests_by_run ON requests (run_id, state, seq);

-- Every key seen on a valid signature. A label makes it an enrolled one.
CREATE TABLE keys (
    id          TEXT PRIMARY KEY,
    public_key  BLOB    NOT NULL,
    author      TEXT    NOT NULL,
    host        TEXT    NOT NULL,
    seen_at     INTEGER NOT NULL,
    label       TEXT    NOT NULL DEFAULT '',
    enrolled_at INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Hashes of one-time links and of the browser sessions that they were traded for.
CREATE TABLE passes (
    hash       BLOB PRIMARY KEY,
    kind       TEXT    NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE audit (
    seq      INTEGER PRIMARY KEY,
    at       INTEGER NOT NULL,
    action   TEXT    NOT NULL,
    actor    TEXT    NOT NULL,
    key_id   TEXT    NOT NULL,
    run_id   TEXT    NOT NULL,
    change   TEXT    NOT NULL,
    stage    TEXT    NOT NULL,
    detail   TEXT    NOT NULL,
    facts    TEXT    NOT NULL, -- JSON or empty; it is hashed, so new kinds of fact need no new column
    previous TEXT    NOT NULL,
    hash     TEXT    NOT NULL
) STRICT;
CREATE INDEX audit_by_change ON audit (change, seq);
CREATE INDEX audit_by_run ON audit (run_id, seq);
CREATE INDEX audit_by_action ON audit (action, seq);

-- +goose StatementBegin
CREATE TRIGGER audit_is_never_edited BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER audit_is_never_shortened BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
-- +goose StatementEnd
