-- A ledger of format 1.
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

CREATE TABLE experiments (
    id TEXT PRIMARY KEY,
    round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    aimed TEXT NOT NULL,
    predicted TEXT NOT NULL
) STRICT;

CREATE TABLE reports (
    revision INTEGER NOT NULL REFERENCES changes,
    id TEXT NOT NULL,
    state TEXT NOT NULL,
    specimens TEXT NOT NULL,
    PRIMARY KEY (revision, id)
) STRICT;

CREATE TABLE handovers (
    revision INTEGER PRIMARY KEY REFERENCES changes ON DELETE CASCADE,
    path TEXT NOT NULL,
    checksum INTEGER
) STRICT;

PRAGMA user_version = 1;
INSERT INTO changes VALUES
    (1, '2027-01-02T09:00:00Z', 'issue', 'next.xlsx', NULL),
    (2, '2027-01-05T09:00:00Z', 'record', 'next.xlsx', NULL),
    (3, '2027-01-06T09:00:00Z', 'record', 'wrong.xlsx', NULL),
    (4, '2027-01-06T09:05:00Z', 'undo', NULL, 3);
INSERT INTO rounds VALUES (1, 1, 'auto', NULL);
INSERT INTO experiments VALUES
    ('R1-01', 1, '{"Si":1.5,"Mg":1.0,"quench":"water","Al":97.5}', '{"HV":{"mean":67.0,"low":60.0,"high":74.0}}'),
    ('R1-02', 1, '{"Si":2.5,"Mg":2.0,"quench":"air","Al":95.5}', '{}'),
    ('R1-03', 1, '{"Si":3.5,"Mg":3.0,"quench":"air","Al":null}', '{}');
INSERT INTO reports VALUES
    (2, 'R1-01', 'measured', '[{"made":{"Si":1.62,"Mg":1.0,"quench":"water","Al":97.5},"results":{"HV":{"value":70.0,"bound":null,"readings":{"squares":2.0,"freedom":2.0,"count":3.0}}}}]'),
    (2, 'R1-02', 'failed', '[]'),
    (2, 'mine', 'measured', '[{"made":{"Si":5.0,"Mg":5.0,"quench":"air"},"results":{"HV":{"value":99.0,"bound":"above","readings":{"squares":0.0,"freedom":0.0,"count":0.0}}}}]'),
    (3, 'R1-03', 'skipped', '[]');
