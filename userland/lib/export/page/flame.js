// SPDX-License-Identifier: GPL-2.0
// The flame graph, growing downwards. Only frames that are wide enough to see are drawn.

const ROW_HEIGHT = 19;
const NARROWEST_PIXELS = 1.5;
const LABELLED_PIXELS = 24;
/** The window fits the frames that have a label, within these limits; the rest scroll. */
const WINDOW_ROWS = [10, 24];
/** Hue, saturation and lightness. */
const COLOURS = {
	program: [28, 95, 70],
	library: [46, 85, 69],
	kernel: [207, 72, 76],
	Python: [140, 48, 70],
	generated: [175, 45, 70],
	cut: [0, 70, 83],
	group: [220, 14, 85],
};

/**
 * @typedef {object} Frame
 * @property {string} label
 * @property {keyof COLOURS} kind
 * @property {number} number Its function's, or -1.
 * @property {number} samples
 * @property {?Frame} parent
 * @property {Map<number | string, Frame>} children
 */

const flame = {
	inverted: false,
	/** @type {?Frame} */
	root: null,
	/** @type {?Frame} */
	zoomed: null,
	/** @type {Map<Element, Frame>} */
	drawn: new Map(),
};

/** @type {(image: number, program: number) => keyof COLOURS} */
function kindOf(image, program) {
	const kinds = { kernel: "kernel", module: "kernel", python: "Python", anonymous: "generated" };

	return kinds[profile.images[image].kind] ?? (image === program ? "program" : "library");
}

/** @type {(kind: keyof COLOURS, label: string) => string} */
function colourOf(kind, label) {
	const [hue, saturation, lightness] = COLOURS[kind];
	let hash = 0;

	for (let i = 0; i < label.length; i++)
		hash = (hash * 31 + label.charCodeAt(i)) % 9973;
	return `hsl(${hue + hash % 9 - 4} ${saturation}% ${lightness + hash % 7 - 3}%)`;
}

/** @type {(parent: ?Frame, label: string, kind: keyof COLOURS, number: number) => Frame} */
const newFrame = (parent, label, kind, number) =>
	({ label, kind, number, samples: 0, parent, children: new Map() });

/** A step is a function's number, "program" or "cut". @type {(parent: Frame, step: any, stack: any) => Frame} */
function childOf(parent, step, stack) {
	const key = typeof step === "number" ? step : `${step} ${stack[step]}`;
	let child = parent.children.get(key);

	if (child)
		return child;
	if (step === "program")
		child = newFrame(parent, baseName(profile.images[stack.program].name), "group", -1);
	else if (step === "cut")
		child = newFrame(parent, `[stack cut: ${stack.cut}]`, "cut", -1);
	else
		child = newFrame(parent, profile.functions[step].name,
				 kindOf(profile.functions[step].image, stack.program), step);
	parent.children.set(key, child);
	return child;
}

/** @type {() => void} */
function buildFlame() {
	const kinds = new Set();

	flame.root = flame.zoomed = newFrame(null, "all", "group", -1);
	flame.root.samples = totalSamples();
	for (const stack of profile.stacks.filter(each => each.samples[view.event])) {
		const steps = ["program", ...stack.cut ? ["cut"] : [], ...stack.functions];
		let frame = flame.root;

		for (const step of flame.inverted ? steps.reverse() : steps) {
			frame = childOf(frame, step, stack);
			frame.samples += stack.samples[view.event];
			kinds.add(frame.kind);
		}
	}
	fill(byId("legend"), Object.keys(COLOURS).filter(kind => kind !== "group" && kinds.has(kind)).map(kind => {
		const swatch = element("i", "");

		swatch.style.background = colourOf(kind, "");
		return element("span", "", swatch, kind);
	}));
}

/** @type {(frame: Frame, depth: number, left: number, width: number, pixels: number) => HTMLElement} */
function drawFrame(frame, depth, left, width, pixels) {
	const box = element("div", "frame", width * pixels >= LABELLED_PIXELS ? frame.label : "");

	box.style.cssText = `top:${depth * ROW_HEIGHT}px;left:${100 * left}%;width:${100 * width}%;` +
		`background:${colourOf(frame.kind, frame.label)}`;
	box.classList.toggle("chosen", frame.number >= 0 && frame.number === view.selected);
	box.classList.toggle("match", view.search !== "" && frame.number >= 0 && matchesSearch(frame.number));
	flame.drawn.set(box, frame);
	return box;
}

/** @type {() => void} */
function showMatched() {
	const matched = profile.stacks.filter(stack => view.search && stack.functions.some(matchesSearch))
		.reduce((sum, stack) => sum + stack.samples[view.event], 0);

	byId("matched").textContent = view.search ? `${percent(matched, totalSamples())} of samples match` : "";
}

/** @type {() => void} */
function showFlame() {
	const canvas = byId("flame"), pixels = canvas.clientWidth, outer = [];
	let rows = 0, labelledRows = WINDOW_ROWS[0];

	/** @type {(frame: Frame, depth: number, left: number) => void} */
	function drawFrom(frame, depth, left) {
		drawFrame(frame, depth, left, frame.samples / flame.zoomed.samples, pixels);
		rows = Math.max(rows, depth + 1);
		if (frame.samples / flame.zoomed.samples * pixels >= LABELLED_PIXELS)
			labelledRows = Math.max(labelledRows, Math.min(depth + 2, WINDOW_ROWS[1]));
		for (const child of [...frame.children.values()].sort((a, b) => b.samples - a.samples)) {
			const width = child.samples / flame.zoomed.samples;

			if (width * pixels < NARROWEST_PIXELS)
				break;
			drawFrom(child, depth + 1, left);
			left += width;
		}
	}

	flame.drawn.clear();
	for (let frame = flame.zoomed.parent; frame; frame = frame.parent)
		outer.unshift(frame);
	outer.forEach((frame, depth) => drawFrame(frame, depth, 0, 1, pixels).classList.add("outer"));
	drawFrom(flame.zoomed, outer.length, 0);
	fill(canvas, [...flame.drawn.keys()]);
	canvas.style.height = `${rows * ROW_HEIGHT}px`;
	// Zooming leaves the height alone, so that the page does not move under the pointer.
	if (flame.zoomed === flame.root)
		canvas.parentElement.style.height = `${labelledRows * ROW_HEIGHT}px`;
	canvas.classList.toggle("searching", view.search !== "");
	byId("reset").disabled = flame.zoomed === flame.root;
}

/** @type {(frame?: Frame) => void} */
function describeFrame(frame) {
	const image = frame && frame.number >= 0 ? ` in ${profile.functions[frame.number].imageName}` : "";

	byId("pointed").textContent = frame ?
		`${percent(frame.samples, totalSamples())}, ${grouped(frame.samples)} samples: ${frame.label}${image}` :
		"Width is the share of samples. Click a frame to zoom in and see its source.";
}
