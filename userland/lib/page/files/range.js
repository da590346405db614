// SPDX-License-Identifier: GPL-2.0
// Choosing a range of time: by dragging, by a mark, by keys, or in figures.

/** As opreport's around:MARK. */
const AROUND_MARK = 50e6;
const LEAST_DRAG_PIXELS = 3;

/** @type {(from: number, to: number, amends?: boolean) => void} */
const selectRange = (from, to, amends) => go({ range: formatTimes(from, to), zoom: "" }, amends);

/** @type {(time: number) => void} */
const selectAround = time => selectRange(time - AROUND_MARK, time + AROUND_MARK);

/** @type {(range: ?number[]) => void} */
function shade(range) {
	const [left, right] = (range ?? [0, 0]).map(time => 100 * Math.max(0, Math.min(fractionAt(time), 1)));

	byId("shade").hidden = !range;
	byId("shade").style.cssText = `left:${left}%;width:${right - left}%`;
}

/** @type {() => void} */
function showRange() {
	const range = parseTimes(state.range), { from, to } = viewFor(true).facts.timeline;

	shade(range);
	[byId("from").value, byId("to").value] = (range ?? [from, to]).map(inSeconds);
	byId("length").className = "";
	byId("length").textContent = duration(Math.max(0, range ? range[1] - range[0] : to - from));
	byId("magnify").setAttribute("aria-disabled", !range);
	byId("all-time").setAttribute("aria-disabled", !range && !state.span);
}

/** @type {(event: PointerEvent) => number} */
function timeUnder(event) {
	const box = byId("tracks").getBoundingClientRect(), [from, to] = shownSpan();

	return from + (to - from) * Math.max(0, Math.min((event.clientX - box.left) / box.width, 1));
}

byId("lanes").onpointerdown = (/** @type {PointerEvent} */ down) => {
	const lanes = byId("lanes"), ends = event => [timeUnder(down), timeUnder(event)].sort((a, b) => a - b);

	if (down.button)
		return;
	lanes.setPointerCapture(down.pointerId);
	lanes.onpointermove = event => shade(ends(event));
	lanes.onpointerup = lanes.onpointercancel = event => {
		lanes.onpointermove = lanes.onpointerup = lanes.onpointercancel = null;
		if (event.type === "pointerup" && Math.abs(event.clientX - down.clientX) >= LEAST_DRAG_PIXELS)
			selectRange(ends(event)[0], ends(event)[1]);
		showRange();
	};
};

byId("lanes").onkeydown = (/** @type {KeyboardEvent} */ event) => {
	const [from, to] = parseTimes(state.range) ?? shownSpan(), quarter = (to - from) / 4;
	const { from: first, to: last } = viewFor(true).facts.timeline;
	const back = Math.min(quarter, from - first), on = Math.min(quarter, last - to);
	const moves = { "ArrowLeft": [-back, -back], "ArrowRight": [on, on], "+": [quarter, -quarter], "=": [quarter, -quarter],
			"-": [-2 * quarter, 2 * quarter] }[event.key];

	if (!moves || event.altKey || event.ctrlKey || event.metaKey)
		return;
	event.preventDefault();
	selectRange(from + moves[0], to + moves[1], event.repeat);
};

// The boxes always end up showing the range that the figures are for.
byId("from").onchange = byId("to").onchange = () => {
	const typed = ["from", "to"].map(id => byId(id).value.trim().replace(",", ".")).join("-"), range = parseTimes(typed);

	if (range)
		selectRange(range[0], range[1]);
	showRange();
	if (!range)
		Object.assign(byId("length"), { textContent: "Not a range of these seconds", className: "doubt" });
};
byId("marks").onchange = () => byId("marks").value && selectAround(Number(byId("marks").value));
byId("marks").onblur = () => byId("marks").value = "";
byId("all-time").onclick = () => go({ range: "", span: "", zoom: "" });
byId("magnify").onclick = () => {
	const [from, to] = parseTimes(state.range) ?? [];

	if (from < to)
		go({ span: formatTimes(from - (to - from) / 2, to + (to - from) / 2) });
};
