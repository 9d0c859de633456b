#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs one of the survey's programs on something typical, under a profiler's command line.
# tools/guest/survey-packages has their packages, and real.sh has the programs that need none.
# usage: survey.sh [PROGRAM [PROFILER...]]; with no argument, it lists the programs.
# shellcheck disable=SC2016,SC2317 # the quoted code is for other interpreters, and programs are run by name
set -e

HERE=$(realpath "${0%/*}")
PROFILER=("${@:2}")
LIBRARIES=/usr/lib/$HOSTTYPE-linux-gnu
# The guest's packages are only unpacked, so they lack the links of Debian's alternatives.
export LD_LIBRARY_PATH=$LIBRARIES/openblas-pthread

profile() {
	exec "${PROFILER[@]}" "$@"
}

# profile_server PORT CLIENT SERVER...: the client's command runs once the port is open, and is not
# profiled. It then ends the server, which is a child of this process by then.
profile_server() {
	{
		until : <>"/dev/tcp/127.0.0.1/$1"; do sleep 0.5; done 2>/dev/null
		$2 || true
		pkill -P $$ -x "$3"
	} &
	profile "${@:3}"
}

run_postgresql() {
	local as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups) bin=/usr/lib/postgresql/15/bin

	chmod 777 .
	[[ -d data ]] || "${as_nobody[@]}" $bin/initdb --no-sync --no-locale data
	profile "${as_nobody[@]}" $bin/postgres --single -F -D data postgres <<-'EOF'
		create temp table t as select i, md5(i::text) as name, i * 7919 % 1009 as k from generate_series(1, 40000) i;
		create index on t(name);
		select k, max(to_jsonb(a)::text) from t a join t b using (name, k) where name ~ 'a.*b' group by k limit 1;
	EOF
}

run_redis() {
	profile_server 6379 'redis-benchmark -q -n 5000 -P 16 -r 10000 -t set,lpush,zadd,lrange_100' redis-server --save ''
}

run_nginx() {
	cat >nginx.conf <<-EOF
		daemon off; user root; pid $PWD/pid; events {}
		http { access_log $PWD/log; gzip on; gzip_types *; gzip_http_version 1.0;
			client_body_temp_path $PWD/t; proxy_temp_path $PWD/t; fastcgi_temp_path $PWD/t;
			uwsgi_temp_path $PWD/t; scgi_temp_path $PWD/t; server { listen 127.0.0.1:8080; root /etc; } }
	EOF
	profile_server 8080 'ab -n 1500 -c 4 -H Accept-Encoding:gzip http://127.0.0.1:8080/passwd' \
		nginx -e stderr -c "$PWD/nginx.conf"
}

run_caddy() {
	profile_server 8080 'ab -n 1000 -c 4 http://127.0.0.1:8080/passwd' \
		caddy file-server --listen 127.0.0.1:8080 --root /etc
}

run_clang() {
	profile clang-14 -O2 -D_GNU_SOURCE -c -o object.o "$HERE/process.c"
}

run_ocaml() {
	cp /usr/lib/ocaml/format.ml copy.ml
	profile ocamlopt.opt -c copy.ml
}

run_pascal() {
	{
		seq 1500 | sed 's/.*/function f&(n: longint): longint; begin f& := n * & + n div 7 end;/'
		echo 'begin end.'
	} >many.pas
	profile "$LIBRARIES"/fpc/*/ppc* -O2 -s "-Fu$(echo "$LIBRARIES"/fpc/*/units/*/rtl)" many.pas
}

run_shellcheck() {
	profile shellcheck -S error "$HERE/real.sh" "$0"
}

run_javac() {
	profile javac -d . "$HERE"/java/{Chain,Work}.java
}

run_node() {
	profile node "$HERE/chain.js"
}

run_node_jitdump() {
	profile node --perf-prof "$HERE/chain.js"
}

run_erlang() {
	profile erl -noshell -eval 'lists:sort([erlang:phash2(X) || X <- lists:seq(1, 100000)]), halt().'
}

run_guile() {
	profile guile-3.0 -c '(sort (map (lambda (i) (number->string (* i 7919))) (iota 50000)) string<?)'
}

run_sbcl() {
	profile sbcl --non-interactive --eval '(length (sort (loop for i below 100000 collect (format nil "~x" (* i 7919))) (function string<)))'
}

LUA='local t = {} for i = 1, N do t[i % 5000 + 1] = ("%x"):format(i * 7919):upper():gsub("A", "b") end table.sort(t)
	local s = 0 for i = 1, N * 100 do s = s + i % 7 end'

run_lua() {
	profile lua5.4 -e "N = 100000 $LUA"
}

run_luajit() {
	profile luajit -e "N = 300000 $LUA"
}

run_luajit_off() {
	profile luajit -joff -e "N = 100000 $LUA"
}

run_perl() {
	profile perl -e 'my %h; $h{sprintf "%x", $_ * 7919} = join "-", "a$_" =~ /(\w)(\d)/ for 1 .. 60000; my @s = sort keys %h'
}

run_php() {
	profile php8.2 -r 'for ($i = 0; $i < 100000; $i++) $h[md5($i)] = preg_replace("/1(\d)/", "x$1", json_encode([$i])); ksort($h);'
}

run_ruby() {
	profile ruby -e 'p (1..60000).map { |i| (i * 7919).to_s(16).sub(/a(.)/) { $1 } }.each_slice(3).lazy.map(&:join).to_a.sort.size'
}

run_pypy() {
	profile pypy3 "$HERE/mixed.py" 1s
}

run_ctypes() {
	profile python3 -c 'from ctypes import *
compare = CFUNCTYPE(c_int, POINTER(c_int), POINTER(c_int))(lambda a, b: a[0] - b[0])
CDLL(None).qsort((c_int * 8000)(*(i * 7919 % 8009 for i in range(8000))), 8000, 4, compare)'
}

# OpenBLAS does not know the emulator's CPU, and would choose code that no real one runs.
[[ $HOSTTYPE != x86_64 ]] || export OPENBLAS_CORETYPE=Haswell

run_dgemm() {
	profile python3 -S -c 'from ctypes import *; n = 500; a, c = ((c_double * n * n)() for _ in "ac"); one = c_double(1)
for _ in range(10): CDLL("libopenblas.so.0").cblas_dgemm(101, 111, 111, n, n, n, one, a, n, a, n, one, c, n)'
}

run_numpy() {
	profile python3 -c 'import numpy; a = numpy.random.rand(300, 300); numpy.linalg.inv(a @ a); numpy.fft.fft2(a); numpy.sort(a)'
}

run_ffmpeg() {
	profile ffmpeg -v error -y -f lavfi -i testsrc2=size=320x240:duration=0.5 -c:v libx264 -preset veryfast out.mp4
}

run_dav1d() {
	[[ -e long.ivf ]] || {
		ffmpeg -v error -f lavfi -i testsrc2=size=160x120:duration=0.3 -c:v libaom-av1 -cpu-used 8 -usage realtime short.ivf
		ffmpeg -v error -stream_loop 40 -i short.ivf -c copy long.ivf
	}
	profile dav1d -q -i long.ivf --muxer null -o /dev/null
}

run_ripgrep() {
	profile rg -c '\w+\s+\w+\(.*int\b' /usr/include/{linux,*-linux-gnu}
}

run_fzf() {
	cat /usr/include/linux/[a-m]*.h >lines
	profile fzf --filter 'def max sz' <lines
}

run_git() {
	rm -rf tree
	mkdir tree
	cp /usr/include/linux/[a-i]*.h tree
	profile sh -c 'cd tree && git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a && git gc -q'
}

run_gpg() {
	profile gpg --batch --yes --passphrase secret --s2k-count 65536 --symmetric -o secret "$LIBRARIES/libcrypto.so.3"
}

run_openssl() {
	profile sh -c 'for job in sha256 sha512 "enc -aes-128-cbc -pbkdf2 -k secret" "enc -chacha20 -pbkdf2 -k secret"; do
		cat "$1" "$1" "$1" | openssl $job >/dev/null; done; openssl req -new -x509 -nodes -subj /CN=a -keyout key' sh "$LIBRARIES/libcrypto.so.3"
}

run_zstd() {
	profile sh -c 'zstd -q -9 -T2 -c "$1" | zstd -q -t' sh "$LIBRARIES/libcrypto.so.3"
}

# No package does these things by itself, so they are the test suite's own programs.

run_cgo() {
	profile "$HERE/cgo"
}

run_makecontext() {
	ROUNDS=2000000 profile "$HERE/fibers" swapping
}

run_copied_code() {
	WORK_MS=1500 profile "$HERE/remapped"
}

run_crash_handler() {
	WORK_MS=1500 profile "$HERE/signals" bad_calls
}

if (($# == 0)); then
	echo python3 sqlite3 xz gcc shell "$(declare -F | sed -n 's/.* run_//p')"
elif declare -F "run_$1" >/dev/null; then
	"run_$1"
else
	exec "$HERE/real.sh" "$@"
fi
