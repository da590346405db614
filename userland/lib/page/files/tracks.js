// SPDX-License-Identifier: GPL-2.0
// The timeline's picture: a track for each thread or CPU, coloured by state, under an axis with marks.

const TRACK_HEIGHT = 16, MOST_TRACKS = 200, MOST_MARKS = 1000, MARK_LABEL_PIXELS = 90, TICK_PIXELS = 110;
const STATES = Object.keys(STATE_NAMES);

/** @typedef {{label: string, task: any, busy: number, moments: number[]}} Track */

/** The stretch that is drawn. @type {() => number[]} */
function shownSpan() {
	const { from, to } = viewFor(true).facts.timeline, span = parseTimes(state.span);

	return span && span[0] < span[1] ? span : [from, Math.max(to, from + 1)];
}

/** @type {(time: number) => number} */
function fractionAt(time) {
	const [from, to] = shownSpan();

	return (time - from) / (to - from);
}

/** @type {(task: any) => string} */
const taskLabel = task => task.process === task.thread ? task.thread : `${task.process}/${task.thread}`;

/** Threads with the most time on a CPU come first. @type {(view: View) => Track[]} */
function findTracks(view) {
	const { trace, weight, tid, cpu } = view.moments, isChosen = traceFilter(view), tracks = new Map();
	const labels = view.facts.tasks.map(taskLabel);
	const firstOf = new Map([...labels.entries()].reverse().map(([number, label]) => [label, number]));
	const nameOf = labels.map(label => firstOf.get(label));

	for (let i = 0; i < trace.length; i++) {
		const number = view.task[trace[i]], task = view.facts.tasks[number];
		const key = state.tracks ? cpu[i] : tid[i] * labels.length + nameOf[number];

		if (!isChosen(trace[i]) || (state.tracks ? task.state !== "running" || task.is_idle : task.state === "dormant" && selection.dormant))
			continue;
		if (!tracks.has(key))
			tracks.set(key, { label: state.tracks ? `CPU ${cpu[i]}` : `${labels[number]} ${tid[i] || ""}`, key, task, busy: 0, moments: [] });
		tracks.get(key).moments.push(i);
		tracks.get(key).busy += task.state === "running" && !task.is_idle ? weight[i] : 0;
	}
	return [...tracks.values()].sort((a, b) => state.tracks ? a.key - b.key : b.busy - a.busy);
}

/** For each state, how much of each column it fills. @type {(view: View, track: Track, width: number) => Float32Array[]} */
function fillColumns(view, track, width) {
	const { time, trace, weight } = view.moments, [from, to] = shownSpan(), scale = width / (to - from);
	const columns = STATES.map(() => new Float32Array(width)), period = selection.event.period_ns;

	for (const i of track.moments) {
		const task = view.facts.tasks[view.task[trace[i]]];
		const column = columns[STATES.indexOf(task.state === "dormant" || task.is_idle ? "asleep" : task.state)];
		const end = (time[i] - from) * scale, start = end - (period ? period * weight[i] * scale : 1);

		for (let x = Math.max(0, Math.floor(start)); column && x < Math.min(end, width); x++)
			column[x] += Math.min(end, x + 1) - Math.max(start, x);
	}
	return columns;
}

/** @type {(view: View, tracks: Track[]) => void} */
function paintTracks(view, tracks) {
	const canvas = byId("tracks"), style = getComputedStyle(canvas), context = canvas.getContext("2d");
	const colours = STATES.map(name => style.getPropertyValue(`--${name}`)), room = TRACK_HEIGHT - 3;

	canvas.style.height = `${tracks.length * TRACK_HEIGHT}px`;
	canvas.height = tracks.length * TRACK_HEIGHT;
	const width = canvas.width = canvas.clientWidth;

	tracks.forEach((track, row) => {
		const columns = fillColumns(view, track, width);

		for (let x = 0; x < width; x++) {
			const whole = Math.max(1, columns.reduce((sum, column) => sum + column[x], 0));
			let bottom = (row + 1) * TRACK_HEIGHT - 1;

			columns.forEach((column, i) => {
				const height = column[x] && Math.max(1, room * column[x] / whole);

				context.fillStyle = colours[i];
				context.fillRect(x, bottom -= height, 1, height);
			});
		}
	});
}

/** @type {(tag: string, className: string, time: number, text: string) => HTMLElement} */
function placed(tag, className, time, text) {
	const made = element(tag, className, text);

	made.style.left = `${100 * fractionAt(time)}%`;
	return made;
}

/** @type {(width: number) => HTMLElement[]} */
function ticks(width) {
	const [from, to] = shownSpan(), least = Math.max(1e3, (to - from) * TICK_PIXELS / width), power = Math.floor(Math.log10(least));
	const step = [1, 2, 5, 10].map(factor => factor * 10 ** power).find(each => each >= least), made = [];

	for (let time = Math.ceil(from / step) * step; time < to; time += step)
		made.push(placed("span", "tick", time, `${Number(inSeconds(time)).toFixed(Math.max(0, 9 - power))} s`));
	return made;
}

/** Where marks crowd, some have no label, or no line either. @type {(marks: any[], width: number) => void} */
function showMarks(marks, width) {
	const inView = [...marks.keys()].filter(number => Math.abs(fractionAt(marks[number].time) - 0.5) <= 0.5), labels = [], lines = [];
	let labelled = -Infinity, lined = -Infinity;

	for (const number of inView) {
		const { time, text } = marks[number], x = fractionAt(time) * width;

		if (x - lined >= 3) {
			lined = x;
			lines.push(placed("i", "", time, ""));
		}
		if (x - labelled >= MARK_LABEL_PIXELS) {
			labelled = x;
			labels.push(Object.assign(placed("button", x > width - MARK_LABEL_PIXELS ? "mark last" : "mark", time, text),
						  { title: text, tabIndex: -1, onclick: () => selectAround(time) }));
		}
	}
	fill(byId("mark-lines"), lines);
	fill(byId("axis"), [...ticks(width), ...labels]);
	setMenu("marks", [["", "Around a mark\u2026"], ...inView.slice(0, MOST_MARKS).map(number =>
		[String(marks[number].time), `#${number + 1} ${marks[number].text}`])], "", inView.length > 0);
}

/** @type {(name: string, label: string) => HTMLElement} */
function legendItem(name, label) {
	const swatch = element("i", "");

	swatch.style.background = `var(--${name})`;
	return element("span", "", swatch, label);
}

/** @type {(hasStates: boolean, shown: number, all: number) => HTMLElement[]} */
const stateLegend = (hasStates, shown, all) => [
	...hasStates ? STATES.filter(isOffered).map(name => legendItem(name, STATE_NAMES[name])) : [],
	...all > shown ? [element("span", "", `the busiest ${shown} of ${grouped(all)}`)] : [],
];

/** @type {(label: string, task: any) => HTMLElement} */
const taskButton = (label, task) => Object.assign(element("button", "task", label),
	{ title: label, tabIndex: -1, disabled: Boolean(state.tracks), onclick: () => go({ process: task.process, thread: task.thread, zoom: "" }) });

/** @type {() => void} */
function showTracks() {
	const view = viewFor(true), all = findTracks(view), tracks = all.slice(0, MOST_TRACKS);

	fill(byId("track-names"), tracks.map(({ label, task }) => taskButton(label, task)));
	fill(byId("states"), stateLegend(isWall(selection.event) && !state.tracks, tracks.length, all.length));
	byId("by-cpu").setAttribute("aria-pressed", Boolean(state.tracks));
	paintTracks(view, tracks);
	showMarks(view.facts.timeline.marks, byId("tracks").clientWidth);
}

byId("by-cpu").onclick = () => go({ tracks: state.tracks ? "" : "cpu" });
