// Every string reaches the page through `h`, as a text node or a property, and never as markup.

const OUT_OF_SCOPE = "out-of-scope";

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

const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);
const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const tint = (colour, strength) =>
  `color-mix(in srgb, var(--${colour}) ${Math.round(strength * 100)}%, transparent)`;
const clipped = (text) => h("span.clip", { title: text, dir: "auto" }, text);
const bar = (share) => h("span.track", h("span.fill", { style: { width: `${share * 100}%` } }));
const tile = (label, value) => h("div.tile", h("span.soft", label), h("b", value));
const card = (title, note, ...children) =>
  h("section.card", h("div", h("h2", title), h("p.soft", note)), children);

/** A heading that starts with `#` is over figures, which align right. */
function table(headings, rows) {
  const kind = (column) => (headings[column].startsWith("#") ? ".figure" : "");
  return h(
    "div.scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((heading, column) => h(`th${kind(column)}`, heading.replace("#", ""))),
        ),
      ),
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell, column) => h(`td${kind(column)}`, cell)),
          ),
        ),
      ),
    ),
  );
}

function modelPicker(models, choose) {
  if (models.length === 1) return h("b", models[0].name);
  const onchange = (event) => choose(models[event.target.selectedIndex]);
  return h(
    "select",
    { id: "model", ariaLabel: "Model", onchange },
    models.map((model) => h("option", model.name)),
  );
}

function modelFacts(model) {
  const facts = [model.method, counted(model.intents.length, "intent")];
  if (model.slots.length) facts.push(counted(model.slots.length, "slot"));
  if (model.examples) facts.push(`trained on ${counted(model.examples, "example")}`);
  return facts.join(" · ");
}
