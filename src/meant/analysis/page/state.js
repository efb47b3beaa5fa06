// The page is a function of `state`. Events call `update`, and each `region` redraws when what it reads changes.

const NOT_LOADED = { value: null, error: null, busy: false };

/** Choices that mean nothing under another model, and so start afresh with it. */
const CHOICES_ABOUT_A_MODEL = {
  reject: null, // the slider's share, or null for the model's own
  expectedSlot: null,
  intent: null, // the one that the map and the mistakes are narrowed to
  pair: null, // the confusion that the mistakes are narrowed to
  slot: null,
  search: "",
  showsUnfit: false, // figures on data whose intents the model mostly lacks
  maySendData: false, // to an llm model's endpoint
};

const state = {
  // What the server says of itself. A report has only `models`.
  models: [],
  server: null,
  connection: "opening", // or "open", "lost", "locked"
  session: 0, // counts restarts of the server, and returns after a loss

  // What the server was asked for. `remote` keeps each in step with the rest of the state.
  answer: NOT_LOADED,
  views: NOT_LOADED,
  figures: NOT_LOADED,
  labels: NOT_LOADED,
  inbox: NOT_LOADED,
  groups: NOT_LOADED,
  trial: NOT_LOADED,

  // What the user has chosen.
  tab: "test",
  modelName: null,
  text: "",
  ...CHOICES_ABOUT_A_MODEL,

  // Labelling.
  pending: [], // decisions that the server has not confirmed, oldest first
  history: [], // this tab's decisions, for undo
  refusal: null, // why the server turned down the last decision or command
  batch: 0, // counts requests for more texts
  draft: null, // edits to the open text or group, until it is decided
  groupName: null,
  strays: new Set(), // the keys of texts that were dropped from their groups

  isDark: matchMedia("(prefers-color-scheme: dark)").matches,
};

/** Labelling is always for the first model. */
const currentModel = () =>
  (state.tab === "test" && state.models.find((model) => model.name === state.modelName)) || state.models[0];

const rootWatcher = { children: [], cleanups: [] };
let [runningWatcher, isRefreshing, isOutdated] = [rootWatcher, false, false];

function update(changes) {
  Object.assign(state, changes);
  isOutdated = true;
  if (isRefreshing) return;
  isRefreshing = true;
  try {
    while (isOutdated) {
      isOutdated = false;
      rootWatcher.children.forEach(refresh);
    }
  } finally {
    isRefreshing = false;
  }
}

/** Runs `effect` with the values that `select` lists, now and whenever one changes. Watchers nest. */
function watch(select, effect) {
  const watcher = { select, effect, values: null, children: [], cleanups: [] };
  runningWatcher.children.push(watcher);
  refresh(watcher);
}

/** Runs before the enclosing watcher runs again, or is dropped. */
const onCleanup = (cleanup) => runningWatcher.cleanups.push(cleanup);

const areSame = (old, fresh) => old?.every((value, index) => value === fresh[index]);

function refresh(watcher) {
  const values = watcher.select();
  if (areSame(watcher.values, values)) return watcher.children.forEach(refresh);
  dispose(watcher);
  const outer = runningWatcher;
  [watcher.values, runningWatcher] = [values, watcher];
  try {
    watcher.effect(...values);
  } finally {
    runningWatcher = outer;
  }
}

function dispose(watcher) {
  watcher.children.splice(0).forEach(dispose);
  for (const cleanup of watcher.cleanups.splice(0)) cleanup();
}

/** Keeps `element` filled with what `render` makes of the selected values. The focus stays on its id. */
function region(element, select, render) {
  watch(select, (...values) => {
    const focused = element.contains(document.activeElement) && document.activeElement.id;
    fill(element, render(...values));
    if (focused) byId(focused)?.focus({ preventScroll: true });
  });
  return element;
}

/** Keeps properties of `element` in step with the state, without drawing it again. */
function bound(element, properties) {
  watch(
    () => Object.values(properties()),
    () => Object.assign(element, properties()),
  );
  return element;
}

/** A button that is pressed while `state[name]` is `value`, and sets it to null when pressed again. */
function toggle(name, value, properties, ...children) {
  const onclick = () => update({ [name]: state[name] === value ? null : value });
  const button = h("button", { onclick, ...properties }, children);
  return bound(button, () => ({ ariaPressed: `${state[name] === value}` }));
}

/** While the enclosing watcher lasts, runs the command that `commandFor` returns for a key, if it returns one. */
function onKey(commandFor) {
  function listener(event) {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
    const command = commandFor(event);
    if (!command) return;
    event.preventDefault();
    command();
  }
  addEventListener("keydown", listener);
  onCleanup(() => removeEventListener("keydown", listener));
}

/** A value that is derived from the state, and stays the same object until what it reads changes. */
function memoized(select, derive) {
  let [values, result] = [null, null];
  return () => {
    const fresh = select();
    if (!areSame(values, fresh)) [values, result] = [fresh, derive(...fresh)];
    return result;
  };
}

function resetChoicesWithTheModel() {
  watch(
    () => [currentModel()?.name, currentModel()?.id],
    () => update(CHOICES_ABOUT_A_MODEL),
  );
}

matchMedia("(prefers-color-scheme: dark)").onchange = ({ matches }) => update({ isDark: matches });
