-- Rows are only ever added. An undo is one more change, which names the change that no longer counts.
CREATE TABLE changes (
    revision INTEGER PRIMARY KEY,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    action TEXT NOT NULL,
    source TEXT,
    undoes INTEGER UNIQUE REFERENCES changes
) STRICT;

CREATE TABLE rounds (
    round INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    strategy TEXT NOT NULL,
    model BLOB
) STRICT;

-- `aimed` and `predicted` are JSON objects, keyed by the user's headers.
CREATE TABLE experiments (
    id TEXT PRIMARY KEY,
    round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    aimed TEXT NOT NULL,
    predicted TEXT NOT NULL
) STRICT;

-- An id's latest report holds. `specimens` is a JSON list of as-made inputs and results.
CREATE TABLE reports (
    revision INTEGER NOT NULL REFERENCES changes,
    id TEXT NOT NULL,
    state TEXT NOT NULL,
    specimens TEXT NOT NULL,
    PRIMARY KEY (revision, id)
) STRICT;

-- A round whose sheet may not have been written yet, and the checksum of what stood at its path before.
CREATE TABLE handovers (
    revision INTEGER PRIMARY KEY REFERENCES changes ON DELETE CASCADE,
    path TEXT NOT NULL,
    checksum INTEGER
) STRICT;
