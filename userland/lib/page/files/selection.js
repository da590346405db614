// SPDX-License-Identifier: GPL-2.0
// The samples that the state selects. It follows opreport's window.c and sleeps.c.

const SELECTING_KEYS = ["event", "process", "thread", "state", "idle", "interpreter", "range"];

const selection = {
	/** @type {View} */
	view: null,
	/** @type {any} */
	event: null,
	/** By trace: its samples, or in a comparison its old and new amounts together. */
	weights: new Float64Array(),
	/** Those that have any. @type {number[]} */
	traces: [],
	total: 0,
	/** The samples of threads that slept throughout, if those are left out. */
	dormant: 0,
};

/** @type {(event: any) => string} */
const eventKey = event => [event.name, event.count, event.unit_mask].filter(Boolean).join(":");

/** @type {(event: any) => boolean} */
const isTaskTime = event => event.name === "WALL_TASKS";

/** @type {(event: any) => boolean} */
const isHoldTime = event => event.name === "WALL_HOLDERS";

/** Holders are shown under their locks, and not as an event, unless there is no other. @type {() => any[]} */
const offeredEvents = () => views[0].facts.events.filter((event, _, all) => !isHoldTime(event) || all.length === 1);

/** @type {(event: any) => boolean} */
const isWall = event => event.name === "WALL" || isTaskTime(event) || isHoldTime(event);

/** @type {() => boolean} */
const isFolded = () => state.interpreter ? state.interpreter === "hidden" : profile.folds;

/** @type {(timed: boolean) => View} */
function viewFor(timed) {
	const suited = views.filter(view => Boolean(view.moments) === timed), choice = suited.length ? suited : views;

	return choice.find(view => view.facts.is_folded === isFolded()) ?? choice[0];
}

/** In nanoseconds from the timeline's base, and within its ends; null if that leaves nothing. @type {(text: string) => ?number[]} */
function parseTimes(text) {
	const { timeline } = viewFor(true).facts, [, ...ends] = /^(\d+\.?\d*|\.\d+)-(\d+\.?\d*|\.\d+)$/.exec(text) ?? [];

	if (!timeline || !ends.length)
		return null;
	const [from, to] = ends.map(seconds => Math.round((Number(seconds) - timeline.base_seconds) * 1e6) * 1e3);
	const range = [Math.max(from, timeline.from), Math.min(to, timeline.to)];

	return range[0] < range[1] ? range : null;
}

/** The timeline's own ends are not whole microseconds. @type {(time: number) => string} */
const inExactSeconds = time => `${viewFor(true).facts.timeline.base_seconds + Math.floor(time / 1e9)}.` +
	String(time % 1e9).padStart(9, "0").replace(/000$/, "");

/** @type {(time: number) => string} */
const inSeconds = time => Math.max(0, viewFor(true).facts.timeline.base_seconds + time / 1e9).toFixed(6);

/** @type {(from: number, to: number) => string} */
const formatTimes = (from, to) => `${inSeconds(from)}-${inSeconds(to)}`;

/** A sample of wall time stands for a stretch, of which a part may be in range. @type {(view: View, range: number[]) => Float64Array} */
function countsWithin(view, [from, to]) {
	const { time, trace, weight, rounding } = view.moments, counts = new Float64Array(view.count.length);
	const period = isWall(selection.event) ? selection.event.period_ns : 0;

	for (let i = 0; i < time.length; i++) {
		const end = time[i], start = end - period * weight[i] + rounding[i];

		if (start >= from && end <= to)
			counts[trace[i]] += weight[i];
		else if (end > from && start < to)
			counts[trace[i]] += Math.floor((Math.min(end, to) - Math.max(start, from)) / period + 0.5);
	}
	return counts;
}

/** Which traces are of the chosen event, process and thread. @type {(view: View) => (trace: number) => boolean} */
function traceFilter(view) {
	const event = view.facts.events.findIndex(each => eventKey(each) === eventKey(selection.event));
	const allowed = view.facts.tasks.map(task => (!state.process || task.process === state.process) &&
		(!state.thread || task.thread === state.thread) && !(state.idle && task.is_idle));

	return trace => view.event[trace] === event && allowed[view.task[trace]];
}

/** Threads that slept throughout are left out if there is half a thread's time of others. @type {(elapsed: number) => void} */
function selectStates(elapsed) {
	const { view, weights } = selection, stateOf = trace => view.facts.tasks[view.task[trace]].state;
	const dormant = weights.reduce((sum, weight, trace) => sum + (stateOf(trace) === "dormant" ? weight : 0), 0);
	const others = weights.reduce((sum, weight) => sum + weight, 0) - dormant;
	const wanted = state.state ? [state.state] : profile.states, wants = name => !wanted.length || wanted.includes(name);
	const namesDormant = wanted.includes("all") || wanted.includes("dormant");
	const hides = wants("asleep") && !namesDormant && others * selection.event.period_ns >= elapsed / 2;

	selection.dormant = hides ? dormant : 0;
	for (let trace = 0; trace < weights.length && !wanted.includes("all"); trace++) {
		if (!(stateOf(trace) === "dormant" ? namesDormant || (wants("asleep") && !hides) : wants(stateOf(trace))))
			weights[trace] = 0;
	}
}

/** @type {() => void} */
function weighSamples() {
	const range = parseTimes(state.range), view = selection.view = viewFor(range !== null);
	const events = offeredEvents();

	// With no timeline, wall time is the only view that shows what each thread did.
	selection.event = events.find(event => eventKey(event) === state.event) ??
		events.find(event => isWall(event) && !viewFor(true).moments) ?? events[0];
	const isChosen = traceFilter(view), counts = range ? countsWithin(view, range) : view.count;

	selection.weights = counts.map((count, trace) => isChosen(trace) ? count : 0);
	selection.dormant = 0;
	if (isWall(selection.event))
		selectStates(range ? range[1] - range[0] : profile.elapsed_ns);
}

/** @type {() => void} */
function select() {
	if (profile.comparison) {
		const { costs } = selection.view = views[0];

		selection.weights = costs[1].map((old, trace) => old + costs[3][trace]);
	} else {
		weighSamples();
	}
	selection.traces = [];
	selection.total = 0;
	selection.weights.forEach((weight, trace) => {
		selection.total += weight;
		if (weight)
			selection.traces.push(trace);
	});
}
