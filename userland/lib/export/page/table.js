// SPDX-License-Identifier: GPL-2.0
// The sortable table of functions.

const ROWS_AT_A_TIME = 200;

const table = { order: "self", descending: true, limit: ROWS_AT_A_TIME };

/** @type {(order: string) => boolean} */
const isCost = order => order === "self" || order === "inclusive";

/** The functions that the search leaves, in order. @type {() => number[]} */
function listedFunctions() {
	const { functions } = profile, { order } = table;
	const compare = isCost(order) ?
		(a, b) => a[order][view.event] - b[order][view.event] :
		(a, b) => Number(a[order] > b[order]) - Number(a[order] < b[order]);

	return [...functions.keys()]
		.filter(number => functions[number].inclusive[view.event] && matchesSearch(number))
		.sort((a, b) => (table.descending ? -1 : 1) * compare(functions[a], functions[b]) ||
			functions[b].inclusive[view.event] - functions[a].inclusive[view.event]);
}

/** @type {(number: number) => HTMLElement} */
function functionRow(number) {
	const entry = profile.functions[number];

	return element("tr", number === view.selected ? "chosen" : "",
		       costCell(entry.self[view.event], totalSamples()),
		       costCell(entry.inclusive[view.event], totalSamples()),
		       functionCell(number), element("td", "image", entry.imageName));
}

/** @type {() => void} */
function showTable() {
	const listed = listedFunctions();

	for (const title of byId("functions").tHead.rows[0].cells) {
		if (title.dataset.order === table.order)
			title.setAttribute("aria-sort", table.descending ? "descending" : "ascending");
		else
			title.removeAttribute("aria-sort");
	}
	fill(byId("functions").tBodies[0], listed.slice(0, table.limit).map(functionRow));
	byId("listed").textContent = `${grouped(listed.length)} ${view.search ? "match" : "in all"}`;
	byId("more").hidden = listed.length <= table.limit;
}

/** @type {(order: string) => void} */
function sortTable(order) {
	table.descending = order === table.order ? !table.descending : isCost(order);
	table.order = order;
	showTable();
}
