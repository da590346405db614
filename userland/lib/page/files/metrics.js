// SPDX-License-Identifier: GPL-2.0
// The columns of opreport --metrics. Their figures come ready made, for each view as a whole.

/**
 * @typedef {object} MetricColumn
 * @property {string} id For the address.
 * @property {string} title
 * @property {string} help
 * @property {boolean} isVerdict
 * @property {(number: number) => {value: number, text: string}} of What a function has there.
 */

/** None if a part of the view is selected, which they would not be true of. @type {() => MetricColumn[]} */
function metricColumns() {
	const kinds = state.process || state.thread || state.idle || state.range ? [] : selection.view.facts.metrics ?? [];

	return kinds.flatMap((kind, place) => {
		const functions = new Map(kind.functions.map(each => [each.function, each]));
		const whose = kinds.length > 1 ? ` (${kind.core})` : "";

		return [...kind.formulas.map(({ name, title, formula }) => ({
			id: `${name}${place}`, title: title + whose, help: formula, isVerdict: false,
			of: number => functions.get(number)?.[name] ?? { value: -1, text: "" },
		})), {
			id: `verdict${place}`, title: `Verdict${whose}`, help: "", isVerdict: true,
			of: number => ({ value: functions.get(number)?.verdict ? functions.get(number).samples : -1,
					 text: functions.get(number)?.verdict ?? "" }),
		}];
	});
}

/** @type {(column: MetricColumn) => HTMLElement} */
function metricTitle({ id, title, help }) {
	const cell = element("th", "metric", element("button", "", title));

	cell.dataset.column = id;
	cell.title = help;
	return cell;
}

/** @type {(column: MetricColumn, number: number) => HTMLElement} */
const metricCell = (column, number) =>
	element("td", column.isVerdict ? "verdict" : "metric", column.of(number).text.replace("+-", "\u00b1"));
