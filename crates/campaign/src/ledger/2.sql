-- The change that an undo or a redo is about. It succeeds `undoes`, which could name each change only once.
ALTER TABLE changes ADD COLUMN concerns INTEGER REFERENCES changes;
UPDATE changes SET concerns = undoes;

-- The revision in the stamp of the sheet that was recorded.
ALTER TABLE changes ADD COLUMN based_on INTEGER;

-- The composition's unit at the time, which headers such as `Si` do not tell.
ALTER TABLE changes ADD COLUMN unit TEXT;

-- A JSON object from the headers of all earlier changes to what they are called from here on.
ALTER TABLE changes ADD COLUMN renames TEXT;

-- A JSON list of the columns that were already filled when the round's sheet was written.
ALTER TABLE rounds ADD COLUMN prefilled TEXT;
