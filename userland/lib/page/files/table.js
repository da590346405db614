// SPDX-License-Identifier: GPL-2.0
// The sortable table of functions.

const ROWS_AT_A_TIME = 100;

/** The numbers of the functions that the search leaves, in order. @type {number[]} */
let listed = [];

/** The columns after the image. @type {MetricColumn[]} */
let shownMetrics = [];

/** The address has a column's name, after a minus sign if its order is the unusual one. @type {() => {column: string, descending: boolean}} */
function tableOrder() {
	const named = state.sort.replace(/^-/, ""), known = ["inclusive", "name", "image", ...shownMetrics.map(({ id }) => id)];
	const column = known.includes(named) ? named : "self";

	return { column, descending: (column !== "name" && column !== "image") !== state.sort.startsWith("-") };
}

/** @type {() => number[]} */
function listFunctions() {
	const { entries } = selection.view, { inclusive } = tally(selection.weights), { column, descending } = tableOrder();
	const matches = searchMatches(), keys = new Array(entries.length), metric = shownMetrics.find(({ id }) => id === column);
	const numbers = [...entries.keys()].filter(number => inclusive[number] && matches[number]);

	for (const number of numbers)
		keys[number] = metric ? metric.of(number).value : column === "name" ? entries[number].name :
			column === "image" ? baseName(entries[number].image) : sizeOf(functionCost(column, number));
	return numbers.sort((a, b) => (descending ? -1 : 1) * (Number(keys[a] > keys[b]) - Number(keys[a] < keys[b])) ||
		inclusive[b] - inclusive[a]);
}

/** @type {(number: number) => HTMLElement} */
const functionRow = number => element("tr", "", costCell(functionCost("self", number), selection.total),
	costCell(functionCost("inclusive", number), selection.total), nameCell(number),
	element("td", "image", baseName(selection.view.entries[number].image)),
	...shownMetrics.map(column => metricCell(column, number)));

/** @type {() => void} */
function showMoreRows() {
	const body = byId("functions").tBodies[0];

	body.append(...listed.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME).map(functionRow));
}

/** @type {() => void} */
function showTable() {
	const table = byId("functions"), metrics = metricColumns();

	// Titles that stay keep the focus.
	if (`${metrics.map(({ id }) => id)}` !== `${shownMetrics.map(({ id }) => id)}`) {
		table.tHead.querySelectorAll(".metric").forEach(title => title.remove());
		table.tHead.rows[0].append(...metrics.map(metricTitle));
	}
	shownMetrics = metrics;
	const { column, descending } = tableOrder();

	for (const title of table.tHead.rows[0].cells) {
		if (title.dataset.column === column)
			title.setAttribute("aria-sort", descending ? "descending" : "ascending");
		else
			title.removeAttribute("aria-sort");
	}
	listed = listFunctions();
	table.tBodies[0].replaceChildren();
	showMoreRows();
	table.parentElement.scrollTo(0, 0);
	byId("listed").textContent = `${grouped(listed.length)} ${state.search.trim() ? "match" : "in all"}`;
}

/** @type {(chosen: number) => void} */
function revealRow(chosen) {
	const body = byId("functions").tBodies[0], place = listed.indexOf(chosen);

	while (body.rows.length <= place)
		showMoreRows();
	body.rows[place]?.cells[0].scrollIntoView({ block: "nearest" });
}

/** The rows stay as they are, and so does the focus. @type {(chosen: number) => void} */
function markChosenRow(chosen) {
	const body = byId("functions").tBodies[0], row = body.rows[listed.indexOf(chosen)];

	body.querySelector(".chosen")?.classList.remove("chosen");
	row?.classList.add("chosen");
	setTabStop(body, (row ?? body).querySelector("a"));
}

/** For any list whose rows have a function's link. @type {(event: any) => void} */
function chooseRow(event) {
	const link = event.target.closest("tr")?.querySelector("a");

	// With these keys, the browser opens the link in another tab or window.
	if (event.ctrlKey || event.metaKey || event.shiftKey)
		return;
	event.preventDefault();
	if (link && event.detail < 2)
		go({ function: link.dataset.id });
}

byId("functions").tHead.onclick = event => {
	const { column } = event.target.closest("th").dataset;

	go({ sort: column === tableOrder().column && !state.sort.startsWith("-") ? `-${column}` : column });
};
byId("functions").tBodies[0].onclick = chooseRow;
byId("functions").tBodies[0].onkeydown = moveInList;
byId("functions").parentElement.onscroll = ({ target }) => {
	if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight)
		showMoreRows();
};
