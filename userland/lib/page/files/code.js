// SPDX-License-Identifier: GPL-2.0
// One function's source and instructions.

const LINES_AROUND = 4;
/** Lines between two with a cost are shown if there are no more than this. */
const LONGEST_GAP = 24;

/**
 * "direct" leaves out code that was inlined from the same file, which has a line of its own to mark.
 * @typedef {{file: number, line: number, self: number, inclusive: number, direct: number, counted: number}} LineCost
 */

/**
 * Inlined code is a cost of its own line, and part of that of each line that called it.
 * @type {(chosen: number) => {lines: LineCost[], byLocation: Map<number, number>}}
 */
function codeCosts(chosen) {
	const { weights, view: { starts, steps, places, lines } } = selection, costs = new Map(), byLocation = new Map();

	for (const trace of selection.traces) {
		for (let i = starts[trace], leaf = starts[trace + 1] - 1; i <= leaf; i++) {
			if (steps[i] !== chosen)
				continue;
			if (i === leaf)
				addTo(byLocation, places[i], weights[trace]);
			for (let link = 0, links = lines[places[i]]; link < links.length; link += 2) {
				const file = links[link], line = file < 0 ? 0 : links[link + 1], key = file * 2 ** 32 + line;
				const cost = costs.get(key) ?? costs.set(key, { file, line, self: 0, inclusive: 0, direct: 0, counted: -1 }).get(key);

				cost.self += i === leaf && !link ? weights[trace] : 0;
				cost.inclusive += cost.counted === trace ? 0 : weights[trace];
				cost.direct += cost.counted === trace || links[link - 2] === file ? 0 : weights[trace];
				cost.counted = trace;
			}
		}
	}
	return { lines: [...costs.values()].sort((a, b) => b.inclusive - a.inclusive), byLocation };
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

/** @type {(...titles: string[]) => HTMLElement} */
const listing = (...titles) => element("table", "", element("tr", "titles", ...titles.map(title => element("td", "number", title))));

/** @type {(columns: number) => HTMLElement} */
const gapRow = columns => element("tr", "gap", ...Array.from({ length: columns }, () => element("td", "")), element("td", "number", "\u22ee"));

/** @lines are one file's, the costliest first. @type {(lines: LineCost[]) => HTMLElement} */
function sourceTable(lines) {
	const texts = new Map(profile.sources[lines[0].file].lines), costs = new Map(lines.map(cost => [cost.line, cost]));
	const made = listing("Self", "Inclusive", "Line", "");
	const hottest = lines.reduce((best, cost) => cost.direct > best.direct ? cost : best);
	let previous = 0;

	for (const number of linesAround([...costs.keys()]).filter(each => texts.has(each) || costs.has(each))) {
		const cost = costs.get(number);

		if (previous && number > previous + 1)
			made.append(gapRow(2));
		made.append(element("tr", cost === hottest ? "hottest" : "",
				    shareCell(cost?.self ?? 0, selection.total, lines[0].inclusive),
				    shareCell(cost?.inclusive ?? 0, selection.total, lines[0].inclusive),
				    element("td", "number", String(number)), element("td", "code", texts.get(number) ?? "")));
		previous = number;
	}
	return made;
}

/** The function's own file comes first, then those of code inlined into it. @type {(entry: Entry, lines: LineCost[]) => HTMLElement[]} */
function sourceListings(entry, lines) {
	const isOwn = file => Number(profile.sources[file].path === entry.source);
	const files = [...new Set(lines.map(cost => cost.file))].filter(file => file >= 0).sort((a, b) => isOwn(b) - isOwn(a));
	const unknown = lines.find(cost => cost.file < 0)?.self;

	if (!files.length)
		return [element("h3", "", "Source"), element("p", "note", entry.reason ?
			`This code has no symbol: ${entry.reason.replace(/\.$/, "")}. ${entry.remedy}` :
			"No source lines are known for this function. Build it with -g, or install its debug package.")];
	return [...files.flatMap(file => {
		const { path, problem, newer, changed } = profile.sources[file];
		const note = problem ?? (changed ? "This file has changed since it was run, so its samples may be on the wrong lines." :
			newer ? "This file is newer than the program, so its lines may have moved." : "");

		return [element("h3", "", path + (isOwn(file) ? "" : " (inlined)")),
			...note ? [element("p", "note", note)] : [], sourceTable(lines.filter(cost => cost.file === file))];
	}), ...unknown ? [element("p", "note", `The line is unknown for ${counted(unknown, "sample")} of its own.`)] : []];
}

/** @type {(chosen: number, byLocation: Map<number, number>) => HTMLElement[]} */
function instructionListing(chosen, byLocation) {
	const { routines, routine_problem: problem } = selection.view.facts, samplesOf = line => line.slice(4)
		.reduce((sum, location) => sum + (byLocation.get(location) ?? 0), 0);
	const own = routines.filter(routine => routine.function === chosen && routine.lines.some(samplesOf));
	const lines = own.flatMap(routine => routine.lines), most = lines.reduce((largest, line) => Math.max(largest, samplesOf(line)), 0);
	const hasLines = lines.some(line => line[2]), made = listing("Self", "Address", hasLines ? "Line" : "", "");
	const hottest = lines.find(line => samplesOf(line) === most);
	const missing = sumOf(byLocation) - lines.reduce((sum, line) => sum + samplesOf(line), 0);

	if (!own.length)
		return problem && byLocation.size ? [element("h3", "", "Instructions"), element("p", "note", problem)] : [];
	lines.forEach((line, i) => {
		const [place, text, number, address] = line;

		if (i && place !== lines[i - 1][0] + 1)
			made.append(gapRow(1));
		made.append(element("tr", line === hottest ? "hottest" : "", shareCell(samplesOf(line), selection.total, most),
				    element("td", "number", address), element("td", "number", number ? String(number) : ""), element("td", "code", text)));
	});
	return [element("h3", "", "Instructions"), made,
		...missing ? [element("p", "note", `Colder code is not shown: ${counted(missing, "sample")}.`)] : []];
}

/** @type {(chosen: number) => void} */
function showCode(chosen) {
	const { lines, byLocation } = codeCosts(chosen), instructions = instructionListing(chosen, byLocation);

	fill(byId("source"), sourceListings(selection.view.entries[chosen], lines));
	fill(byId("instructions"), instructions);
	byId("instructions").hidden = !instructions.length;
	// In a small window the two share one scroller, and the source has the last word.
	for (const id of ["code", "instructions", "source"]) {
		byId(id).scrollTo(0, 0);
		if (id !== "code")
			byId(id).querySelector(".hottest td")?.scrollIntoView({ block: "center", inline: "start" });
	}
}
