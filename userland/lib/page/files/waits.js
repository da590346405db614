// SPDX-License-Identifier: GPL-2.0
// Wall time by what was waited for, each with the program's lines that waited and a lock's holders.

const MOST_OBJECTS = 50, MOST_PLACES = 8;

/** @typedef {{name: string, process: string, total: number, places: Map<string, any>, holders: Map<string, any>}} AwaitedThing */

/** @type {(places: Map<string, any>, text: string, wait: any, count: number) => void} */
function addPlace(places, text, wait, count) {
	(places.get(text) ?? places.set(text, { text, function: wait.function, count: 0 }).get(text)).count += count;
}

/** A lock's holders are shown whatever thread or state is chosen. @type {() => AwaitedThing[]} */
function findAwaited() {
	const { view, weights } = selection, objects = new Map(), range = parseTimes(state.range);
	const counts = range ? countsWithin(view, range) : view.count;
	const waitOf = trace => view.facts.waits[view.wait[trace] - 1], taskOf = trace => view.facts.tasks[view.task[trace]];
	const keyOf = trace => `${taskOf(trace).process}\n${waitOf(trace).object}`;

	for (const trace of selection.traces.filter(waitOf)) {
		const wait = waitOf(trace), key = keyOf(trace);

		if (!objects.has(key))
			objects.set(key, { name: wait.object, process: taskOf(trace).process, total: 0, places: new Map(), holders: new Map() });
		objects.get(key).total += weights[trace];
		addPlace(objects.get(key).places, `waited ${wait.place}`, wait, weights[trace]);
	}
	counts.forEach((count, trace) => {
		const wait = waitOf(trace), task = taskOf(trace), lock = count && wait?.is_holder && objects.get(keyOf(trace));

		if (lock)
			addPlace(lock.holders, `held by ${task.thread}, ${task.state} ${wait.place}`, wait, count);
	});
	return [...objects.values()].sort((a, b) => b.total - a.total);
}

/** @type {(className: string, count: number, text: string, content: string | Node) => HTMLElement} */
function waitRow(className, count, text, content) {
	const row = element("tr", className, element("td", "", duration(count * selection.event.period_ns)), element("td", "", content));

	row.title = text;
	return row;
}

/** @type {(places: Map<string, any>) => HTMLElement[]} */
const placeRows = places => [...places.values()].sort((a, b) => b.count - a.count).slice(0, MOST_PLACES).map(place => {
	const link = nameCell(place.function).firstChild;

	link.textContent = place.text;
	return waitRow("place", place.count, place.text, link);
});

/** @type {() => void} */
function showWaits() {
	const all = isWall(selection.event) ? findAwaited() : [], shown = all.slice(0, MOST_OBJECTS), list = byId("awaited");
	const isOneProcess = all.every(object => object.process === all[0].process);

	byId("waits").hidden = !all.length;
	byId("waits-listed").textContent = shown.length < all.length ? `${shown.length} of ${grouped(all.length)}` : "";
	fill(list, [element("table", "", ...shown.flatMap(({ name, process, total, places, holders }) => [
		waitRow("object", total, name, isOneProcess ? name : `${process}: ${name}`), ...placeRows(places), ...placeRows(holders),
	]))]);
	list.scrollTo(0, 0);
	setTabStop(list, list.querySelector("a"));
}

byId("awaited").onclick = chooseRow;
byId("awaited").onkeydown = moveInList;
