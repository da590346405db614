-- SPDX-License-Identifier: GPL-2.0
-- What sqlite3 runs while it is measured, which is never profiled.
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, amount REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 8000)
	INSERT INTO orders SELECT i, 'customer ' || (i * 7919 % 997), i * 31 % 1000 / 10.0 FROM n;
CREATE INDEX by_customer ON orders (customer, amount);
SELECT customer, count(*), sum(amount) FROM orders GROUP BY 1 ORDER BY 3 DESC LIMIT 1;
SELECT count(*) FROM orders a JOIN orders b USING (customer) WHERE a.amount > b.amount + 50;
DROP TABLE orders;
