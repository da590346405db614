# SPDX-License-Identifier: GPL-2.0
# Python on a board. Needs programs.bash and stacks.bash.

PYTHON_FUNCTIONS='main|estimate|throw_dart|next_seed|is_inside'
JUDGE=$TOP/tests/python/judge

# boot_python BOARD ARCH [VERSION [OPTION...]] <SCRIPT: with the package, the manual's example and
# tests/python/programs. "embedded" is the same interpreter, as a library.
boot_python() {
	local root=$WORK/python-$1-${3:-3.13}
	"$TOP/tests/python/make-root" "${3:-3.13}" "$2" "$root"
	# Or the first Python would spend seconds gathering entropy.
	boot "$1" --tools --append random.trust_bootloader=on --add "$root:/" "${@:4}"
}

judge_python() { /usr/bin/python3 "$JUDGE" "$@"; }

# calls_of PSTATS FUNCTION, and its cumulative time.
calls_of() { judge_python row "$@" | cut -d ' ' -f 1; }
seconds_of() { judge_python row "$@" | cut -d ' ' -f 2; }

folded_python() { report "$1" --format=folded --fold-python 2>/dev/null; }

# python_samples SESSION PATTERN [ARG...]: of the folded stacks that match.
python_samples() {
	report "$1" --format=folded --fold-python "${@:3}" 2>/dev/null |
		PATTERN=$2 awk '$0 ~ ENVIRON["PATTERN"] { n += $NF } END { print n + 0 }'
}

# assert_chain SESSION SAMPLES [PERCENT TRULY]: no false stack among that many, and 99% are whole.
assert_chain() {
	local counts
	counts=$(folded_python "$1" | "$JUDGE" chain) || return
	assert_between "${counts#* }" "$2" 100000000 &&
		TRULY=${4:-99.5} assert_mostly "${counts% *}" "${counts#* }" "${3:-99}"
}

assert_recompiled() {
	local named
	named=$(folded_python "$1" | "$JUDGE" recompile) && assert_between "$named" 1000 100000000
}

# assert_lines SESSION ROUNDS: lines.py's, in opannotate.
assert_lines() {
	local listing many few
	listing=$(loudly opannotate --session-dir="$OUT/$1" --root="$OUT/root" --source lines.py)
	many=$(awk '/sum\(MANY\)/ { print $3 }' <<<"$listing")
	few=$(awk '/sum\(FEW\)/ { print $3 }' <<<"$listing")
	assert_share "$many" $((many + few)) 74.7..75.3 3 "$2"
}

# The guest's script for assert_counts.
# shellcheck disable=SC2016
COUNTING='for run in "monte_carlo 3000" "julia 12" "recursive 14"; do
	set -- $run
	python3 -m oprofile --calls -o /out/$1.ours $1.py $2
	python3 -m cProfile -o /out/$1.theirs $1.py $2
	python3 -m oprofile -l -o /out/$1.ours.lprof $1.py $2
	[ ! -e /usr/bin/kernprof ] || python3 peer_hits.py /out/$1.theirs.lprof $1.py $2
done >/out/counting 2>&1 || cat /out/counting'

# assert_counts calls|hits
assert_counts() {
	local program compared suffix=${1/calls/}
	for program in monte_carlo julia recursive; do
		compared=$("$JUDGE" "$1" "$OUT/$program".{ours,theirs}"${suffix:+.lprof}") &&
			assert_between "$compared" 5 1000 || return
	done
}

# ranking FILE: the example's functions in a pstats file, by cumulative time.
ranking() {
	python3 -c "import pstats, sys; pstats.Stats(sys.argv[1]).sort_stats('cumtime').print_stats()" "$1" |
		grep -oE "pi.py:[0-9]+\(($PYTHON_FUNCTIONS)\)"
}

assert_python_stacks_whole() {
	assert_stacks pi 98 'next_seed .pi.py.' \
		'^python3.13;[^[].*;<module> .pi.py.;.*;main .pi.py.;.*;estimate .pi.py.;.*;throw_dart .pi.py.;.*;next_seed'
}

# The guest's script for assert_shares. A first run of Python compiles the package. $rounds repeats
# the imports, which are so brief that one burst of the daemon's work can move their shares.
# shellcheck disable=SC2016
TIMING='python3 -c "import oprofile.program, stopwatch"
for program in sleepy imports sub cfuncs; do
	step $program.bare python3 $program.py ${rounds:-1}
	step $program python3 -m oprofile -o /out/$program.pstats $program.py ${rounds:-1}
done'

# assert_shares: each function's share is within 5 points of what the bare program timed, and no
# time is missing from the whole. Every period has a sample, so only the ends of a call are uncertain.
assert_shares() {
	local program verdict
	for program in sleepy imports sub cfuncs; do
		verdict=$(judge_python shares "$OUT/$program".{bare.out,pstats}) || return
		echo "$program: $verdict"
		assert_between "${verdict% *}" 0 5 && assert_between "${verdict#* }" 0.9 2 || return
	done
}
