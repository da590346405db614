#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A seeded run of each fuzzer. FUZZ_RUNS makes it longer.

load ../lib/common

fuzz() {
	run -0 "$TOP/tests/fuzz/run" "$1" -seed="${OPROFILE_SEED:-1}" -runs="${FUZZ_RUNS:-10000}"
	assert_contains "$output" "Done ${FUZZ_RUNS:-10000} runs"
}

@test "the stream reader" { fuzz stream; }
@test "the session reader" { fuzz session; }
@test "the timeline reader" { fuzz timeline; }
@test "the JIT map reader" { fuzz jit_map; }
@test "the decoders of Python's names and lines" { fuzz python_code; }
@test "the readers of an interpreter's exports and built-ins" { fuzz python_file; }
@test "the event specification parser" { fuzz event_spec; }
@test "the profile specification parser" { fuzz specification; }
@test "the finders of functions in stripped code, and the reader of Go's table" { fuzz stripped; }
@test "the reader of daemonrc" { fuzz daemonrc; }
@test "the tar reader" { fuzz tar; }

@test "the Python package's reader of its counts" {
	run -0 python3 "$TOP/tests/fuzz/ledger.py" "${OPROFILE_SEED:-1}" "${FUZZ_RUNS:-10000}"
	assert_contains "$output" "Done ${FUZZ_RUNS:-10000} runs"
}
