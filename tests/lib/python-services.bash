# SPDX-License-Identifier: GPL-2.0
# Python as services run it. Needs python.bash. Boot with --shift 2, which the amounts of work suit.

# The guest's scripts. A service says when it is ready, and is then left to block.
# shellcheck disable=SC2016
SERVICES_START='start_service() {
	rm -f /tmp/said
	"$@" >/tmp/said &
	until [ -s /tmp/said ]; do sleep 0.1; done
	sleep 0.2
}
# The first Python spins in the kernel until that has random numbers.
python3 -S -c ""'

# What depends on the version of Python.
# shellcheck disable=SC2016
SERVICES_OF_A_VERSION='start_service python3 hung.py
step stacks time -f %e opstack -p python3
kill $!
step gil operf -d /out/gil --wall python3 gil.py 1
step aio operf -d /out/aio --wall python3 aio.py 60 2
step nested operf --top=0 -d /out/nested -F 2000 python3 -S nested.py'

# shellcheck disable=SC2016
SERVICES='printf "#!/bin/sh\npython3 -S chain.py 30\nenv A=1 embedded -S chain.py 30\n" >start.sh
chmod +x start.sh
step started operf -d /out/started --cpu-budget=off ./start.sh

start_service python3 -S prefork.py
step prefork operf -d /out/prefork -F 4000 -p $! sleep 0.3
kill $!

# No name gives this one away, and it has blocked before the daemon can learn what it is.
cp /usr/bin/python3.11 /usr/bin/appliance
start_service appliance hung.py
step hung operf --top=0 -d /out/hung --wall -p $! sleep 1
kill $!

start_service embedded hung.py remapped
step remapped operf --top=0 -d /out/remapped --wall -p $! sleep 1
kill $!

./waits shares 100000 &
step native opstack --pid $!
kill $!
step absent opstack -p nothing
step left ls /tmp'

# audited SESSION KEY [ARG...]: a figure of the audit of Python's frames.
audited() {
	report "$1" --format=json "${@:3}" 2>/dev/null |
		python3 -c 'import json, sys; print(json.load(sys.stdin)["trust"]["audit"]["python"][sys.argv[1]])' "$2"
}

line_of() { grep -n "$2" "$TOP/tests/python/programs/$1" | cut -d : -f 1; }

assert_stacks_of_deadlock() {
	local function
	load_step stacks
	assert_equal "$status" 0
	for function in post_entry roll_journal; do
		assert_contains "$output" "    $function (hung.py:$(line_of hung.py "stuck in $function"))"
	done
	assert_equal "$(sed -n 's/^  Thread [0-9]* //p' <<<"$output")" \
		'"python3", asleep'$'\n''"journal-roller-number-1", asleep'
	assert_contains "$output" '(libc.so.6)'
}

# assert_hung SESSION: every sample of each thread has its function, from the first.
assert_hung() {
	local all
	all=$(python_samples "$1" '' event:WALL state:all)
	assert_between "$all" 200 400
	assert_equal "$(python_samples "$1" ';(post_entry|roll_journal) ' event:WALL state:all)" "$all"
}

# At each tick, one of the three holds the GIL. A thread that has just given it up may want a CPU first.
assert_gil() {
	local crunchers='thread:cruncher-of-numbers-?' number
	assert_share "$(python_samples gil ';crunch ' event:WALL "$crunchers" state:gil)" \
		"$(python_samples gil ';crunch ' event:WALL "$crunchers")" 60..67 10 1
	for number in 1 2 3; do
		assert_between "$(python_samples gil ';crunch ' event:WALL "thread:cruncher-of-numbers-$number")" 50 130
	done
	assert_between "$(python_samples gil '[;.]wait ' event:WALL thread:Fühler state:asleep,dormant)" 50 130
	load_step gil
	assert_contains "$stderr" 'io       gil      thread'
	assert_contains "$stderr" ' python3/cruncher-of-numbers-2'
	assert_contains "$stderr" '% gil in crunch'
}

# Each sleep overruns by a millisecond or two.
assert_tasks() {
	local handle
	handle=$(python_samples aio '^[^;]*;main .aio.py.;handle ' event:WALL_TASKS)
	assert_share "$(python_samples aio ';handle .aio.py.;query_db .aio.py.;sleep ' event:WALL_TASKS state:suspended)" \
		"$handle" 74..75 4 60
	assert_share "$(python_samples aio ';handle .aio.py.;write_log ' event:WALL_TASKS state:asleep)" "$handle" 19..20 4 60
	assert_share "$(python_samples aio '^[^;]*;listen .aio.py.;messages .aio.py.;(Event.)?wait ' event:WALL_TASKS)" \
		"$(python_samples aio '' event:WALL_TASKS)" 66..67 3 1
	# The thread's own time is whole, and has none of the tasks'.
	assert_lacks "$(warnings aio event:WALL)" 'accounted for'
	assert_between "$(python_samples aio '' event:WALL)" "$((handle - 20))" "$((handle * 5 / 2))"
	load_step aio
	assert_contains "$stderr" '% suspended in query_db'
}

assert_nested() {
	local inside
	inside=$(python_samples nested ';delegate .nested.py.;.*inside ')
	assert_between "$inside" 20 2000
	assert_equal "$(python_samples nested 'inside ')" "$inside"
}

assert_started() {
	load_step started
	assert_contains "$stderr" ' leaf'
	assert_between "$(python_samples started '^python3.11;.*;leaf ')" 5 5000
	assert_between "$(python_samples started '^embedded;.*;leaf ')" 5 5000
	assert_equal "$(audited started not_yet_found)" 0
}

assert_prefork() {
	local render all
	render=$(python_samples prefork ';serve .prefork.py.;render ')
	all=$(python_samples prefork ';serve .prefork.py.;(render|parse) ')
	assert_share "$render" "$all" 75..77 10
	TRULY=99.7 assert_mostly "$(audited prefork with_frames)" "$(audited prefork samples)" 97
	load_step prefork
	assert_between "$(sed -n 's/.* s on a CPU (\([0-9]*\)%).*/\1/p' <<<"$stderr")" 50 110
}
