// What the keys, buttons and clicks do, and how the page opens.
"use strict";

const MOST_LINES_LEFT_OPEN = 4;

const counted = (count, noun, ending = "s") =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : ending}`;

function describe(event) {
  const parts = [timeOf(event), laneOf(event).actor, whatOf(event), siteOf(event)];
  return legible([`step ${events.step[event]}`, ...parts.filter(Boolean)].join(" · "));
}

function showSelection() {
  const event = view.selected;
  const cause = events.cause[event] ?? NONE;
  const lines = event === NONE ? [] : [describe(event)];
  if (cause !== NONE) lines.push(`caused by ${describe(cause)}`);
  if (effects.has(event)) {
    const [first, ...others] = effects.get(event);
    const more = others.length > 0 ? `, and ${others.length} more` : "";
    lines.push(`leads to ${describe(first)}${more}`);
  }
  byId("selection").replaceChildren(...lines.map((line) => html("div", "", line)));
  byId("to-cause").disabled = cause === NONE;
  byId("to-effect").disabled = !effects.has(event);
}

function applyFilters() {
  const query = byId("search").value;
  chooseRows({
    query,
    onlyMatches: byId("only-matches").checked,
    withInternals: byId("internals").checked,
  });
  byId("matches").textContent = query.trim() ? counted(view.matches.size, "match", "es") : "";
  byId("previous-match").disabled = byId("next-match").disabled = view.matches.size === 0;
  layOut();
}

function refilter() {
  applyFilters();
  if (view.selected !== NONE) scrollToRow(view.rowOf[view.selected]);
  draw();
}

// Lifts whichever filter hides the event.
function reveal(event) {
  if (!isShown(event) && isMinor(event)) {
    byId("internals").checked = true;
    applyFilters();
  }
  if (!isShown(event)) {
    byId("only-matches").checked = false;
    applyFilters();
  }
}

function select(event = NONE) {
  if (event === NONE) return;
  reveal(event);
  view.selected = event;
  showSelection();
  bringIntoView(event);
  draw();
}

function moveBy(direction) {
  const row = view.rowOf[view.selected] + direction;
  select(view.rows[direction > 0 ? Math.floor(row) : Math.ceil(row)]);
}

const actions = {
  "next-match": () => select(neighbour(view.matches, 1)),
  "previous-match": () => select(neighbour(view.matches, -1)),
  "next-fault": () => select(neighbour(faults, 1)),
  "previous-fault": () => select(neighbour(faults, -1)),
  "next-departure": () => select(neighbour(departures, 1)),
  "previous-departure": () => select(neighbour(departures, -1)),
  "to-cause": () => select(events.cause[view.selected]),
  "to-effect": () => select(effects.get(view.selected)?.[0]),
  "to-end": () => select(view.rows.at(-1)),
};

const keys = {
  n: actions["next-match"],
  N: actions["previous-match"],
  f: actions["next-fault"],
  F: actions["previous-fault"],
  d: actions["next-departure"],
  D: actions["previous-departure"],
  c: actions["to-cause"],
  e: actions["to-effect"],
  ArrowLeft: actions["to-cause"],
  ArrowRight: actions["to-effect"],
  ArrowDown: () => moveBy(1),
  ArrowUp: () => moveBy(-1),
  Home: () => select(view.rows[0]),
  End: actions["to-end"],
  "/": () => byId("search").select(),
};

function onKey(press) {
  if (press.ctrlKey || press.metaKey || press.altKey) return;
  if (press.target === byId("search")) {
    if (press.key === "Enter") actions[press.shiftKey ? "previous-match" : "next-match"]();
    if (press.key === "Escape") scroller.focus();
  } else if (press.key in keys) {
    press.preventDefault();
    keys[press.key]();
  }
}

function onStageClick(click) {
  // Drawing again would drop the text that a drag has just selected.
  if (!getSelection().isCollapsed && scroller.contains(getSelection().anchorNode)) return;
  const { event, query } = click.target.closest("[data-event], [data-query]")?.dataset ?? {};
  if (event !== undefined) select(Number(event));
  if (query !== undefined) {
    byId("search").value = byId("search").value === query ? "" : query;
    refilter();
  }
}

function goToAddressedStep() {
  const step = /^#step=(\d+)$/.exec(location.hash)?.[1];
  if (step !== undefined) select(eventAtStep(Number(step)));
}

function redraw() {
  layOut();
  draw();
}

function listen() {
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  for (const id of ["search", "only-matches", "internals"]) {
    byId(id).addEventListener("input", refilter);
  }
  byId("stage").addEventListener("click", onStageClick);
  byId("overview").addEventListener("click", ({ offsetY, target }) =>
    select(view.rows[Math.floor((offsetY / target.clientHeight) * view.rows.length)]));
  scroller.addEventListener("scroll", draw);
  addEventListener("keydown", onKey);
  addEventListener("hashchange", goToAddressedStep);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawOverview);
  new ResizeObserver(redraw).observe(document.querySelector("main"));
}

function showSummary() {
  document.title = byId("title").textContent = label(run.title);
  byId("totals").textContent = [
    counted(run.steps, "step"),
    counted(eventCount, "event"),
    counted(run.lanes.length, "lane"),
    counted(faults.size, "fault event"),
    counted(departures.size, "departure"),
  ].join(" · ");
  byId("failure").hidden = !run.failure;
  if (run.failure) byId("failure").textContent = legibleLines(failureText());
  const output = legibleLines(run.output);
  byId("output").textContent = output;
  byId("printed").hidden = output === "";
  byId("printed").open = output.split("\n").length <= MOST_LINES_LEFT_OPEN;
  byId("previous-fault").disabled = byId("next-fault").disabled = faults.size === 0;
  byId("previous-departure").disabled = byId("next-departure").disabled = departures.size === 0;
}

showSummary();
showSelection();
applyFilters();
draw();
actions["to-end"]();
goToAddressedStep();
listen();
scroller.focus({ preventScroll: true });
