-- SPDX-License-Identifier: GPL-2.0
-- What sqlite3 runs while it is profiled.
CREATE TABLE parts (id INTEGER PRIMARY KEY, name TEXT, kind INTEGER, weight REAL);
CREATE TABLE stock (part INTEGER, site TEXT, count INTEGER);
CREATE INDEX by_part ON stock (part);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 15000)
	INSERT INTO parts SELECT i, printf('part-%x', i * 104729 % 65521), i % 37, i % 500 / 8.0 FROM n;
INSERT INTO stock SELECT id * 13 % 15000, 'site ' || id % 20, id % 90 FROM parts;
CREATE INDEX by_name ON parts (name);
SELECT kind, avg(weight), max(name) FROM parts GROUP BY kind ORDER BY 2, 1 LIMIT 2;
SELECT site, sum(count * weight) FROM parts JOIN stock ON part = id WHERE kind < 30 GROUP BY 1 LIMIT 2;
SELECT count(*) FROM parts WHERE name LIKE '%a_c%' OR id IN (SELECT part FROM stock WHERE count > 70);
SELECT count(DISTINCT substr(name, 6, 3)) FROM parts WHERE name BETWEEN 'part-2' AND 'part-e';
SELECT count(*) FROM stock a JOIN stock b ON b.part BETWEEN a.part AND a.part + 5 WHERE a.count < b.count;
UPDATE stock SET count = count + 1, part = part + 1 WHERE part % 3 = 0;
DELETE FROM parts WHERE kind % 4 = 1;
SELECT name FROM parts ORDER BY weight DESC, name LIMIT 2 OFFSET 5000;
