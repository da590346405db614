# SPDX-License-Identifier: GPL-2.0
# Sessions of known.c whose every count is known. Needs programs.bash.

END_DEPTH=2
END_NO_FRAME_POINTER=6
HOSTILE=$'<script>alert(1)</script>"\';a\nb\e[31m\xff'
HOSTILE_SHOWN='<script>alert(1)</script>"'\'';a\x0ab\x1b[31m\xff'

# build_known DIRECTORY [FLAG...]: compiled there as "known", without optimisation.
build_known() {
	mkdir -p "$1"
	cp "$TOP/tests/stacks/known.c" "$1/"
	(cd "$1" && "$ARM64-gcc" -g "${@:2}" -o "$WORK/known" known.c)
}

line_of() { grep -nF -m1 -- "$1" "$TOP/tests/stacks/known.c" | cut -d: -f1; }

# frames CALL... LEAF COUNT: each is the text of a line. "kernel" as the leaf is clear_page.
frames() {
	local command=call text
	echo "file $WORK/known /bin/known"
	while (($# > 1)); do
		text=$1
		shift
		(($# > 1)) || command='at'
		if [[ $text == kernel ]]; then
			printf 'kernel 6.1.0\nat 1010 %s\n' "$1"
			continue
		fi
		readelf --debug-dump=decodedline "$WORK/known" |
			awk -v line="$(line_of "$text")" -v command="$command" -v count="$1" '
				$2 == line && $3 ~ /^0x/ && !done++ { print command, $3, command == "at" ? count : "" }'
	done
}

# 1,000 samples of a millisecond. Self and inclusive: main 0 900, parse 50 150,
# render 30 750, shade 200 820, hash 600 600 (400 in mix), clear_page 120 120.
known_samples() {
	cat <<-SCRIPT
		depth 16
		event CPU_CYCLES 1000000 0 1000000
		kernel 6.1.0
		symbol 1000 40 clear_page
		file $WORK/known /bin/known
		program
		$(frames 'parse();' parsing 'sink ^= 5' 100)
		$(frames 'parse();' 'sink = 1' 50)
		$(frames 'render();' 'shade(2)' 'depth - 1' 'depth - 1' shading 'sink *= 31' 400)
		$(frames 'render();' 'shade(2)' 'sink += depth' 200)
		$(frames 'render();' 'sink = 2' 30)
		$(frames 'render();' 'shade(2)' 'sink += depth' kernel 120)
		cut $END_DEPTH
		$(frames shading 'sink ^= 5' 100)
	SCRIPT
}

# A timeline of 150 ms in which hash is called now from parse and now from main.
# Inclusive: main 150, parse 30, hash 150.
two_depths_samples() {
	local round
	round=$(frames 'parse();' parsing 'sink ^= 5' 1 && frames 'parse();' 'sink ^= 5' 4)
	printf '%s\n' 'depth 16' 'event CPU_CYCLES 1000000 0 1000000' "file $WORK/known /bin/known" program \
		'thread 7 known known' 'time 1000000000'
	for _ in {1..30}; do echo "$round"; done
}

# make_known_sessions: "plain", "events" and "hostile", each with its own root.
make_known_sessions() {
	build_known "$WORK/$HOSTILE"
	"$ARM64-objcopy" --redefine-sym "hash=$HOSTILE" "$WORK/known"
	known_samples | sed 's|/bin/known|/bin/<img src=x onerror=alert(1)>";\x1b\xff|' |
		make_session "$WORK/hostile"
	install -D "$WORK/known" "$WORK/hostile/root/bin/"$'<img src=x onerror=alert(1)>";\e\xff'

	build_known "$WORK/plain/root/src" -fdebug-prefix-map="$WORK/plain/root="
	install -D "$WORK/known" "$WORK/plain/root/bin/known"
	known_samples | make_session "$WORK/plain"
	cat <<-SCRIPT | make_session "$WORK/events"
		$(known_samples)
		event L1D_CACHE_REFILL 5000
		task -1 -1 0
		$(frames 'parse();' 'sink = 1' 7)
		task -1 -1 1
		$(frames 'parse();' 'sink = 1' 3)
	SCRIPT
	ln -s ../plain/root "$WORK/events/root"
}

# known SESSION TOOL [OPTION...]
known() { loudly "$2" --session-dir="$WORK/$1" --root="$WORK/$1/root" "${@:3}"; }
