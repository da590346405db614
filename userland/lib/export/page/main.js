// SPDX-License-Identifier: GPL-2.0
// Ties the parts together. The address names the selected function, so Back works.

/** @type {() => void} */
function followAddress() {
	const number = Number(/^#function-(\d+)$/.exec(location.hash)?.[1]);

	view.selected = number in profile.functions ? number : listedFunctions()[0] ?? view.selected;
	showFlame();
	showTable();
	showDetail();
}

/** @type {() => void} */
function showEvent() {
	showSummary();
	buildFlame();
	showMatched();
	describeFrame();
	followAddress();
}

/** @type {(frame?: Frame) => void} */
function zoomTo(frame) {
	if (!frame)
		return;
	flame.zoomed = frame;
	showFlame();
	byId("flame-window").scrollTop = Math.max(0, byId("flame").querySelectorAll(".outer").length - 3) * ROW_HEIGHT;
	if (frame.number >= 0)
		location.hash = `function-${frame.number}`;
}

byId("flame").onclick = event => zoomTo(flame.drawn.get(event.target));
byId("flame").onmouseover = event => describeFrame(flame.drawn.get(event.target));
byId("flame").onmouseleave = () => describeFrame();
byId("reset").onclick = () => zoomTo(flame.root);
byId("invert").onclick = () => {
	flame.inverted = !flame.inverted;
	byId("invert").setAttribute("aria-pressed", flame.inverted);
	buildFlame();
	showFlame();
};

byId("search").oninput = () => {
	view.search = byId("search").value.trim().toLowerCase();
	showFlame();
	showMatched();
	showTable();
};

byId("functions").tHead.onclick = event => sortTable(event.target.closest("th").dataset.order);
byId("functions").tBodies[0].onclick = event => {
	location.hash = event.target.closest("tr").querySelector("a").hash;
};
byId("more").onclick = () => {
	table.limit *= 2;
	showTable();
};

fill(byId("event"), profile.events.map(event => element("option", "", `${event.name}:${event.count}`)));
byId("event").hidden = profile.events.length < 2;
byId("event").onchange = () => {
	view.event = byId("event").selectedIndex;
	showEvent();
};

window.onhashchange = followAddress;
window.onresize = showFlame;
window.onkeydown = event => {
	if (event.key === "/" && event.target !== byId("search")) {
		event.preventDefault();
		byId("search").focus();
	} else if (event.key === "Escape") {
		zoomTo(flame.root);
	}
};

showEvent();
