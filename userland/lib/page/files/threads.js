// SPDX-License-Identifier: GPL-2.0
// Wall time with no timeline: a bar for each thread, divided by state.

/** The threads that are selected, with the most time on a CPU first. @type {() => {task: any, total: number, byState: Map<string, number>}[]} */
function findThreads() {
	const { view, weights } = selection, threads = new Map();

	for (const trace of selection.traces) {
		const task = view.facts.tasks[view.task[trace]], key = `${task.process}\n${task.thread}`;
		const thread = threads.get(key) ?? threads.set(key, { task, total: 0, byState: new Map() }).get(key);

		thread.total += weights[trace];
		addTo(thread.byState, task.state === "dormant" ? "asleep" : task.state, weights[trace]);
	}
	return [...threads.values()].sort((a, b) => (b.byState.get("running") ?? 0) - (a.byState.get("running") ?? 0) || b.total - a.total);
}

/** @type {(name: string, count: number, total: number) => HTMLElement} */
function statePart(name, count, total) {
	const part = element("span", name, `${STATE_NAMES[name]} ${percent(count, total)}`);

	part.style.cssText = `width:${100 * count / total}%;background:var(--${name})`;
	part.title = `${part.textContent}, ${duration(count * selection.event.period_ns)}`;
	return part;
}

/** @type {() => void} */
function showThreads() {
	byId("threads").hidden = !byId("timeline").hidden || !isWall(selection.event);
	if (byId("threads").hidden)
		return;
	const all = findThreads(), shown = all.slice(0, MOST_TRACKS);

	fill(byId("thread-states"), stateLegend(true, shown.length, all.length));
	fill(byId("thread-bars"), shown.flatMap(({ task, total, byState }) => [
		taskButton(taskLabel(task), task), element("output", "", duration(total * selection.event.period_ns)),
		element("div", "", ...STATES.filter(name => byState.has(name)).map(name => statePart(name, byState.get(name), total))),
	]));
}
