// SPDX-License-Identifier: GPL-2.0
// Brings the page up to date with the address. What has not changed is left alone, with its scroll and focus.

/** "size" stands for the window's. @type {(changed: Set<string>) => void} */
function show(changed) {
	const any = (...keys) => keys.some(key => changed.has(key)), reselects = any(...SELECTING_KEYS);

	if (reselects) {
		select();
		showSummary();
	}
	if (reselects && !profile.comparison) {
		showMenus();
		showThreads();
		showWaits();
	}
	showCommand();
	if (profile.periods && any("period"))
		showPeriods();
	if (!byId("timeline").hidden && any("event", "process", "thread", "state", "idle", "span", "tracks", "size"))
		showTracks();
	if (!byId("timeline").hidden && any("range", "span"))
		showRange();
	if (byId("search").value !== state.search)
		byId("search").value = state.search;
	if (reselects || any("first"))
		flame.root = rootFrame();
	if (reselects || any("first", "zoom", "size"))
		drawFlame();
	if (reselects || any("search", "sort"))
		showTable();

	const widestMatch = markMatches(), chosen = chosenFunction();

	if (reselects || any("first", "zoom") || (widestMatch && any("search")))
		scrollFlameTo(any("search", "first") && widestMatch || flame.zoomed);
	markChosenFrames(chosen);
	if (state.function && any("function"))
		revealRow(chosen);
	markChosenRow(chosen);
	if (reselects || any("function"))
		showDetail(chosen);
	// A link that is opened in a new tab takes all else that was chosen with it.
	document.querySelectorAll("a").forEach(link => link.setAttribute("href", addressOf({ function: link.dataset.id })));
}

/** @type {(event: KeyboardEvent) => void} */
function takeKey(event) {
	const isTyping = event.target instanceof HTMLInputElement;

	if (event.key === "/" && !isTyping) {
		event.preventDefault();
		byId("search").focus();
	} else if (event.key === "Escape" && byId("remarks").open) {
		byId("remarks").open = false;
	} else if (event.key === "Escape" && !isTyping) {
		go(event.target === byId("lanes") ? { range: "", span: "" } : { zoom: "" });
	}
}

/** @type {() => Promise<void>} */
async function start() {
	await readViews();
	byId("timeline").hidden = !views.some(view => view.moments);
	document.body.className = profile.comparison ? "comparison" : "";
	readAddress();
	show(new Set(Object.keys(state)));
	// A browser may put back what the controls held when the page was left.
	window.onpageshow = event => event.persisted && show(new Set([...readAddress(), ...Object.keys(state)]));
	window.onpopstate = () => show(readAddress());
	window.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = () => show(new Set(["size"]));
	window.onkeydown = takeKey;
}

start().catch(error => {
	document.body.replaceChildren(`This report cannot be shown: ${error.message}`);
	throw error;
});
