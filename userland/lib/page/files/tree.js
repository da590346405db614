// SPDX-License-Identifier: GPL-2.0
// The flame graph's tree. A frame's children are found only when it is drawn or zoomed through.

/** If no child is wide enough to see, they are gathered in so many parts. */
const PARTS = 4;

/**
 * @typedef {object} Frame
 * @property {number} number Its entry's; -1 at the root, and for frames that are gathered.
 * @property {?Frame} parent
 * @property {number} depth How many steps of its traces it and its ancestors stand for.
 * @property {number[]} traces
 * @property {number} weight
 * @property {number[]} [ranks] If it gathers some of its parent's children: the first, and the end.
 * @property {Frame[]} [children] The heaviest first.
 */

/** @type {() => Frame} */
const rootFrame = () => ({ number: -1, parent: null, depth: 0, traces: selection.traces, weight: selection.total });

/** @type {(frame: Frame) => Frame[]} */
function childrenOf(frame) {
	if (frame.children)
		return frame.children;
	const { weights, view: { starts, steps } } = selection, { depth } = frame, inverted = Boolean(state.first);
	const children = new Map();
	/** @type {Frame} */
	let child = null;

	for (const trace of frame.traces) {
		if (starts[trace] + depth >= starts[trace + 1])
			continue;
		const number = steps[inverted ? starts[trace + 1] - 1 - depth : starts[trace] + depth];

		if (child?.number !== number && !(child = children.get(number)))
			children.set(number, child = { number, parent: frame, depth: depth + 1, traces: [], weight: 0 });
		child.traces.push(trace);
		child.weight += weights[trace];
	}
	frame.children = [...children.values()].sort((a, b) => b.weight - a.weight || a.number - b.number);
	return frame.children;
}

/** @type {(parent: Frame, first: number, end: number) => Frame} */
function gather(parent, first, end) {
	const children = childrenOf(parent).slice(first, end), traces = [];
	let weight = 0;

	for (const child of children) {
		weight += child.weight;
		for (const trace of child.traces)
			traces.push(trace);
	}
	return { number: -1, parent, depth: parent.depth, traces, weight, ranks: [first, first + children.length], children };
}

/** What to draw under @frame: the children that weigh @least, and the others gathered. @type {(frame: Frame, least: number) => Frame[]} */
function visibleChildren(frame, least) {
	const children = childrenOf(frame), owner = frame.ranks ? frame.parent : frame, offset = frame.ranks?.[0] ?? 0;
	const shown = children.filter(child => child.weight >= least);
	const rest = children.slice(shown.length).reduce((sum, child) => sum + child.weight, 0);
	const part = shown.length || rest < 8 * PARTS * least ? Infinity : rest / PARTS;

	for (let first = shown.length, end = first, weight = 0; end < children.length;) {
		weight += children[end++].weight;
		if (weight < part && end < children.length)
			continue;
		if (weight >= least / 2)
			shown.push(gather(owner, offset + first, offset + end));
		[first, weight] = [end, 0];
	}
	return shown;
}

/** @type {(frame: Frame) => string} */
function pathOf(frame) {
	const steps = [];

	for (; frame.parent; frame = frame.parent)
		steps.unshift(frame.ranks ? frame.ranks.join("-") : selection.view.entries[frame.number].id);
	return steps.join(".");
}

/** As far along @path as there are samples. @type {(root: Frame, path: string) => Frame} */
function frameAt(root, path) {
	let frame = root;

	for (const step of path.split(".")) {
		const [, first, end] = /^(\d+)-(\d+)$/.exec(step) ?? [];
		const next = end ? gather(frame, Number(first), Number(end)) :
			childrenOf(frame).find(child => selection.view.entries[child.number].id === step);

		if (!next?.weight || frame.ranks)
			break;
		frame = next;
	}
	return frame;
}

/** @type {(frame: Frame) => string} */
function labelOf(frame) {
	if (frame.ranks)
		return `[${counted(frame.children.length, "narrow frame")}]`;
	return frame.parent ? selection.view.entries[frame.number].label : "all";
}

/** Whether a function that @matches is among @trace's steps after the first @depth. @type {(trace: number, depth: number, matches: boolean[]) => boolean} */
function hasMatchBelow(trace, depth, matches) {
	const { starts, steps } = selection.view, end = starts[trace + 1] - (state.first ? depth : 0);

	for (let i = starts[trace] + (state.first ? 0 : depth); i < end; i++) {
		if (matches[steps[i]])
			return true;
	}
	return false;
}
