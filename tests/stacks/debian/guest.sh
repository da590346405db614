# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Work for Debian's own programs. Each function takes a number of rounds.

run_lua() { lua5.4 /work/debian/strings.lua "$1"; }
run_python() { python3.11 /work/debian/records.py $((2 * $1)); }
run_sqlite() { /work/orders $(($1 / 50)); }

run_redis() {
	redis-server --port 0 --unixsocket /tmp/redis --save '' >/dev/null &
	until [ -S /tmp/redis ]; do sleep 1 && kill -0 $! || return; done
	redis-benchmark -s /tmp/redis -q -P 16 -c 4 -r 10000 -n $((100 * $1)) -t set,get,lpush,zadd,hset >/dev/null
	redis-cli -s /tmp/redis shutdown
	wait $!
}
