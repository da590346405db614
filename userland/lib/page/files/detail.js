// SPDX-License-Identifier: GPL-2.0
// One function: its costs, its callers and its callees.

const MOST_NEIGHBOURS = 50;

/** For callers and for callees: each one's traces. @type {(chosen: number) => Map<number, number[]>[]} */
function findNeighbours(chosen) {
	const { starts, steps } = selection.view, callers = new Map(), callees = new Map();
	const add = (found, number, trace) => {
		const traces = found.get(number) ?? found.set(number, []).get(number);

		if (traces.at(-1) !== trace)
			traces.push(trace);
	};

	for (const trace of selection.traces) {
		for (let i = starts[trace] + 1, end = starts[trace + 1]; i < end; i++) {
			if (steps[i] !== chosen)
				continue;
			if (i > starts[trace] + 1)
				add(callers, steps[i - 1], trace);
			if (i + 1 < end)
				add(callees, steps[i + 1], trace);
		}
	}
	return [callers, callees];
}

/** @type {(id: string, found: Map<number, number[]>, inclusive: number, ifNone: string) => void} */
function showNeighbours(id, found, inclusive, ifNone) {
	const list = byId(id), hadFocus = list.contains(document.activeElement);
	const sizes = new Map([...found].map(([number, traces]) => [number, sizeOf(costOf(traces))]));
	const rows = [...found.keys()].sort((a, b) => sizes.get(b) - sizes.get(a)).slice(0, MOST_NEIGHBOURS)
		.map(number => element("tr", "", costCell(costOf(found.get(number)), inclusive), nameCell(number)));
	const note = found.size > rows.length ? `And ${grouped(found.size - rows.length)} smaller.` : rows.length ? "" : ifNone;

	fill(list, [element("table", "", ...rows), ...note ? [element("p", "note", note)] : []]);
	list.scrollTo(0, 0);
	setTabStop(list, list.querySelector("a"));
	if (hadFocus)
		(list.querySelector("a") ?? list).focus();
}

/** @type {(chosen: number) => void} */
function showDetail(chosen) {
	byId("detail").classList.toggle("empty", chosen < 0);
	if (chosen < 0)
		return;
	const entry = selection.view.entries[chosen], [callers, callees] = findNeighbours(chosen);
	const self = functionCost("self", chosen), inclusive = functionCost("inclusive", chosen);
	const share = cost => percent(cost(selection.weights), selection.total), flat = !hasStacks() && "There are no call graphs.";

	byId("selected").textContent = entry.label;
	byId("selected").title = entry.name;
	byId("where").textContent = baseName(entry.image) + (profile.comparison ? "" : ` \u00b7 self ${share(self)} \u00b7 inclusive ${share(inclusive)}`);
	showNeighbours("callers", callers, inclusive(selection.weights), flat || "It is outermost.");
	showNeighbours("callees", callees, inclusive(selection.weights), flat || "None was sampled.");
	if (profile.comparison)
		fill(byId("source"), [element("h3", "", "Self"), element("p", "", describeCost(self)),
				      element("h3", "", "Inclusive"), element("p", "", describeCost(inclusive))]);
	else
		showCode(chosen);
}

for (const id of ["callers", "callees"]) {
	byId(id).onclick = chooseRow;
	byId(id).onkeydown = moveInList;
}
