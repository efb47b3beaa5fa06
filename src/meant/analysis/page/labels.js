// Decisions on their way to the --save-to file, and what the inbox and the groups share.

const RETRY_MS = 1000;

const canSave = () => Boolean(state.server.save_to);

/** Replies can overtake each other, and an older one would bring a decided text back. */
const newestLabels = (reply) => (state.labels.value?.version >= reply.version ? state.labels.value : reply);

function loadLabelling() {
  const forTab = (tab, ...request) => (state.tab === tab && state.server && maySendData() ? request : null);
  const get = (path) => (signal) => call(path, { model: currentModel(), signal });
  const firstModel = () => [state.models[0]?.id, state.server?.instance];
  remote("labels", {
    subject: () => [state.server?.instance],
    request: () => (state.tab !== "test" && state.server ? [state.server.labels_version] : null),
    load: (signal) => call("workbench/labels", { signal }).then(newestLabels),
  });
  remote("inbox", {
    subject: () => [...firstModel(), state.batch],
    request: () => forTab("inbox"),
    load: get("workbench/inbox"),
  });
  remote("groups", { subject: firstModel, request: () => forTab("groups"), load: get("workbench/groups") });

  // Decisions wait in the tab's storage, so that they outlast a reload while the server is away.
  watch(
    () => [state.server?.save_to],
    (file) => {
      const key = `pending for ${file}`;
      update({ pending: JSON.parse(sessionStorage.getItem(key) ?? "[]"), history: [] });
      watch(
        () => [state.pending],
        (pending) =>
          pending.length
            ? sessionStorage.setItem(key, JSON.stringify(pending))
            : sessionStorage.removeItem(key),
      );
    },
  );
  watch(
    () => [state.pending[0]],
    (decision) => decision && send(decision),
  );
  addEventListener("beforeunload", (event) => state.pending.length && event.preventDefault());
}

/** A decision is `{rows, change}`, where the change is "save", "skip" or "remove". Each row has a key and a text. */
function decide(change, rows) {
  if (change === "save" && !canSave())
    return update({ refusal: "Start the server with --save-to FILE to save labels." });
  const replaced = rows.map(({ key }) => decided().saved.get(key)).filter(Boolean);
  const decision = { change, rows, replaced };
  update({
    pending: [...state.pending, decision],
    history: [...state.history, decision],
    refusal: null,
    draft: null,
  });
}

function undo() {
  const last = state.history.at(-1);
  if (!last) return;
  const restored = new Set(last.replaced.map(({ key }) => key));
  const opposites = [
    { change: "save", rows: last.replaced.map((row) => ({ slots: [], ...row })) },
    { change: "remove", rows: last.rows.filter(({ key }) => !restored.has(key)) },
  ].filter(({ rows }) => rows.length);
  update({ pending: [...state.pending, ...opposites], history: state.history.slice(0, -1), draft: null });
}

/** Sending a decision twice does no harm, so one with no reply is sent until it gets one. */
async function send(decision) {
  if (decision !== state.pending[0]) return;
  const { change, rows } = decision;
  const body = {
    [change]: rows.map(({ text, intent, slots }) => (change === "save" ? { text, intent, slots } : text)),
  };
  const rest = () => state.pending.filter((each) => each !== decision);
  try {
    const value = newestLabels(await call("workbench/labels", { body }));
    update({ labels: { ...state.labels, value }, pending: rest() });
  } catch (error) {
    if (error instanceof NoAnswer) return setTimeout(send, RETRY_MS, decision);
    const history = state.history.filter((each) => each !== decision);
    update({ pending: rest(), history, refusal: `That was not saved. ${error.message}` });
  }
}

/** The saved labels by key, and the skipped keys, as they will be once the pending decisions are through. */
const decided = memoized(
  () => [state.labels.value, state.pending],
  (labels, pending) => {
    const [saved, skipped] = [new Map(labels?.rows.map((row) => [row.key, row])), new Set(labels?.skipped)];
    for (const { change, rows } of pending)
      for (const row of rows) {
        if (change === "skip") skipped.add(row.key);
        else [saved, skipped].forEach((each) => each.delete(row.key));
        if (change === "save") saved.set(row.key, row);
      }
    return { saved, skipped };
  },
);

function knownNames(own, namesOf) {
  const saved = [...decided().saved.values()].flatMap(namesOf);
  return [...new Set([...own, ...saved])].filter(Boolean).sort((a, b) => a.localeCompare(b));
}
const knownIntents = () => knownNames(currentModel().intents, (row) => row.intent);
const knownSlots = (own) => knownNames(own, (row) => row.slots?.map((slot) => slot.name) ?? []);

/** The line that says where decisions go, and whether all have arrived. */
function savingLine() {
  const render = (labels, waiting, error) => {
    if (!canSave()) return "Nothing can be saved. To label, start the server with --save-to FILE.";
    if (error) return error.message;
    const saved = `${counted(labels?.rows.length ?? 0, "label")} in ${state.server.save_to}`;
    return waiting ? `${saved}, and ${counted(waiting, "decision")} not saved yet` : saved;
  };
  const select = () => [state.labels.value, state.pending.length, state.labels.error];
  return region(h("span.soft", { id: "saved", role: "status" }), select, render);
}

const keyed = (key, label, onclick, more) => action([h("kbd", key), label], onclick, more);

const undoOnKey = () => onKey((event) => event.key.toLowerCase() === "u" && !event.repeat && undo);

const undoButton = () =>
  bound(keyed("U", "Undo", undo, { id: "undo" }), () => ({ disabled: !state.history.length }));

function savedCard() {
  const cells = (row) => [
    h("bdi", shortened(row.text, 200)),
    h("bdi", labelOf(row.intent)),
    h(
      "div.chips",
      (row.slots ?? []).map((slot) =>
        slotChip({ ...slot, value: [...row.text].slice(slot.start, slot.end).join("") }),
      ),
    ),
    h("button.soft", { onclick: () => decide("remove", [row]) }, "Remove"),
  ];
  const render = ({ saved }) =>
    saved.size > 0 &&
    card(
      "Saved labels",
      "The newest first.",
      table(["Text", "Intent", "Slots", ""], [...saved.values()].reverse(), cells),
    );
  return region(h("div.stack", { id: "labels" }), () => [decided()], render);
}

/** A box that finds one of `names` as the user types, or makes a new one. */
function nameChooser({ id, noun, names, start = "", choose, cancel }) {
  const options = h("div.options", { role: "listbox", id: `${id}-options` });
  const label = `Find ${noun === "intent" ? "an" : "a"} ${noun}, or name a new one`;
  const box = h("input", {
    id,
    value: start,
    placeholder: label,
    ariaLabel: label,
    role: "combobox",
    autocomplete: "off",
  });
  Object.assign(box, { spellcheck: false, ariaExpanded: "true" }).setAttribute("aria-controls", options.id);
  const plain = (name) =>
    name
      .toLowerCase()
      .replaceAll(/[\s_-]+/g, " ")
      .trim();
  let [found, active] = [[], 0];

  function draw() {
    const [typed, wanted] = [box.value.trim(), plain(box.value)];
    const rank = (name) => (plain(name) !== wanted) + !plain(name).startsWith(wanted);
    found = names.filter((name) => wanted.split(" ").every((word) => plain(name).includes(word)));
    found = found.sort((a, b) => rank(a) - rank(b)).slice(0, 8);
    // A name that differs from a known one only in case or separators is that one.
    if (typed && !found.some((name) => plain(name) === wanted))
      found[typed === start ? "unshift" : "push"](typed);
    const option = (name, index) =>
      h(
        "button",
        {
          id: `${id}-${index}`,
          role: "option",
          tabIndex: -1,
          ariaSelected: `${index === active}`,
          onclick: () => choose(name),
        },
        !names.includes(name) && h("span.soft", `New ${noun}: `),
        h("bdi", name),
      );
    fill(options, found.map(option));
    box.setAttribute("aria-activedescendant", `${id}-${active}`);
  }
  box.oninput = () => {
    active = 0;
    draw();
  };
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (event.key === "Escape") return cancel();
    if (event.key === "Enter") return found.length && !event.repeat && choose(found[active]);
    active = (active + step + found.length) % found.length || 0;
    draw();
  };
  draw();
  queueMicrotask(() => {
    box.focus();
    box.select();
  });
  return h("div.chooser", box, options);
}
