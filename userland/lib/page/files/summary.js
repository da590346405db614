// SPDX-License-Identifier: GPL-2.0
// What was profiled, and how far to trust the selection.

/** A share of the samples above this is worth a reader's doubt; and above this, a remark. */
const NOTICEABLE = 0.05, WORTH_A_REMARK = 0.001;
/** Below this many samples, chance moves a share by more than 5 points one time in twenty. */
const ENOUGH_SAMPLES = 400;
const SIDES = ["Old", "New"];
const NO_NMI = "Samples arrive as ordinary interrupts, which the kernel sometimes masks. The time of code that runs " +
	"with them masked is charged to where it unmasks them. On arm64, pseudo-NMIs mend that: see sources.md.";

/** @typedef {{text: string, share: number}} Remark */

/** @type {() => string} */
function busiestPrograms() {
	const { entries } = selection.view, { inclusive } = tally(selection.weights);
	const [first, ...others] = [...entries.keys()].filter(number => entries[number].kind === "group" && inclusive[number])
		.sort((a, b) => inclusive[b] - inclusive[a]);

	return (entries[first]?.name ?? "") + (others.length ? ` and ${counted(others.length, "other program")}` : "");
}

/** @type {(value: string, caption: string, verdict?: string) => HTMLElement} */
const figure = (value, caption, verdict = "") => element("span", `figure ${verdict}`, element("b", "", value), ` ${caption}`);

/** @type {(bad: number, total: number) => string} */
const verdictOn = (bad, total) => bad > NOTICEABLE * total ? "doubt" : selection.total < ENOUGH_SAMPLES ? "" : "good";

/** Samples by image and cause. @type {() => Map<string, number>} */
function unnamedSamples() {
	const { self } = tally(selection.weights), unnamed = new Map();

	selection.view.entries.forEach(({ image, reason, remedy }, number) => reason && self[number] &&
		addTo(unnamed, `in ${image}, have no symbol: ${reason.replace(/\.$/, "")}. ${remedy}`, self[number]));
	return unnamed;
}

/** Samples by what is to be said of them. @type {() => Map<string, number>} */
function cutSamples() {
	const { entries, starts, steps } = selection.view, cuts = new Map();

	for (const trace of selection.traces) {
		const cut = entries[steps[starts[trace] + 1]];
		let blamed = starts[trace] + 2;

		if (cut.kind !== "cut")
			continue;
		// Python's frames are kept beyond the native one at which a stack was cut.
		while (blamed + 1 < starts[trace + 1] && entries[steps[blamed]].kind === "Python")
			blamed++;
		addTo(cuts, `${cut.blames_image ? ` in ${entries[steps[blamed]].image}` : ""}: ${cut.reason}. ${cut.remedy}`, selection.weights[trace]);
	}
	return cuts;
}

/** @type {(samples: Map<any, number>) => number} */
const sumOf = samples => [...samples.values()].reduce((sum, count) => sum + count, 0);

/** As op_session_count_intervals(). @type {(range: number[]) => {lost: number, throttled: number, received: number}} */
function lossesWithin([from, to]) {
	const { facts: { timeline }, stored: [steps, weights] } = selection.view, sums = { lost: 0, throttled: 0, received: 0 };
	let time = 0;

	for (const interval of timeline.intervals) {
		const overlap = Math.min(interval.to, to) - Math.max(interval.from, from);
		const part = count => overlap > 0 ? Math.ceil(count * (overlap / (interval.to - interval.from))) : 0;

		interval.lost.forEach(count => sums.lost += part(count));
		sums.throttled += part(interval.throttled);
		sums.received += part(interval.filtered);
	}
	steps.forEach((step, i) => sums.received += (time += step) >= from && time <= to ? weights[i] : 0);
	return { ...sums, received: sums.received + sums.lost };
}

/** The driver counts losses by time, but not by event or thread. @type {() => HTMLElement[]} */
function samplerFigures() {
	const { facts, stored } = selection.view, range = parseTimes(state.range);
	const { lost, throttled, received } = !range ? profile : stored ? lossesWithin(range) : facts;
	const isOfPart = (range || profile.subject.tags.window.length) && facts.timeline.has_own_losses;
	const { event } = selection, source = { pmu: "PMU", perf: "perf events", timer: "Timer" }[event.source] ?? event.source;

	return [
		figure(percent(lost, received), isOfPart ? "of this time lost" : "of the recording lost", verdictOn(lost, received)),
		figure(percent(throttled, received), "throttled", verdictOn(throttled, received)),
		event.interrupt === "nmi" ? figure(`${source}, NMI`, "") : figure(source, "cannot see code that masks interrupts"),
	];
}

/** @type {(remarks: Remark[]) => void} */
function showRemarks(remarks) {
	const box = byId("remarks");

	remarks.sort((a, b) => b.share - a.share);
	box.hidden = !remarks.length;
	box.querySelector("summary").textContent = `${counted(remarks.length, "remark")}: ${remarks[0]?.text}`;
	box.classList.toggle("doubt", remarks[0]?.share > 100 * NOTICEABLE);
	fill(box.querySelector("ul"), remarks.map(remark => element("li", "", remark.text)));
}

/** @type {(unnamed: Map<string, number>, cuts: Map<string, number>) => Remark[]} */
function remarksOnSelection(unnamed, cuts) {
	const { total, event, dormant } = selection, remarks = !parseTimes(state.range) ? [...profile.warnings] :
		selection.view.facts.warnings.map(({ share, text }) => ({ share, text: `Over all the timeline: ${text}` }));
	const remark = (count, text) => count >= WORTH_A_REMARK * total &&
		remarks.push({ share: 100 * count / total, text: `${percent(count, total)} of ${text}` });

	unnamed.forEach((count, text) => remark(count, `samples, ${text}`));
	cuts.forEach((count, text) => remark(count, `stacks are cut${text}`));
	if (total && total < ENOUGH_SAMPLES)
		remarks.push({ share: 100 / Math.sqrt(total), text: `With only ${counted(total, "sample")}, chance can move a share by ` +
			`${Math.round(100 / Math.sqrt(total))} points. Select more, record for longer, or lower the count.` });
	if (dormant)
		remarks.push({ share: 0, text: `${duration(dormant * event.period_ns)} of threads that slept throughout are left out. ` +
			"Choose \"With constant sleepers\" to see them." });
	if (!isWall(event) && event.interrupt !== "nmi")
		remarks.push({ share: 0, text: NO_NMI });
	return remarks;
}

/** @type {() => boolean} */
const hasStacks = () => selection.traces.some(trace => selection.view.starts[trace + 1] - selection.view.starts[trace] > 2);

/** @type {(className: string, text: string) => HTMLElement} */
const aboutItem = (className, text) => Object.assign(element("span", className, text), { title: text });

/** @type {() => void} */
function showTrust() {
	const { total, event, view: { facts } } = selection, { machine } = facts, unnamed = unnamedSamples(), cuts = cutSamples();
	const nanoseconds = selection.traces.reduce((sum, trace) => sum + selection.weights[trace] * selection.view.period[trace], 0);
	const taken = Math.round(selection.traces.reduce((sum, trace) => sum + selection.weights[trace] / facts.tasks[selection.view.task[trace]].weight, 0));
	const thinned = taken < total ? ` (${grouped(taken)} taken)` : "", isFew = taken < ENOUGH_SAMPLES;
	const time = event.period_ns ? `, ${duration(nanoseconds)} of ${isTaskTime(event) ? "tasks' time" : isWall(event) ? "threads' time" : "CPU"}` : "";
	const { selection: part, recorded, labels, tags } = profile.subject;
	const isWholeFile = part?.startsWith("archive:") && !part.includes(" --") && Object.values(tags).flat().length === 1;

	fill(byId("about"), [
		...part ? [isWholeFile ? aboutItem("", part) : aboutItem("part", `Only ${part}`)] : [],
		aboutItem("period", `One sample every ${event.count ? `${grouped(event.count)} ${event.name}` : duration(event.period_ns)}`),
		aboutItem("", [machine.cpu + (machine.khz ? ` at ${Math.round(machine.khz / 1000)} MHz` : ""), machine.architecture].filter(Boolean).join(", ")),
		...[recorded, labels].filter(Boolean).map(text => aboutItem("", text)),
	]);
	fill(byId("figures"), [
		figure(grouped(total), `samples${thinned}${time}${isFew ? ", too few to rely on" : ""}`, isFew ? "doubt" : ""),
		...total ? [
			figure(percent(total - sumOf(unnamed), total), "have a symbol", verdictOn(sumOf(unnamed), total)),
			facts.depth || hasStacks() ?
				figure(percent(total - sumOf(cuts), total), "of stacks are whole", verdictOn(sumOf(cuts), total)) :
				figure("No stacks:", "record with --callgraph", "doubt"),
		] : [],
		...isWall(event) ? [] : samplerFigures(),
	]);
	showRemarks(remarksOnSelection(unnamed, cuts));
}

/** @type {(side: any, name: string) => Remark[]} */
const remarksOnSide = ({ warnings, file_problems: problems, cuts, stacks }, name) => [
	...warnings, ...problems,
	...cuts.filter(cut => cut.samples >= WORTH_A_REMARK * stacks).map(({ samples, image, reason, remedy }) =>
		({ share: 100 * samples / stacks, text: `${percent(samples, stacks)} of stacks are cut${image ? ` in ${image}` : ""}: ${reason}. ${remedy}` })),
].map(({ share, text }) => ({ share, text: `${name}: ${text}` }));

/** @type {() => void} */
function showComparison() {
	const sums = changeOf(costOf(selection.traces)), { unit, per, sides } = profile.comparison;

	fill(byId("about"), sides.map(({ subject }, side) =>
		aboutItem("", `${SIDES[side]}: ${subject.selection ?? subject.session}. ${subject.recorded ?? ""}`)));
	fill(byId("figures"), [
		figure(formatAmount(sums.before), [unit !== "nanoseconds" && unit, per && `per ${per}`, "old"].filter(Boolean).join(" ")),
		figure(formatAmount(sums.after), "new"),
		figure(relativeChange(sums), sums.verdict, { grew: "doubt", shrank: "good" }[sums.verdict]),
		figure(formatAmount(sums.noise), `is the most that ${profile.batches.length ? "the spread between runs" : "sampling alone"} explains`),
		...sides.flatMap(({ cut, stacks }, side) =>
			cut ? [figure(percent(cut, stacks), `of ${SIDES[side].toLowerCase()} stacks are cut`, verdictOn(cut, stacks))] : []),
	]);
	showRemarks(sides.flatMap((side, number) => remarksOnSide(side, SIDES[number])));
}

/** @type {() => void} */
function showSummary() {
	byId("title").textContent = busiestPrograms();
	document.title = `${byId("title").textContent} \u2013 OProfile`;
	(profile.comparison ? showComparison : showTrust)();
}
