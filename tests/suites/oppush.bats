#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# oppush, against a stand-in for Pyroscope on loopback.

load ../lib/common
load ../lib/programs
load ../lib/fleet
load ../lib/stand-in

setup_file() { prepare_uploads; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	NOW=$(date +%s)
	unset OPPUSH_CREDENTIALS
}

teardown() { stop_stand_in; }

@test "a profile arrives with its time, labels and Grafana's types" {
	template waits A 60 30 10 $'wall 20000000\nstate 3\nat '"$(address_of "$WORK/builds/A/app" ten 4) 50"
	echo "spool/1.op $((NOW - 100)) $WORK/waits 60 0 0 dev1 fw.version=\"1\",}"$'\xff' | make_fleet
	start_stand_in
	run -0 push --tenant=lab --service=camera --label=site=north spool
	assert_equal "$output" '1 sent, 0 set aside, 0 waiting'
	assert_equal "$(uploads '*(e["labels"]["__name__"] + " " + e["types"] + " " + e["period"] + " " + str(e["amount"]) + ";" for e in all)')" \
		'process_cpu samples/count cpu/nanoseconds cpu nanoseconds 1000000000; wall samples/count wall/nanoseconds wall nanoseconds 1000000000;'
	assert_equal "$(uploads '*(f"{k}={v}" for k, v in sorted(all[0]["labels"].items())), all[0]["tenant"], all[0]["duration"], *all[0]["roots"]')" \
		'__name__=process_cpu fw_version="1",}\xff host=dev1 service_name=camera site=north lab 1m0s app'
	assert_near "$(uploads "all[0]['time'] - $NOW")" -99.5 0.6
	# A spool that is copied again is not sent again.
	cp spool/sent/1.op spool/
	run -0 push spool
	assert_equal "$(uploads 'len(all)') $(find spool -type f)" '2 spool/sent/1.op'
}

@test "through refusals, stalls, drops and kills, every profile arrives, and a repeat has the same ID" {
	make_spool 6
	start_stand_in
	echo 503 drop kill+ 429 drop+ ok kill 500 ok kill+ >faults
	for _ in 1 2 3; do run -137 push spool; done
	echo stall >faults
	run -1 push --timeout=1 --attempts=1 spool/dev1/1.op
	assert_contains "$output" 'spool/dev1/1.op must wait'
	: >faults
	run -0 push spool
	assert_all_arrived 6 spool
	# The stand-in may have come to the last fault late.
	assert_between "$(uploads 'len(all)')" 9 10
}

@test "a profile that is too large is split, and each piece has a time of its own" {
	awk 'BEGIN {
		print "event CPU_CYCLES 10000000 0 10000000\nanon 1\nprogram"
		for (i = 0; i < 17000; i++) printf "at %x 1\n", i
		print "anon 2"
		for (i = 0; i < 1500; i++) printf "symbol %x 1 f%d%03000d\nat %x 1\n", i, i, 0, i
	}' | make_session large
	echo "spool/1.op $NOW large/samples/current/profile 60 0 0 dev1" | make_fleet
	start_stand_in
	run -0 push --delete spool
	assert_equal "$(uploads 'sum(each["stacks"] for each in once), len(once) == len(all) > 4, max(each["stacks"] for each in all)')" '18500 True 16000'
	assert_equal "$(find spool -type f)" ''
}

@test "what is refused is set aside with the reason and the setting, and nothing else is deleted" {
	make_fleet <<-SCRIPT
		spool/old.op $((NOW - 7200)) $WORK/A 60 0 0 h
		spool/ahead.op $((NOW + 7200)) $WORK/A 60 0 0 h
		spool/labels.op $NOW $WORK/A 60 0 0 h $(echo k{1..30}=v)
		spool/good.op $NOW $WORK/A 60 0 0 h
	SCRIPT
	head -c 200 spool/good.op | tee spool/arriving.op >spool/cut.op
	touch -d '1 hour ago' spool/cut.op
	start_stand_in
	run -1 push --delete spool
	assert_contains "$output" '1 sent, 4 set aside, 1 waiting'
	assert_equal "$(cd spool && echo ./*.op refused/*.op)" './arriving.op refused/ahead.op refused/cut.op refused/labels.op refused/old.op'
	assert_contains "$(<spool/refused/old.op.reason)" 'outside of ingestion window'
	assert_contains "$(<spool/refused/old.op.reason)" -validation.reject-older-than
	assert_contains "$(<spool/refused/ahead.op.reason)" -validation.reject-newer-than
	assert_contains "$(<spool/refused/labels.op.reason)" -validation.max-label-names-per-series
	assert_contains "$(<spool/refused/cut.op.reason)" truncated
	run -3 push spool/refused/old.op
}

@test "a server that is down, or is not Pyroscope, costs no file" {
	make_spool 5
	start_stand_in
	echo page >faults
	run -1 push --delete spool
	assert_contains "$output" "HTTP 200, which is not Pyroscope's answer"
	echo 503 503 503 503 503 503 >faults
	run -1 push --delete --attempts=2 spool
	assert_contains "$output" '0 sent, 0 set aside, 3 waiting, and the rest were not tried'
	assert_equal "$(find spool -name '*.op' | wc -l)" 5
	refuses 'give --url' oppush spool
	refuses '--url takes' oppush --url=file:///tmp spool
}

@test "TLS is verified, and credentials are sent but never shown" {
	make_spool 2
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in -days 2 \
		-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem 2>/dev/null
	cat key.pem ca.pem >server.pem
	printf 'Basic %s' "$(printf me:s3cret | base64)" >password
	printf 'me:s3cret\r\n' >credentials
	start_stand_in server.pem
	run -1 push --credentials=credentials spool
	assert_contains "$output" certificate
	OPPUSH_CREDENTIALS=t0ken run -1 push --ca-file=ca.pem spool
	assert_contains "$output" 'HTTP 401'
	assert_lacks "$output" t0ken
	run -0 push --ca-file=ca.pem --credentials=credentials spool/dev0
	printf 'Bearer t0ken' >password
	echo 429 >faults
	OPPUSH_CREDENTIALS=t0ken run -1 push --ca-file=ca.pem --attempts=1 spool
	assert_contains "$output" 'HTTP 429: (withheld'
	OPPUSH_CREDENTIALS=t0ken run -0 push --ca-file=ca.pem spool
	assert_all_arrived 2 spool
	run -1 oppush --url="${URL/:\/\//://me:s3cret@}" spool
	assert_lacks "$output" s3cret
}
