CREATE TABLE programs (
    digest TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    body TEXT NOT NULL
);

-- A row changes only when its run's state does, which saves a page write on every step.
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    flow TEXT NOT NULL,
    file TEXT NOT NULL,
    program TEXT NOT NULL,
    scope TEXT NOT NULL,
    labels TEXT NOT NULL,
    state TEXT NOT NULL,
    started_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    head TEXT NOT NULL
);

CREATE INDEX running ON runs (file) WHERE state = 'running';

CREATE TABLE events (
    run INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (run, seq)
) WITHOUT ROWID;

-- What people ask of a run, for whichever process holds it. `step` is empty for a cancellation.
CREATE TABLE requests (
    run INTEGER NOT NULL,
    step TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, step)
) WITHOUT ROWID;
