// SPDX-License-Identifier: GPL-2.0
// What was profiled, and how far to trust it.

/** A share of the samples above this is worth a reader's doubt. */
const NOTICEABLE = 0.05;

/** @type {(nanoseconds: number) => string} */
function duration(nanoseconds) {
	if (nanoseconds >= 1e9)
		return `${(nanoseconds / 1e9).toFixed(2)} s`;
	return `${Number((nanoseconds / 1e6).toPrecision(3))} ms`;
}

/** @type {() => string} */
function busiestPrograms() {
	const samples = new Map();

	for (const stack of profile.stacks)
		samples.set(stack.program, (samples.get(stack.program) ?? 0) + stack.samples[view.event]);
	const [first, ...others] = [...samples].filter(entry => entry[1]).sort((a, b) => b[1] - a[1]);
	const name = baseName(profile.images[first[0]].name);

	return others.length ? `${name} and ${others.length} other program${others.length > 1 ? "s" : ""}` : name;
}

/** @type {(value: string, caption: string, verdict: string) => HTMLElement} */
const figure = (value, caption, verdict) =>
	element("div", `figure ${verdict}`, element("b", "", value), caption);

/** @type {(bad: number, total: number) => string} */
const verdictOn = (bad, total) => bad > NOTICEABLE * total ? "doubt" : "good";

/** @type {(total: number) => HTMLElement[]} */
function trustFigures(total) {
	const { trust } = profile, event = profile.events[view.event];
	const source = { pmu: "PMU", perf: "perf events", timer: "Timer" }[event.source] ?? event.source;
	const time = event.period_ns ? `, ${duration(event.samples * event.period_ns)} of CPU` : "";

	return [
		figure(grouped(event.samples), `samples${time}`, ""),
		event.interrupt === "nmi" ? figure(`${source}, NMI`, "sees with interrupts off", "") :
			figure(`${source}, no NMI`, "blind with interrupts off", ""),
		figure(percent(trust.lost, trust.received), "lost", verdictOn(trust.lost, trust.received)),
		figure(percent(trust.throttled, trust.received), "throttled",
		       verdictOn(trust.throttled, trust.received)),
		figure(percent(total - trust.unnamed, total), "have a symbol", verdictOn(trust.unnamed, total)),
		profile.depth ?
			figure(percent(total - trust.cut, total), "of stacks are whole", verdictOn(trust.cut, total)) :
			figure("No stacks", "record with --callgraph", "doubt"),
	];
}

/** @type {(total: number) => void} */
function showRemarks(total) {
	const { trust } = profile, box = byId("remarks");
	const remarks = [
		...trust.warnings,
		...trust.file_problems,
		...trust.cuts.map(cut => `${percent(cut.samples, total)} of stacks are cut` +
			`${cut.image === null ? "" : ` in ${cut.image}`}: ${cut.reason}. ${cut.remedy}`),
	];

	box.hidden = !remarks.length;
	box.open = trust.warnings.length > 0 || byId("figures").querySelector(".doubt") !== null;
	box.querySelector("summary").textContent =
		`${remarks.length} ${remarks.length === 1 ? "remark" : "remarks"} on this profile`;
	fill(box.querySelector("ul"), remarks.map(remark => element("li", "", remark)));
}

/** @type {() => void} */
function showSummary() {
	const { machine } = profile, event = profile.events[view.event];
	const total = profile.events.reduce((sum, each) => sum + each.samples, 0);

	byId("title").textContent = busiestPrograms();
	document.title = `${byId("title").textContent} \u2013 OProfile`;
	byId("setup").textContent = [
		machine.cpu + (machine.khz ? ` at ${Math.round(machine.khz / 1000)} MHz` : ""),
		machine.architecture,
		event.count ? `one sample every ${grouped(event.count)} ${event.name}` :
			`one sample every ${duration(event.period_ns)}`,
	].join(" \u00b7 ");
	fill(byId("figures"), trustFigures(total));
	showRemarks(total);
}
