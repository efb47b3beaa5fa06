// Talks to the server, and keeps what it says in the state.

const POLL_MS = 1000;
const PATIENCE_MS = 5000;

class NoAnswer extends Error {}
/** The reply came from a model other than the one that the page shows. */
class OtherModel extends Error {}

async function call(path, { body, query = {}, model, signal } = {}) {
  const token = sessionStorage.getItem("token");
  const request = { method: body ? "POST" : "GET", body: body && JSON.stringify(body), signal };
  // A header can hold only Latin-1, so any other token goes in the query.
  if (token && /[^ -~]/.test(token)) query = { ...query, token };
  else if (token) request.headers = { Authorization: `Bearer ${token}` };
  let response, reply;
  try {
    response = await fetch(`${path}?${new URLSearchParams(query)}`, request);
    reply = await response.json();
  } catch {
    throw new NoAnswer("The server does not answer.");
  }
  if (response.status === 401) {
    update({ connection: "locked" });
    throw new NoAnswer(reply.detail);
  }
  if (!response.ok) throw new Error(reply.detail);
  if (model && response.headers.get("x-model-id") !== model.id) throw new OtherModel();
  return reply;
}

/** Keeps the old object where nothing differs, so that nothing is drawn again. */
const unlessEqual = (old, fresh) => (JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh);

async function readStatus() {
  try {
    const { models, ...server } = await call("workbench/status", {
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    for (const key in server) server[key] = unlessEqual(state.server?.[key], server[key]);
    const isSame = state.connection === "open" && state.server.instance === server.instance;
    update({
      models: unlessEqual(
        state.models,
        models.map((model, index) => unlessEqual(state.models[index], model)),
      ),
      server,
      connection: "open",
      session: state.session + !isSame,
    });
  } catch (error) {
    if (!(error instanceof NoAnswer)) update({ refusal: error.message });
    if (state.connection !== "locked") update({ connection: "lost" });
  }
}

async function followServer() {
  if (state.connection !== "locked" && !(document.hidden && state.server)) await readStatus();
  setTimeout(followServer, POLL_MS);
}

/**
 * Keeps `state[name]` the reply to the latest request. `request()` lists the arguments of `load`, or is null
 * while none is wanted. While a reply is awaited `busy` is set, and the one before stays unless `subject()`
 * has changed. One request is in flight at a time, and a failed one is sent again when the server is back.
 */
function remote(name, { subject, request, load, pause = () => 0 }) {
  const put = (changes) => update({ [name]: { ...state[name], ...changes } });
  watch(subject, () => {
    const stop = new AbortController();
    let [wanted, loaded, isLoading, timer] = [null, null, false, 0];
    onCleanup(() => stop.abort());
    put(NOT_LOADED);

    async function send() {
      if (isLoading || !wanted || stop.signal.aborted) return;
      const sent = wanted;
      isLoading = true;
      const outcome = await load(stop.signal, ...sent).then(
        (value) => ({ value, error: null }),
        (error) => ({ value: null, error }),
      );
      isLoading = false;
      if (stop.signal.aborted) return;
      if (outcome.error instanceof OtherModel) return readStatus().then(() => setTimeout(send, 200));
      if (JSON.stringify(sent) !== JSON.stringify(wanted)) return send();
      loaded = outcome.error ? null : JSON.stringify(sent);
      put({ ...outcome, busy: false });
    }
    watch(
      () => [JSON.stringify(request()), state.session],
      (key) => {
        clearTimeout(timer);
        wanted = key === loaded ? null : request();
        put({ busy: Boolean(wanted), error: null });
        if (wanted) timer = setTimeout(send, pause());
      },
    );
  });
}

/** Whatever the server worked out for a model is void once the model, or the server's data, may differ. */
const modelAndServer = () => [currentModel()?.name, currentModel()?.id, state.server?.instance];

/** Draws a reply, or else why there is none. An llm model is sent many texts only when the user says so. */
function whenLoaded(name, what, render) {
  return region(
    h("div.stack"),
    () => [state[name].value, state[name].error, maySendData()],
    (value, error, maySend) => {
      if (!maySend) {
        const allow = action("Send the texts to the endpoint", () => update({ maySendData: true }));
        return card(
          "This model calls an LLM",
          "This view costs a call for each of its texts.",
          h("p", allow),
        );
      }
      if (error)
        return notice(
          error.message,
          " ",
          action("Try again", () => update({ session: state.session + 1 })),
        );
      return value ? render(value) : working(what);
    },
  );
}

const maySendData = () => !currentModel().remote || state.maySendData;

function tokenForm() {
  const field = h("input", { type: "password", id: "token", ariaLabel: "Token", required: true });
  const refused = "That token was refused.";
  const note = h(
    "p.soft",
    { role: "status" },
    sessionStorage.token ? refused : "It is kept in this tab only.",
  );
  async function onsubmit(event) {
    event.preventDefault();
    sessionStorage.setItem("token", field.value.trim());
    await readStatus();
    note.textContent = refused;
    field.select();
  }
  queueMicrotask(() => field.focus());
  return card(
    "This server needs its token",
    "It is the value of --token or MEANT_TOKEN that the server was started with.",
    h("form.row", { onsubmit }, field, h("button.action", "Open")),
    note,
  );
}
