// Draws the part of the view that is on the screen. The run's text goes in only as text nodes.
"use strict";

const ROW_HEIGHT = 22;
const NARROWEST_LANE = 22;
const WIDEST_LANE = 130;
const CHARACTER_WIDTH = 7.3;
const LONGEST_LABEL = 200;
const MOST_ARROWS_FROM_A_ROW = 4; // Of those that end off the screen.
const TALLEST_EXTENT = 8e6; // Browsers limit an element's height, so a longer run scrolls faster.

const byId = (id) => document.getElementById(id);
const scroller = byId("scroller");
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const label = (text) =>
  legible(text.slice(0, LONGEST_LABEL)) + (text.length > LONGEST_LABEL ? "…" : "");
const longest = (texts) => texts.reduce((most, text) => Math.max(most, text.length), 0);
// Long strides round the hues keep neighbours apart. Red is left to faults.
const nodeColour = (node) => `hsl(${70 + ((140 + node * 97) % 250)} 55% var(--lightness))`;

const geometry = {};

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function ofNode(node, element) {
  element.style.setProperty("--node", nodeColour(node));
  return element;
}

function setPixels(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    element.style.setProperty(name, `${value}px`);
  }
  return element;
}

const tableCharacters = (() => {
  const longestIn = (column) => longest([...new Set(column)].map((text) => events.texts[text]));
  const last = eventCount - 1;
  return {
    step: Math.max(5, String(events.step[last] ?? "").length),
    time: last < 0 ? 5 : timeOf(last).length,
    task: clamp(longest(run.lanes.map((lane) => lane.actor)), 5, 22),
    what: clamp(longestIn(events.what), 6, 44),
    site: clamp(longestIn(events.site), 7, 26),
  };
})();

// The step and time are never cut. The rest shrinks to leave room for the lanes.
function tableWidths(available) {
  const widths = Object.values(tableCharacters).map((count) => count * CHARACTER_WIDTH + 14);
  const [step, time, task, what, site] = widths;
  const scale = clamp((available - step - time) / (task + what + site), 0.2, 1);
  return [step, time, task * scale, what * scale, site * scale];
}

function layOut() {
  const width = scroller.clientWidth;
  const widths = tableWidths(width * 0.6);
  const table = Math.round(widths.reduce((sum, each) => sum + each) + 12);
  const count = view.columns.length;
  const lane = clamp(Math.floor((width - table) / count), NARROWEST_LANE, WIDEST_LANE);
  const name = longest(view.columns.map((column) => column.lane.task)) * CHARACTER_WIDTH + 4;
  const isUpright = name > lane && lane < 90;
  const heading = 30 + Math.round(isUpright ? Math.min(name, 110) : 16);
  // The width comes first, because its scroll bar takes from the height.
  setPixels(byId("stage"), { width, "--table": table, "--heading": heading, "--row": ROW_HEIGHT });
  setPixels(byId("extent"), { width: Math.max(width, table + count * lane) });
  const height = scroller.clientHeight;
  const graphWidth = width - table;
  const graphHeight = Math.max(0, height - heading);
  const travel = Math.max(0, (view.rows.length + 1) * ROW_HEIGHT - graphHeight);
  const speed = Math.max(1, travel / TALLEST_EXTENT);
  Object.assign(geometry, { lane, graphWidth, graphHeight, speed });
  byId("stage").style.setProperty("--columns", widths.map((each) => `${each}px`).join(" "));
  byId("lane-names").classList.toggle("upright", isUpright);
  setPixels(byId("stage"), { height });
  setPixels(byId("extent"), { height: height + travel / speed });
  setPixels(byId("graph"), { width: graphWidth, height: graphHeight });
  drawOverview();
}

const yOfRow = (row) => (row + 0.5) * ROW_HEIGHT - geometry.top;
const xOfColumn = (column) => (column + 0.5) * geometry.lane - geometry.left;
const yOf = (event) => yOfRow(view.rowOf[event]);
const xOf = (event) => xOfColumn(view.columnOf[events.lane[event]]);
const isRowInView = (event) =>
  yOf(event) > -ROW_HEIGHT && yOf(event) < geometry.graphHeight + ROW_HEIGHT;

function noteScroll() {
  geometry.top = Math.round(scroller.scrollTop * geometry.speed);
  geometry.left = Math.round(scroller.scrollLeft);
}

function scrollToRow(row) {
  scroller.scrollTop = ((row + 0.5) * ROW_HEIGHT - geometry.graphHeight / 2) / geometry.speed;
}

function bringIntoView(event) {
  noteScroll();
  const [x, y] = [xOf(event), yOf(event)];
  if (y < 0 || y > geometry.graphHeight) scrollToRow(view.rowOf[event]);
  else scroller.scrollTop += y - clamp(y, 2 * ROW_HEIGHT, geometry.graphHeight - 2 * ROW_HEIGHT);
  if (x < 8 || x > geometry.graphWidth - 8) scroller.scrollLeft += x - geometry.graphWidth / 2;
}

function classesOf(event) {
  const sets = { fault: faults, departs: departures, internal: internals, match: view.matches };
  const classes = Object.keys(sets).filter((name) => sets[name].has(event));
  return [...classes, event === view.selected ? "selected" : ""].join(" ");
}

function rowFor(event) {
  const lane = laneOf(event);
  const texts = [events.step[event], timeOf(event), lane.actor, whatOf(event), siteOf(event)];
  const row = html("div", `row cells ${classesOf(event)}`,
    ...texts.map((text) => html("span", "", label(String(text)))));
  row.dataset.event = event;
  return setPixels(ofNode(lane.node, row), { top: yOf(event) - ROW_HEIGHT / 2 });
}

function endingRow() {
  const text = run.failure ? `✕ ${failureText().replace(/\s+/g, " ")}` : "The run ended.";
  const row = html("div", `row ending ${run.failure ? "failed" : ""}`, label(text));
  return setPixels(row, { top: yOfRow(view.rows.length - 0.5) });
}

function failureText() {
  const { site, message } = run.failure;
  return site ? `${site}: ${message}` : message;
}

function markFor(event) {
  const [x, y] = [xOf(event), yOf(event)];
  const attributes = { class: `mark ${classesOf(event)}` };
  if (faults.has(event)) return svg("path", { ...attributes, d: `M${x} ${y - 7}l7 7l-7 7l-7 -7z` });
  const r = departures.has(event) ? 5 : isMinor(event) ? 2.5 : 4;
  return ofNode(laneOf(event).node, svg("circle", { ...attributes, cx: x, cy: y, r }));
}

// It leaves its cause, runs down beside that lane, and turns to its effect. So, however long it
// is, each end shows which lane the other is in, or on which side.
function arrowTo(event) {
  const cause = events.cause[event];
  const near = (y) => clamp(y, -2 * ROW_HEIGHT, geometry.graphHeight + 2 * ROW_HEIGHT);
  const [fromX, fromY, toX, toY] = [xOf(cause), near(yOf(cause)), xOf(event), near(yOf(event))];
  const side = toX < fromX ? -1 : 1;
  const heading = toX === fromX ? -1 : side;
  const besideX = fromX + side * (toX === fromX ? 15 : 7);
  const tipX = toX - heading * 5;
  const bend = Math.min(7, (toY - fromY) / 2);
  const d = `M${fromX} ${fromY}Q${besideX} ${fromY} ${besideX} ${fromY + bend}V${toY - bend}` +
    `Q${besideX} ${toY} ${besideX + heading * 5} ${toY}H${tipX - heading * 4}`;
  const isSelected = event === view.selected || cause === view.selected;
  const isDistant = !isRowInView(cause) || !isRowInView(event);
  const classes = `arrow ${isSelected ? "selected" : ""} ${isDistant ? "distant" : ""}`;
  const arrow = svg("g", { class: classes },
    svg("path", { class: "shaft", d }),
    svg("path", { class: "head", d: `M${tipX} ${toY}l${-heading * 7} -3.5v7z` }),
    svg("path", { class: "grip", d }));
  arrow.dataset.event = isRowInView(event) ? cause : event;
  return arrow;
}

// Those with an end among the rows. Arrows that only pass by would say nothing.
function arrowsFor(rows) {
  const targets = new Set(rows.filter((event) => events.cause[event] !== NONE));
  for (const event of rows) {
    let count = 0;
    for (const effect of effects.get(event) ?? []) {
      if (targets.has(effect) || !isShown(effect)) continue;
      targets.add(effect);
      if (++count === MOST_ARROWS_FROM_A_ROW) break;
    }
  }
  return [...targets].map(arrowTo);
}

function nameFor(className, node, text, query, place) {
  const name = html("div", className, label(text));
  name.title = label(text);
  name.dataset.query = query.slice(0, LONGEST_LABEL);
  return setPixels(ofNode(node, name), place);
}

function lanesInView() {
  const width = geometry.lane;
  const first = Math.floor(geometry.left / width);
  const right = geometry.left + geometry.graphWidth;
  const end = Math.min(view.columns.length, Math.ceil(right / width));
  const height = clamp(yOfRow(view.rows.length - 0.5), 0, geometry.graphHeight);
  const names = [];
  const shapes = [];
  let nodeLeft = 0;
  for (let column = first; column < end; ++column) {
    const { lane: { node, task }, first: firstRow, last: lastRow } = view.columns[column];
    const x = xOfColumn(column);
    const [y1, y2] = [firstRow, lastRow].map((row) => clamp(yOfRow(row), 0, height));
    const prefix = `${run.nodes[node]}/`;
    names.push(nameFor("lane-name", node, task, prefix + task, { left: x - width / 2, width }));
    shapes.push(ofNode(node, svg("line", { class: "guide", x1: x, x2: x, y1: 0, y2: height })));
    shapes.push(ofNode(node, svg("line", { class: "lane", x1: x, x2: x, y1, y2 })));
    if (column + 1 < end && view.columns[column + 1].lane.node === node) continue;
    const nodeRight = Math.min(x + width / 2, geometry.graphWidth);
    const band = { left: nodeLeft + 1, width: Math.max(0, nodeRight - nodeLeft - 2) };
    names.push(nameFor("node-name", node, run.nodes[node], prefix, band));
    const shade = svg("rect", { class: "band", x: band.left, width: band.width, height });
    shapes.push(ofNode(node, shade));
    nodeLeft = nodeRight;
  }
  return { names, shapes };
}

function draw() {
  noteScroll();
  const first = Math.max(0, Math.floor(geometry.top / ROW_HEIGHT));
  const end = Math.ceil((geometry.top + geometry.graphHeight) / ROW_HEIGHT);
  const rows = view.rows.slice(first, end);
  const { names, shapes } = lanesInView();
  byId("rows").replaceChildren(...rows.map(rowFor));
  if (end > view.rows.length) byId("rows").append(endingRow());
  byId("lane-names").replaceChildren(...names);
  byId("graph").replaceChildren(...shapes, ...arrowsFor(rows), ...rows.map(markFor));
}

function drawOverview() {
  const canvas = byId("overview");
  canvas.width = canvas.clientWidth;
  canvas.height = canvas.clientHeight;
  const context = canvas.getContext("2d");
  const strips = [["--fault", faults], ["--departs", departures], ["--match", view.matches]];
  const width = canvas.width / strips.length;
  strips.forEach(([colour, marked], strip) => {
    context.fillStyle = getComputedStyle(canvas).getPropertyValue(colour);
    const heights = [...marked].filter(isShown).map((event) =>
      Math.floor((view.rowOf[event] / view.rows.length) * (canvas.height - 3)));
    for (const y of new Set(heights)) context.fillRect(strip * width, y, width, 3);
  });
}
