BEGIN TRANSACTION;
CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT, checksum TEXT, used INTEGER);
INSERT INTO "entries" VALUES('key','settled:a: b','1e4cec9850e55244bba7aea3e88bbea6',1.79887968266233921055e+09);
COMMIT;
PRAGMA user_version = 1;
