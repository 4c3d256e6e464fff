// The run, and which of its events and lanes are shown. An event is an index into the columns.
"use strict";

const run = JSON.parse(document.getElementById("run").textContent);
const events = run.events;
const eventCount = events.step.length;
const faults = new Set(events.faults);
const departures = new Set(events.departures);
const internals = new Set(events.internals);
const NONE = -1;

const effects = new Map();
events.cause.forEach((cause, event) => {
  if (cause === NONE) return;
  if (!effects.has(cause)) effects.set(cause, []);
  effects.get(cause).push(event);
});

const view = {
  rows: [], // The events that are shown.
  rowOf: new Float64Array(eventCount), // A hidden event lies halfway between two rows.
  columns: [], // The lanes that are shown, each with its first and last row.
  columnOf: new Int32Array(run.lanes.length),
  matches: new Set(),
  selected: NONE,
};

const laneOf = (event) => run.lanes[events.lane[event]];
const whatOf = (event) => events.texts[events.what[event]];
const siteOf = (event) => events.texts[events.site[event]];
const timeOf = (event) => `${(events.nanoseconds[event] / 1e9).toFixed(6)}s`;
const isShown = (event) => Number.isInteger(view.rowOf[event]);
const isMinor = (event) => internals.has(event) && !departures.has(event) && !faults.has(event);

// Spells out what would be invisible, or would reorder the text around it.
function legible(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) => {
    const code = character.codePointAt(0).toString(16);
    return code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
  });
}

const legibleLines = (text) => text.trimEnd().replace(/[^\n\t]+/g, legible);

// Whether an event has every word of the query in its node, task, text or source, or as its step.
function matcherFor(query) {
  const tests = query.toLowerCase().split(/\s+/).filter(Boolean).map((word) => {
    const hasWord = (text) => text.toLowerCase().includes(word);
    const inText = events.texts.map(hasWord);
    const inLane = run.lanes.map((lane) => hasWord(`${run.nodes[lane.node]}/${lane.task}`));
    const step = Number(word);
    return (event) => inLane[events.lane[event]] || inText[events.what[event]] ||
      inText[events.site[event]] || events.step[event] === step;
  });
  return tests.length > 0 ? (event) => tests.every((test) => test(event)) : null;
}

function chooseRows({ query, onlyMatches, withInternals }) {
  const matches = matcherFor(query);
  view.rows = [];
  view.matches = new Set();
  for (let event = 0; event < eventCount; ++event) {
    let shown = withInternals || !isMinor(event);
    if (shown && matches) {
      if (matches(event)) view.matches.add(event);
      else if (onlyMatches) shown = false;
    }
    view.rowOf[event] = view.rows.length - (shown ? 0 : 0.5);
    if (shown) view.rows.push(event);
  }
  chooseColumns();
}

// A lane is shown if it has a row, or if an arrow to a row starts in it.
function chooseColumns() {
  const spans = run.lanes.map((lane, index) => ({ lane, index, first: Infinity, last: -Infinity }));
  const extend = (event) => {
    const span = spans[events.lane[event]];
    span.first = Math.min(span.first, view.rowOf[event]);
    span.last = Math.max(span.last, view.rowOf[event]);
  };
  for (const event of view.rows) {
    extend(event);
    if (events.cause[event] !== NONE) extend(events.cause[event]);
  }
  view.columns = spans.filter((span) => span.first <= span.last);
  view.columns.forEach((span, column) => (view.columnOf[span.index] = column));
}

// The nearest of the ascending `candidates` after or before the selection, wrapping around.
function neighbour(candidates, direction) {
  const ordered = direction > 0 ? [...candidates] : [...candidates].reverse();
  return ordered.find((event) => (event - view.selected) * direction > 0) ?? ordered[0];
}

// The first event at or after a step. One that is shown is better than an internal one.
function eventAtStep(step) {
  return view.rows.find((event) => events.step[event] === step) ??
    events.step.findIndex((other) => other >= step);
}
