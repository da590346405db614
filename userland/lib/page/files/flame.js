// SPDX-License-Identifier: GPL-2.0
// The flame graph, growing downwards.

const ROW_HEIGHT = 19, NARROWEST_PIXELS = 4, LABELLED_PIXELS = 24, ROWS_ABOVE = 2;
const KINDS = ["program", "library", "kernel", "Python", "generated", "cut"];
const VERDICTS = { grew: "grew", shrank: "shrank", unchanged: "within noise" };

/** A frame as it is drawn. @typedef {{frame: Frame, box: HTMLElement, row: number, left: number, above: ?Drawn, below: Drawn[]}} Drawn */

const flame = {
	/** @type {Frame} */
	root: null,
	/** From the left, and each before those below it. @type {Drawn[]} */
	drawn: [],
	/** @type {Drawn} */
	zoomed: null,
	/** Where the keys are. @type {Drawn} */
	cursor: null,
};

/** @type {(frame: Frame) => string} */
function colourClass(frame) {
	if (profile.comparison)
		return changeOf(costOf(frame.traces)).verdict;
	return frame.ranks ? "gathered" : selection.view.entries[frame.number]?.kind ?? "group";
}

/** @type {(frame: Frame, above: ?Drawn, left: number, width: number, pixels: number) => Drawn} */
function drawFrame(frame, above, left, width, pixels) {
	const box = element("div", `frame ${colourClass(frame)}`, width * pixels >= LABELLED_PIXELS ? labelOf(frame) : "");
	const drawn = { frame, box, row: above ? above.row + 1 : 0, left, above, below: [] };

	box.style.cssText = `top:${drawn.row * ROW_HEIGHT}px;left:${100 * left}%;width:${100 * width}%`;
	box.dataset.index = String(flame.drawn.push(drawn) - 1);
	above?.below.push(drawn);
	return drawn;
}

/** @type {(above: Drawn, whole: number, pixels: number) => void} */
function drawBelow(above, whole, pixels) {
	let { left } = above;

	for (const child of visibleChildren(above.frame, whole * NARROWEST_PIXELS / pixels)) {
		const drawn = drawFrame(child, above, left, child.weight / whole, pixels);

		if (!child.ranks)
			drawBelow(drawn, whole, pixels);
		left += child.weight / whole;
	}
}

/** @type {() => void} */
function drawFlame() {
	const canvas = byId("flame"), pixels = canvas.clientWidth, outer = [];

	for (let frame = frameAt(flame.root, state.zoom); frame; frame = frame.parent)
		outer.unshift(frame);
	flame.drawn = [];
	for (const frame of outer)
		flame.cursor = flame.zoomed = drawFrame(frame, flame.drawn.at(-1), 0, 1, pixels);
	flame.drawn.slice(0, -1).forEach(({ box }) => box.classList.add("outer"));
	drawBelow(flame.zoomed, flame.zoomed.frame.weight, pixels);
	fill(canvas, flame.drawn.map(drawn => drawn.box));
	canvas.style.height = `${flame.drawn.reduce((rows, drawn) => Math.max(rows, drawn.row + 1), 0) * ROW_HEIGHT}px`;
	flame.cursor.box.classList.add("cursor");
	byId("reset").setAttribute("aria-disabled", outer.length === 1);
	byId("invert").setAttribute("aria-pressed", Boolean(state.first));
	fill(byId("legend"), profile.comparison ? Object.entries(VERDICTS).map(([name, label]) => legendItem(name, label)) :
		KINDS.filter(kind => canvas.querySelector(`.${kind}`)).map(kind => legendItem(kind, kind)));
	describeFrame();
}

/** @type {(drawn: Drawn) => void} */
function scrollFlameTo(drawn) {
	byId("flame-window").scrollTop = Math.max(0, drawn.row - ROWS_ABOVE) * ROW_HEIGHT;
}

/** Its traces that lead to no frame that is drawn: they are too narrow, or beside the zoom. @type {(drawn: Drawn) => number[]} */
function hiddenTraces({ frame, row, below }) {
	if (row >= flame.zoomed.row)
		return below.length ? [] : frame.traces;
	const drawnBelow = new Set(below[0].frame.traces);

	return frame.traces.filter(trace => !drawnBelow.has(trace));
}

/** A frame also matches for what is hidden under it. Returns the match to scroll to. @type {() => ?Drawn} */
function markMatches() {
	const matches = searchMatches(), isSearching = state.search.trim() !== "";
	let widest = null, outer = null;

	for (const drawn of flame.drawn) {
		const { frame, box } = drawn;
		const isMatch = isSearching && (matches[frame.number] ||
			hiddenTraces(drawn).some(trace => hasMatchBelow(trace, frame.depth, matches)));

		box.classList.toggle("match", isMatch);
		if (isMatch && drawn.row < flame.zoomed.row)
			outer = drawn;
		else if (isMatch && frame.weight > (widest?.frame.weight ?? 0))
			widest = drawn;
	}
	const matched = isSearching && costOf(selection.traces.filter(trace => hasMatchBelow(trace, 0, matches)));

	byId("flame").classList.toggle("searching", isSearching);
	byId("matched").textContent = !matched ? "" :
		profile.comparison ? describeCost(matched) : `${percent(matched(selection.weights), selection.total)} of samples match`;
	byId("matched").append(outer && !widest ? ", above this zoom" : "");
	return widest ?? outer;
}

/** @type {(chosen: number) => void} */
function markChosenFrames(chosen) {
	flame.drawn.forEach(({ frame, box }) => box.classList.toggle("chosen", chosen >= 0 && frame.number === chosen));
}

/** @type {() => string} */
function flameHint() {
	const gathered = flame.drawn.reduce((sum, { frame, below }) => sum + (frame.ranks && !below.length ? frame.children.length : 0), 0);

	if (!selection.total)
		return "No sample is in this selection.";
	return `Width is ${profile.comparison ? "old and new cost together" : "the share of samples"}. ` +
		(gathered ? `${counted(gathered, "frame")} too narrow to see: gathered in stripes, which open like any frame.` :
			"Click a frame, or use the arrow keys and Enter.");
}

/** @type {(drawn?: Drawn) => void} */
function describeFrame(drawn) {
	const entry = selection.view.entries[drawn?.frame.number];

	byId("pointed").textContent = !drawn ? flameHint() :
		`${describeCost(costOf(drawn.frame.traces))}: ${entry?.name ?? labelOf(drawn.frame)}${entry && isFunction(entry) ? ` in ${baseName(entry.image)}` : ""}`;
}

/** @type {(drawn?: Drawn) => void} */
function zoomTo(drawn) {
	const entry = selection.view.entries[drawn?.frame.number];

	if (drawn)
		go({ zoom: pathOf(drawn.frame), ...entry && isFunction(entry) && { function: entry.id } });
}

/** @type {(drawn?: Drawn) => void} */
function moveCursor(drawn) {
	if (!drawn)
		return;
	flame.cursor.box.classList.remove("cursor");
	flame.cursor = drawn;
	drawn.box.classList.add("cursor");
	drawn.box.scrollIntoView({ block: "nearest" });
	describeFrame(drawn);
}

/** @type {(event: any) => ?Drawn} */
const frameUnder = event => flame.drawn[event.target.dataset.index];

// The second click of a pair would land on whatever the first has moved under the pointer.
byId("flame").onclick = event => event.detail < 2 && zoomTo(frameUnder(event));
byId("flame").onmousemove = event => describeFrame(frameUnder(event));
byId("flame").onmouseleave = () => describeFrame();
byId("flame-window").onfocus = () => byId("flame-window").matches(":focus-visible") && moveCursor(flame.cursor);
byId("flame-window").onkeydown = (/** @type {KeyboardEvent} */ event) => {
	const { cursor } = flame, row = flame.drawn.filter(drawn => drawn.row === cursor.row), at = row.indexOf(cursor);
	const targets = { ArrowUp: cursor.above, ArrowDown: cursor.below[0], ArrowLeft: row[at - 1], ArrowRight: row[at + 1], Enter: cursor };

	if (!(event.key in targets) || event.altKey)
		return;
	event.preventDefault();
	if (event.key === "Enter")
		zoomTo(cursor);
	moveCursor(event.key === "Enter" ? flame.cursor : targets[event.key]);
};
byId("reset").onclick = () => go({ zoom: "" });
byId("invert").onclick = () => go({ first: state.first ? "" : "callees", zoom: "" });
