#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests that need the packages of tools/guest/service-packages: PostgreSQL and jemalloc.
. "${0%/*}/../lib/recording.sh"
. "${0%/*}/../lib/heap.sh"
. "${0%/*}/../lib/manual.sh"

PAGE=Documentation/howto/postgresql.md
DATABASE=/tmp/database
export PATH=/usr/lib/postgresql/15/bin:$PATH PGHOST=$DATABASE PGUSER=postgres PAGER=cat PGDATA=$DATABASE/data

as_nobody() {
	setpriv --reuid nobody --regid nogroup --clear-groups env -C / "$@"
}

stop_database() {
	as_nobody pg_ctl stop --mode immediate --silent
	rm -r "$DATABASE"
}

# The server listens on a socket in its own directory, and on no network.
start_database() {
	install -d -o nobody "$DATABASE"
	succeed as_nobody initdb --no-sync --no-locale --auth trust --username postgres
	succeed as_nobody pg_ctl start --wait --log "$DATABASE/log" --options "-k $DATABASE -h ''"
	defer stop_database
}

test_postgresql() {
	local table

	needs kprobe uprobe off-cpu
	cp -r "$W/manual/." .
	start_database
	follow "$PAGE" 'Which files it syncs, and from where'
	table=$(psql -Atc "SELECT pg_relation_filenode('orders')")
	expect_finding 'kstrobe report' " CreateCheckPoint\\n.*\\[file=$table\\]"
	expect_finding 'kstrobe report' ' XLogFlush\n.*\[file=000000010000000000000001\]'

	follow "$PAGE" 'Which statements are slowest, and why'
	expect_finding 'kstrobe report' 'Values\n[^\n]* sql="SELECT count\(\*\) FROM orders a, orders b '
	expect_finding 'kstrobe report' '\n +[0-9.]+% +[5-9][0-9]\.[^\n]* textregexeq\n'

	follow "$PAGE" "Use the server's own probes"
}

test_jemalloc() {
	expect_heap_of env LD_PRELOAD=libjemalloc.so.2 "$W/heap"
}

run_tests
