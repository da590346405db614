// SPDX-License-Identifier: GPL-2.0
// One function: its callers, its callees and its source.

const LINES_AROUND = 4;
/** Lines between two with a cost are shown if there are no more than this. */
const LONGEST_GAP = 24;

/** @type {(id: string, near: string, far: string) => void} */
function showNeighbours(id, near, far) {
	const inclusive = profile.functions[view.selected].inclusive[view.event];
	const rows = profile.arcs.filter(arc => arc[near] === view.selected && arc.samples[view.event])
		.sort((a, b) => b.samples[view.event] - a.samples[view.event])
		.map(arc => element("tr", "", costCell(arc.samples[view.event], inclusive), functionCell(arc[far])));

	fill(byId(id), rows.length ? rows : [element("tr", "", element("td", "note", "None was sampled."))]);
}

/** The line numbers to show around @costly, in order. @type {(costly: number[]) => number[]} */
function linesAround(costly) {
	const shown = new Set();

	costly.sort((a, b) => a - b).forEach((line, i) => {
		const last = costly[i + 1] - line <= LONGEST_GAP ? costly[i + 1] : line + LINES_AROUND;

		for (let number = line - LINES_AROUND; number <= last; number++)
			shown.add(number);
	});
	return [...shown];
}

/** @type {(file: number, lines: any[], hottest: any) => HTMLElement} */
function sourceTable(file, lines, hottest) {
	const texts = new Map(profile.sources[file].lines), costs = new Map(lines.map(line => [line.line, line]));
	const made = element("table", "", element("tr", "titles", element("td", "cost", "Self"),
		element("td", "cost", "Inclusive"), element("td", "number", "Line"), element("td", "")));
	const fullBar = hottest.inclusive[view.event];
	let previous = 0;

	for (const number of linesAround([...costs.keys()]).filter(each => texts.has(each) || costs.has(each))) {
		const cost = costs.get(number), text = element("td", "code", texts.get(number) ?? "");

		if (previous && number > previous + 1)
			made.append(element("tr", "gap", element("td", ""), element("td", ""),
					    element("td", "number", "\u22ee")));
		text.title = text.textContent.trim();
		made.append(element("tr", cost === hottest ? "hottest" : "",
				    costCell(cost?.self[view.event] ?? 0, totalSamples(), fullBar),
				    costCell(cost?.inclusive[view.event] ?? 0, totalSamples(), fullBar),
				    element("td", "number", String(number)), text));
		previous = number;
	}
	return made;
}

/** The function's own file comes first, then those of code inlined into it. @type {(entry: any) => HTMLElement[]} */
function sourceListings(entry) {
	const lines = entry.lines.filter(line => line.inclusive[view.event])
		.sort((a, b) => b.inclusive[view.event] - a.inclusive[view.event]);
	const isOwn = file => Number(profile.files[file] === entry.source);
	const files = [...new Set(lines.map(line => line.file))].sort((a, b) => isOwn(b) - isOwn(a));

	if (!files.length)
		return [element("h3", "", "Source"), element("p", "note", "No source lines are known for this function.")];
	return files.flatMap(file => {
		const { problem, newer } = profile.sources[file], own = lines.filter(line => line.file === file);
		const note = problem ?? (newer ? "This file is newer than the program, so its lines may have moved." : "");

		return [element("h3", "", profile.files[file] + (isOwn(file) ? "" : " (inlined)")),
			...note ? [element("p", "note", note)] : [], sourceTable(file, own, own[0])];
	});
}

/** @type {() => void} */
function showDetail() {
	const entry = profile.functions[view.selected], scroller = byId("source");

	byId("selected").textContent = byId("selected").title = entry.name;
	byId("where").textContent = `${entry.imageName} \u00b7 self ${percent(entry.self[view.event], totalSamples())}` +
		` \u00b7 inclusive ${percent(entry.inclusive[view.event], totalSamples())}`;
	showNeighbours("callers", "callee", "caller");
	showNeighbours("callees", "caller", "callee");
	fill(byId("source"), sourceListings(entry));

	scroller.scrollTop = 0;
	const hottest = scroller.querySelector(".hottest")?.getBoundingClientRect();
	const frame = scroller.getBoundingClientRect();

	if (hottest && hottest.bottom > frame.bottom)
		scroller.scrollTop = hottest.top - frame.top - frame.height / 2;
}
