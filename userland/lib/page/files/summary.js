// SPDX-License-Identifier: GPL-2.0
// What was profiled, and how far to trust the selection.

/** A share of the samples above this is worth a reader's doubt; and above this, a remark. */
const NOTICEABLE = 0.05, WORTH_A_REMARK = 0.001;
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
const verdictOn = (bad, total) => bad > NOTICEABLE * total ? "doubt" : "good";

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

/** The driver does not count losses by event, thread or time. @type {(facts: any) => HTMLElement[]} */
function samplerFigures({ lost, throttled, received }) {
	const { event } = selection, source = { pmu: "PMU", perf: "perf events", timer: "Timer" }[event.source] ?? event.source;

	return [
		figure(percent(lost, received), "of the recording lost", verdictOn(lost, received)),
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
	const { total, event, dormant } = selection, remarks = [...selection.view.facts.warnings];
	const remark = (count, text) => count >= WORTH_A_REMARK * total &&
		remarks.push({ share: 100 * count / total, text: `${percent(count, total)} of ${text}` });

	unnamed.forEach((count, text) => remark(count, `samples, ${text}`));
	cuts.forEach((count, text) => remark(count, `stacks are cut${text}`));
	if (dormant)
		remarks.push({ share: 0, text: `${duration(dormant * event.period_ns)} of threads that slept throughout are left out. ` +
			"Choose \"With constant sleepers\" to see them." });
	if (!isWall(event) && event.interrupt !== "nmi")
		remarks.push({ share: 0, text: NO_NMI });
	return remarks;
}

/** @type {() => boolean} */
const hasStacks = () => selection.traces.some(trace => selection.view.starts[trace + 1] - selection.view.starts[trace] > 2);

/** @type {() => void} */
function showTrust() {
	const { total, event, view: { facts } } = selection, { machine } = facts, unnamed = unnamedSamples(), cuts = cutSamples();
	const time = event.period_ns ? `, ${duration(total * event.period_ns)} of ${isWall(event) ? "threads' time" : "CPU"}` : "";

	byId("setup").textContent = [
		machine.cpu + (machine.khz ? ` at ${Math.round(machine.khz / 1000)} MHz` : ""), machine.architecture,
		`one sample every ${event.count ? `${grouped(event.count)} ${event.name}` : duration(event.period_ns)}`,
	].join(" \u00b7 ");
	fill(byId("figures"), [
		figure(grouped(total), `samples${time}`),
		...total ? [
			figure(percent(total - sumOf(unnamed), total), "have a symbol", verdictOn(sumOf(unnamed), total)),
			facts.depth || hasStacks() ?
				figure(percent(total - sumOf(cuts), total), "of stacks are whole", verdictOn(sumOf(cuts), total)) :
				figure("No stacks:", "record with --callgraph", "doubt"),
		] : [],
		...isWall(event) ? [] : samplerFigures(facts),
	]);
	showRemarks(remarksOnSelection(unnamed, cuts));
}

/** @type {() => void} */
function showComparison() {
	const sums = changeOf(costOf(selection.traces)), { unit, sides } = profile.comparison;

	byId("setup").textContent = `Old against new, in ${unit === "nanoseconds" ? "time" : unit}`;
	fill(byId("figures"), [
		figure(formatAmount(sums.before), "old"), figure(formatAmount(sums.after), "new"),
		figure(relativeChange(sums), sums.verdict, { grew: "doubt", shrank: "good" }[sums.verdict]),
		figure(formatAmount(sums.noise), "is the most that sampling alone explains"),
	]);
	showRemarks(["Old", "New"].flatMap((name, side) => sides[side].warnings.map(text => ({ text: `${name}: ${text}`, share: 0 }))));
}

/** @type {() => void} */
function showSummary() {
	byId("title").textContent = busiestPrograms();
	document.title = `${byId("title").textContent} \u2013 OProfile`;
	(profile.comparison ? showComparison : showTrust)();
}
