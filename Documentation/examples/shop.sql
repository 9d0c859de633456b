-- SPDX-License-Identifier: GPL-2.0-only
-- A day in a shop, which the how-to pages on PostgreSQL profile.
DROP TABLE IF EXISTS orders;
CREATE TABLE orders (id int PRIMARY KEY, note text);
INSERT INTO orders SELECT n, repeat('a', 30) || n FROM generate_series(1, 2000) n;
SELECT count(*) FROM orders WHERE id = 7;
SELECT count(*) FROM orders WHERE id < 50;
SELECT count(*) FROM orders a, orders b WHERE b.id < 150 AND a.note ~ ('(a|b)+c' || b.id % 2);
UPDATE orders SET note = 'paid' WHERE id = 7;
CHECKPOINT;
