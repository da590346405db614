// SPDX-License-Identifier: GPL-2.0
// The sum of many profiles: a bar for each period, with its busiest device's behind it.

/** @type {(usage: {rate: number, top: string, top_share: number}) => string} */
const describeUsage = ({ rate, top, top_share: share }) =>
	`${rate.toFixed(1)}${profile.periods.unit}${share ? `, ${percent(share, 1)} of that in ${top}` : ""}`;

/** @type {(row: any) => string} */
const describePeriod = ({ name, all, device, busiest }) =>
	`${name}: ${describeUsage(all)}${busiest ? `. Busiest is ${device}: ${describeUsage(busiest)}` : ""}`;

/** The one that the address names, or else the highest. @type {() => number} */
function chosenPeriod() {
	const named = profile.periods.rows.findIndex(row => row.name === state.period);

	return named < 0 ? profile.periods.highest : named;
}

/** @type {(row: any) => void} */
function openPeriod({ name, all, busiest = all }) {
	go({ period: name, function: selection.view.entries.find(entry => isFunction(entry) && entry.name === busiest.top)?.id ?? "" });
}

/** @type {(event: KeyboardEvent) => void} */
function moveAmongPeriods(event) {
	const { rows } = profile.periods, step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];

	if (event.key === "Enter")
		openPeriod(rows[chosenPeriod()]);
	if (!step || event.altKey)
		return;
	event.preventDefault();
	go({ period: rows[Math.max(0, Math.min(chosenPeriod() + step, rows.length - 1))].name }, true);
}

/** @type {() => void} */
function drawPeriods() {
	const { rows, length } = profile.periods;
	const most = rows.reduce((rate, row) => Math.max(rate, row.all.rate, row.busiest?.rate ?? 0), 0) || 1;

	byId("periods").hidden = false;
	byId("period-length").textContent = `By ${length}`;
	byId("period-bars").onkeydown = moveAmongPeriods;
	fill(byId("period-bars"), rows.map(row => {
		const bars = ["busiest", "all"].filter(key => row[key]).map(key => {
			const bar = element("i", key);

			bar.style.height = `${100 * row[key].rate / most}%`;
			return bar;
		});

		return Object.assign(element("div", "", ...bars), { title: describePeriod(row), onclick: () => openPeriod(row) });
	}));
}

/** @type {() => void} */
function showPeriods() {
	const chosen = chosenPeriod(), row = profile.periods.rows[chosen];

	if (byId("periods").hidden)
		drawPeriods();
	[...byId("period-bars").children].forEach((bar, i) => bar.classList.toggle("chosen", i === chosen));
	byId("period-bars").children[chosen].scrollIntoView({ block: "nearest", inline: "nearest" });
	byId("period-figures").textContent = byId("period-figures").title = describePeriod(row);
	byId("period-words").textContent = row.words.join(" ");
}
