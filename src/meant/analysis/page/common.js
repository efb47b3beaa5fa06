// Every string reaches the page through `h`, as a text node or a property, and never as markup.

const OUT_OF_SCOPE = "out-of-scope";
const ROWS_A_PAGE = 50;

/** `h("span.soft", {title: "…"}, "text", child)`. A null or false child is left out. */
function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (rest[0]?.constructor === Object) {
    const { style, ...properties } = rest.shift();
    Object.assign(element, properties);
    for (const [key, value] of Object.entries(style ?? {})) element.style.setProperty(key, value);
  }
  return fill(element, rest);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

const byId = (id) => document.getElementById(id);
const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);
const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const labelOf = (intent) => [intent ?? OUT_OF_SCOPE].flat().join(" + ");
const listed = (names) => names.slice(0, 5).join(", ") + (names.length > 5 ? ", …" : "");
const rowsOf = (count, files) => counted(count, "row") + (files.length ? ` of ${listed(files)}` : "");
const shortened = (text, most = 400) =>
  text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
const tint = (colour, strength) =>
  `color-mix(in srgb, var(--${colour}) ${Math.round(strength * 100)}%, transparent)`;
const clipped = (text) => h("span.clip", { title: text, dir: "auto" }, text);
const bar = (share) => h("span.track", h("span.fill", { style: { width: `${share * 100}%` } }));
const tile = (label, value) => h("div.tile", h("span.soft", label), h("b", value));
const notice = (...text) => h("p.notice", text);
const part = (title, ...children) => h("div", h("h3", title), children);
const heading = (title, note) => h("div", h("h2", title), h("p.soft", note));
const card = (title, note, ...children) => h("section.card", heading(title, note), children);
const action = (label, onclick, more = {}) => h("button.action", { type: "button", onclick, ...more }, label);
const working = (what) => h("p.soft.working", { role: "status" }, what);

/** A heading that starts with `#` is over figures, which align right. */
function table(headings, items, cellsOf = (item) => item) {
  const kind = (column) => (headings[column].startsWith("#") ? ".figure" : "");
  const body = h("tbody");
  const row = (item) =>
    h(
      "tr",
      cellsOf(item).map((cell, column) => h(`td${kind(column)}`, cell)),
    );
  const head = h(
    "tr",
    headings.map((text, column) => h(`th${kind(column)}`, { scope: "col" }, text.replace("#", ""))),
  );
  const more = paged(items, row, body, 4 * ROWS_A_PAGE);
  return oneTabStop(h("div.scroll", h("table", h("thead", head), body), more));
}

function list(id, items, render) {
  const body = h("div.list", { id });
  return oneTabStop(h("div.scroll", body, paged(items, render, body, ROWS_A_PAGE)));
}

/** Puts the first items into `body`, and returns the button that adds more. */
function paged(items, render, body, size) {
  const more = action("", () => {
    const first = body.children.length;
    add(4 * size);
    body.children[first].querySelector("button")?.focus();
  });
  function add(count) {
    const shown = body.children.length;
    body.append(...items.slice(shown, shown + count).map(render));
    const left = items.length - body.children.length;
    Object.assign(more, { hidden: !left, textContent: `Show more (${number(left)} left)` });
  }
  add(size);
  return more;
}

/** Makes a long run of controls one stop for Tab. The arrow keys move inside it. */
function oneTabStop(container, selector = ":is(button, input):not([hidden])") {
  const controls = () => [...container.querySelectorAll(selector)];
  function rove(current) {
    for (const each of controls()) each.tabIndex = each === current ? 0 : -1;
  }
  container.addEventListener("focusin", ({ target }) => target !== container && rove(target));
  container.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    const all = controls();
    if (!step || !all.length) return;
    event.preventDefault();
    all[all.indexOf(event.target) + step]?.focus();
  });
  rove(container.querySelector('[aria-pressed="true"]') ?? controls()[0]);
  return container;
}

const isTyping = ({ target }) => target.matches("textarea, select, input:not([type=checkbox], [type=range])");

/** The text cut at every span's edges. Offsets count code points, where JavaScript counts halves of some. */
function pieces(text, spans) {
  const points = [...text];
  const edges = [...new Set([0, points.length, ...spans.flatMap((span) => [span.start, span.end])])];
  edges.sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => ({
    start: edges[index],
    end,
    text: points.slice(edges[index], end).join(""),
  }));
}

const overlap = (one, other) => one.start < other.end && other.start < one.end;

function parsedValue({ value, unit, iso, grain, from, to }) {
  if (value == null) return [from && `from ${from}`, to && `to ${to}`].filter(Boolean).join(" ");
  return [iso ?? value, unit, grain && `(${grain})`].filter((each) => each != null).join(" ");
}

/** `+` is common in tokens, and URLSearchParams would read it as a space. */
function takeTokenFromAddress() {
  const [, given] = location.search.match(/[?&]token=([^&]*)/) ?? [];
  if (given == null) return;
  sessionStorage.setItem("token", new URLSearchParams(`token=${given.replaceAll("+", "%2B")}`).get("token"));
  history.replaceState(null, "", location.pathname + location.hash);
}

function download(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A spreadsheet would run a cell that starts like a formula. meant drops the apostrophe when it reads one. */
function downloadTable(name, columns, items, cellsOf) {
  const cell = (value) =>
    `"${`${value ?? ""}`.replace(/^(?='*(?!-\d+(\.\d+)?$)([\t\r]|\s*[=+\-@＝＋－＠]))/, "'").replaceAll('"', '""')}"`;
  const lines = () => [columns, ...items.map(cellsOf)].map((cells) => `${cells.map(cell).join(",")}\r\n`);
  return action("Download CSV", () => download(name, "text/csv", `\ufeff${lines().join("")}`), {
    disabled: !items.length,
  });
}

function modelPicker(models) {
  if (models.length === 1) return h("b", models[0].name);
  const onchange = (event) => update({ modelName: models[event.target.selectedIndex].name });
  return h(
    "select",
    { id: "model", ariaLabel: "Model", onchange },
    models.map((model) => h("option", { selected: model.name === currentModel().name }, model.name)),
  );
}

function modelFacts(model) {
  const facts = [model.method, counted(model.intents.length, "intent")];
  if (model.slots.length) facts.push(counted(model.slots.length, "slot"));
  if (model.examples) facts.push(`trained on ${counted(model.examples, "example")}`);
  if (model.id) facts.push(`id ${model.id.slice(0, 8)}`);
  return h("span.soft", { id: "facts" }, facts.join(" · "));
}
