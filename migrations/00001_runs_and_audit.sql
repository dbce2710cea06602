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
    usage      TEXT    NOT NULL DEFAULT '{}',
    task       TEXT    NOT NULL DEFAULT '',
    base       TEXT    NOT NULL DEFAULT '',
    before     TEXT    NOT NULL DEFAULT '',
    after      TEXT    NOT NULL DEFAULT '',
    survey     TEXT    NOT NULL DEFAULT '' -- what the guard saw at the start, until it has looked again
) STRICT;
CREATE INDEX attempts_by_run ON attempts (run_id, id);
CREATE INDEX attempts_to_inspect ON attempts (id) WHERE survey != '';

-- attempt_id is 0 for a check that ran before apply.
CREATE TABLE checks (
    id         INTEGER PRIMARY KEY,
    run_id     TEXT    NOT NULL REFERENCES runs (id),
    attempt_id INTEGER NOT NULL,
    name       TEXT    NOT NULL,
    command    TEXT    NOT NULL,
    failure    TEXT    NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX checks_by_run ON checks (run_id, id);

CREATE TABLE findings (
    id         INTEGER PRIMARY KEY,
    run_id     TEXT    NOT NULL REFERENCES runs (id),
    attempt_id INTEGER NOT NULL,
    stage      TEXT    NOT NULL,
    fault      TEXT    NOT NULL,
    state      TEXT    NOT NULL,
    plea       TEXT    NOT NULL DEFAULT '',
    ruling     TEXT    NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX findings_by_run ON findings (run_id, id);

CREATE TABLE holds (
    id       INTEGER PRIMARY KEY,
    run_id   TEXT    NOT NULL REFERENCES runs (id),
    stage    TEXT    NOT NULL,
    kind     TEXT    NOT NULL,
    summary  TEXT    NOT NULL,
    subject  TEXT    NOT NULL,
    at       INTEGER NOT NULL,
    decision TEXT    NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX holds_by_run ON holds (run_id, id);

-- What specdeck itself wrote to a guarded file, as digests.
CREATE TABLE writes (
    seq    INTEGER PRIMARY KEY,
    at     INTEGER NOT NULL,
    run_id TEXT    NOT NULL,
    name   TEXT    NOT NULL,
    before TEXT    NOT NULL,
    after  TEXT    NOT NULL
) STRICT;

-- Comments that have not been sent yet.
CREATE TABLE comments (
    id      INTEGER PRIMARY KEY,
    run_id  TEXT    NOT NULL REFERENCES runs (id),
    comment TEXT    NOT NULL
) STRICT;

CREATE TABLE rollbacks (
    id     INTEGER PRIMARY KEY,
    run_id TEXT    NOT NULL REFERENCES runs (id),
    at     INTEGER NOT NULL,
    detail TEXT    NOT NULL,
    before TEXT    NOT NULL,
    after  TEXT    NOT NULL DEFAULT '',
    files  TEXT    NOT NULL
) STRICT;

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
