#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs one of Debian's own programs on something typical, under a profiler's command line.
# usage: real.sh python3|sqlite3|xz|openssl|busybox|gcc|shell [PROFILER...]

case $1 in
python3)
	exec "${@:2}" python3 "${0%/*}/mixed.py" 4s
	;;
sqlite3)
	exec "${@:2}" sqlite3 "db.$$" "
		create table t as with recursive n(i) as (select 1 union all select i + 1 from n limit 60000)
			select i, hex(randomblob(12)) as name, i * 7919 % 1009 as k from n;
		create index by_name on t(name);
		select count(*), max(datetime(a.i, 'unixepoch')) from t a join t b using (name) group by a.k limit 1;"
	;;
xz)
	exec "${@:2}" xz -9 -c "/usr/lib/$HOSTTYPE-linux-gnu/libc.so.6" >libc.xz
	;;
openssl)
	exec "${@:2}" openssl speed -seconds 1 -bytes 8192 sha256 sha512 aes-128-cbc ghash rsa2048 ecdsap256
	;;
busybox)
	# shellcheck disable=SC2016 # for the inner shell
	exec "${@:2}" busybox sh -c 'for applet in awk find gzip md5sum sed seq sort wc; do eval "$applet() { busybox $applet \"\$@\"; }"; done
		seq 30000 | awk "{ print \$1 * 7919 % 10007, \$1 }" | sort -n | sed "s/1\(.\)/\1/g" | gzip -9 | md5sum
		i=0; while [ $i -lt 10000 ]; do i=$((i + 1)); done; find /usr/include/linux -name "*.h" | wc -l'
	;;
gcc)
	exec "${@:2}" gcc -O2 -D_GNU_SOURCE -c -o object.o "${0%/*}/process.c"
	;;
shell)
	# At fixed addresses, an emulator need not translate each command's code anew.
	# shellcheck disable=SC2016 # for the inner shell
	exec setarch -R "${@:2}" sh -c 'for i in $(seq 250); do /bin/true; /bin/echo $i; uname; cat /etc/passwd; done'
	;;
esac
exit 2
