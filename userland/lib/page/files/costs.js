// SPDX-License-Identifier: GPL-2.0
// Adding the selection up, and showing a sum: as a share or, in a comparison, as a change.

/** A sum, of whichever weights it is given. A comparison needs several. @typedef {(weights: Float64Array) => number} Cost */

/** @type {WeakMap<Float64Array, {self: Float64Array, inclusive: Float64Array}>} */
const tallies = new WeakMap();

/** By entry. A recursive function counts once in a trace. @type {(weights: Float64Array) => {self: Float64Array, inclusive: Float64Array}} */
function tally(weights) {
	if (tallies.has(weights))
		return tallies.get(weights);
	const { starts, steps, entries: { length } } = selection.view;
	const self = new Float64Array(length), inclusive = new Float64Array(length), counted = new Int32Array(length).fill(-1);

	for (const trace of selection.traces) {
		const end = starts[trace + 1], weight = weights[trace];

		self[steps[end - 1]] += weight;
		for (let i = starts[trace]; i < end; i++) {
			if (counted[steps[i]] !== trace)
				inclusive[steps[i]] += weight;
			counted[steps[i]] = trace;
		}
	}
	return tallies.set(weights, { self, inclusive }).get(weights);
}

/** @type {(kind: string, number: number) => Cost} */
const functionCost = (kind, number) => weights => tally(weights)[kind][number];

/** @type {(traces: number[]) => Cost} */
const costOf = traces => weights => traces.reduce((sum, trace) => sum + weights[trace], 0);

/** As op_spread() in opreport's runs.c. @type {(cost: Cost, sums: number[]) => number} */
function spreadOf(cost, sums) {
	const residues = [0, 0], squares = [0, 0];

	for (const { side, fraction, amounts } of selection.view.batches) {
		residues[side] += (cost(amounts) - sums[side] * fraction) ** 2;
		squares[side] += fraction ** 2;
	}
	const worth = squares.map(sum => sum ? 1 / sum : 1), freedom = worth[0] + worth[1] - 2, slight = 1e-6;
	const pooled = (residues[0] * worth[0] ** 2 + residues[1] * worth[1] ** 2) * (squares[0] + squares[1]) / freedom;
	const apart = worth.reduce((sum, each, side) => sum + (each - 1 < slight ? 0 : residues[side] * each / (each - 1)), 0);

	return freedom < slight ? 0 : Math.sqrt(Math.max(pooled, apart));
}

/** As op_noise() in opreport's comparison.c. @type {(cost: Cost) => {before: number, after: number, change: number, noise: number, verdict: string}} */
function changeOf(cost) {
	const { costs } = selection.view, { sides, deviations, student, period_variance: periodVariance } = profile.comparison;
	const before = cost(costs[1]), after = cost(costs[3]), change = after - before;
	const samples = [cost(costs[0]), cost(costs[2])];
	const grains = sides.map(({ grain, divisor, weight }, side) =>
		grain / divisor * (samples[side] ? cost(costs[4 + side]) / samples[side] : weight));
	const [old, now] = grains;
	const spread = sides.reduce((sum, { taken }, side) =>
		sum + grains[side] * (1 - Math.min(samples[side] / taken, 1) * (1 - periodVariance)), 0);
	const skew = (now - old) * (deviations ** 2 - 1) / 6;
	const sampling = deviations * Math.sqrt((before / old + after / now) / (1 / old + 1 / now) * spread) +
		Math.max(change < 0 ? -skew : skew, 0);
	const noise = Math.max(sampling, student * spreadOf(cost, [before, after]));

	return { before, after, change, noise, verdict: Math.abs(change) <= noise ? "unchanged" : change > 0 ? "grew" : "shrank" };
}

/** What lists are ordered by. @type {(cost: Cost) => number} */
const sizeOf = cost => profile.comparison ?
	Math.abs(cost(selection.view.costs[3]) - cost(selection.view.costs[1])) : cost(selection.weights);

/** @type {(amount: number) => string} */
const formatAmount = amount => profile.comparison.unit === "nanoseconds" ? duration(amount) : grouped(amount);

/** @type {(change: number) => string} */
const signOf = change => change < 0 ? "\u2212" : "+";

/** @type {(sums: {before: number, change: number}) => string} */
const relativeChange = ({ before, change }) => before ? `${signOf(change)}${Math.abs(100 * change / before).toFixed(1)}%` : "new";

/** @type {(cost: Cost) => string} */
function describeCost(cost) {
	if (!profile.comparison)
		return `${percent(cost(selection.weights), selection.total)}, ${counted(cost(selection.weights), "sample")}`;
	const sums = changeOf(cost);

	return `${formatAmount(sums.before)} \u2192 ${formatAmount(sums.after)} (${relativeChange(sums)}), ` +
		`noise ${formatAmount(sums.noise)}: ${sums.verdict}`;
}

/** Its bar is full at @fullBar. @type {(count: number, total: number, fullBar?: number) => HTMLElement} */
function shareCell(count, total, fullBar = total) {
	const cell = element("td", "cost");

	if (count) {
		cell.append(element("small", "", grouped(count)), element("span", "", percent(count, total)));
		cell.title = counted(count, "sample");
		cell.style.setProperty("--share", `${100 * count / fullBar}%`);
	}
	return cell;
}

/** @type {(cost: Cost, total: number) => HTMLElement} */
function costCell(cost, total) {
	if (!profile.comparison || !cost(selection.weights))
		return shareCell(cost(selection.weights), total);
	const sums = changeOf(cost);
	const cell = element("td", `cost ${sums.verdict}`,
			     element("small", "", signOf(sums.change) + formatAmount(Math.abs(sums.change))),
			     element("span", "", relativeChange(sums)));

	cell.title = describeCost(cost);
	return cell;
}

/** @type {(number: number) => HTMLElement} */
function nameCell(number) {
	const entry = selection.view.entries[number], link = element(isFunction(entry) ? "a" : "span", "", entry.label);

	if (isFunction(entry)) {
		link.setAttribute("href", addressOf({ function: entry.id }));
		link.setAttribute("tabindex", "-1");
		link.dataset.id = entry.id;
	}
	link.title = entry.image ? `${entry.name} in ${entry.image}` : entry.name;
	link.dataset.name = entry.name;
	return element("td", entry.name.length > LONGEST_WHOLE_NAME ? "name long" : "name", link);
}

/** Every wait ends in the kernel. By entry: the samples in which it is the program's innermost function. @type {() => Map<number, number>} */
function ownCalls() {
	const { entries, starts, steps } = selection.view, calls = new Map();

	for (const trace of selection.traces) {
		let i = starts[trace + 1] - 1;

		while (i > starts[trace] && !["program", "Python"].includes(entries[steps[i]].kind))
			i--;
		if (i > starts[trace])
			addTo(calls, steps[i], selection.weights[trace]);
	}
	return calls;
}

/** The function that the address names, or else the hottest. -1 if nothing is selected. @type {() => number} */
function chosenFunction() {
	const { entries, numbers } = selection.view, { inclusive } = tally(selection.weights);
	let best = numbers.get(state.function) ?? -1, most = -1;

	if (inclusive[best] && isFunction(entries[best]))
		return best;
	[best] = (!profile.comparison && isWall(selection.event) && largestFirst(ownCalls())[0]) || [-1];
	if (best >= 0)
		return best;
	entries.forEach((entry, number) => {
		const size = inclusive[number] && isFunction(entry) ? sizeOf(functionCost("self", number)) : -1;

		if (size > most)
			[best, most] = [number, size];
	});
	return best;
}

/** By entry. @type {() => boolean[]} */
function searchMatches() {
	const wanted = state.search.trim().toLowerCase();

	return selection.view.entries.map(entry => isFunction(entry) && entry.searched.includes(wanted));
}
