// SPDX-License-Identifier: GPL-2.0
// The controls that choose samples. They are always set from the state, and never the reverse.

const STATE_NAMES = { running: "Running", runnable: "Wants a CPU", asleep: "Asleep", io: "I/O", gil: "Wants the GIL", suspended: "Suspended" };
const PYTHON_STATES = ["gil", "suspended"];

/** @type {(name: string) => boolean} */
const isOffered = name => !PYTHON_STATES.includes(name) || views[0].facts.tasks.some(task => task.state === name);

/** @type {(id: string, choices: string[][], chosen: string, isShown: boolean) => void} */
function setMenu(id, choices, chosen, isShown) {
	const menu = byId(id), all = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];

	// Replacing the options of a menu would close it.
	if (menu.dataset.choices !== JSON.stringify(all))
		fill(menu, all.map(([value, label]) => new Option(label, value)));
	menu.dataset.choices = JSON.stringify(all);
	menu.value = chosen;
	menu.hidden = !isShown;
}

/** The names in the whole profile, busiest first. @type {(key: string, process: string) => string[][]} */
function taskChoices(key, process) {
	const { facts, task, count } = views[0], byTask = new Float64Array(facts.tasks.length), samples = new Map();

	count.forEach((each, trace) => byTask[task[trace]] += each);
	facts.tasks.forEach((each, number) => {
		if (!process || each.process === process)
			addTo(samples, each[key], byTask[number] / (each.state === "dormant" ? 1e9 : 1));
	});
	return largestFirst(samples).map(([name]) => [name, name]);
}

/** @type {(event: any) => string} */
const eventLabel = event => isTaskTime(event) ? "Wall time of asyncio tasks" : isWall(event) ? "Wall time" :
	event.period_ns ? `CPU time, ${eventKey(event)}` : eventKey(event);

/** @type {() => void} */
function showMenus() {
	const { has_names: hasNames, tasks } = views[0].facts, events = offeredEvents();

	setMenu("event", events.map(event => [eventKey(event), eventLabel(event)]), eventKey(selection.event), events.length > 1);
	setMenu("process", [["", "All processes"], ...taskChoices("process", "")], state.process, hasNames);
	setMenu("thread", [["", "All threads"], ...taskChoices("thread", state.process)], state.thread, hasNames);
	setMenu("state", [["", profile.states.join(", ") || "Any state"], ...Object.entries(STATE_NAMES).filter(([name]) => isOffered(name)),
		["all", "With constant sleepers"]],
		state.state, isWall(selection.event));
	byId("idle").hidden = !views[0].task.some(number => tasks[number].is_idle);
	byId("idle").setAttribute("aria-pressed", Boolean(state.idle));
	byId("interpreter").hidden = views.every(view => view.facts.is_folded === views[0].facts.is_folded);
	byId("interpreter").setAttribute("aria-pressed", !selection.view.facts.is_folded);
}

for (const key of ["event", "thread", "state"])
	byId(key).onchange = () => go({ [key]: byId(key).value, zoom: "" });
byId("process").onchange = () => go({ process: byId("process").value, thread: "", zoom: "" });
byId("idle").onclick = () => go({ idle: state.idle ? "" : "hidden", zoom: "" });
byId("interpreter").onclick = () => go({ interpreter: isFolded() ? "shown" : "hidden", zoom: "" });
// One step of history for a search, however many keys it took.
byId("search").oninput = () => go({ search: byId("search").value }, Boolean(state.search && byId("search").value));
byId("search").onkeydown = (/** @type {KeyboardEvent} */ event) => {
	if (event.key === "Enter" && listed.length)
		go({ function: selection.view.entries[listed[0]].id });
};
