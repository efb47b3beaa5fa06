"""The routes that a browser opens: the workbench, and the HTTP reference."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse

from meant.analysis.report import render_page
from meant.server.caller import caller_of
from meant.server.errors import RASA_VERSION
from meant.server.routing import api_router

# It fetches this address again with the token in a header, and shows that page in place of itself. The
# token stays out of the address bar, and is shared with the workbench through the tab's storage.
_ASK_SCRIPT = """
async function openWith(token) {
  const isPlain = !/[^ -~]/.test(token); // a header can hold only Latin-1
  const reply = await fetch(isPlain ? "docs" : `docs?token=${encodeURIComponent(token)}`, {
    headers: isPlain ? { Authorization: `Bearer ${token}` } : {},
  });
  if (reply.ok) {
    sessionStorage.setItem("token", token);
    const page = await reply.text();
    document.open();
    document.write(page);
    document.close();
  } else {
    document.getElementById("note").textContent = "That token was refused.";
    document.getElementById("token").select();
  }
}
history.replaceState(null, "", location.pathname);
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  openWith(document.getElementById("token").value);
};
if (sessionStorage.getItem("token")) openWith(sessionStorage.getItem("token"));
"""
_ASK_PAGE = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>meant</title>
<body style="font: 16px/1.5 system-ui, sans-serif; max-width: 32rem; margin: 15vh auto; padding: 0 1rem">
<h1 style="font-size: 1.25rem">This server needs its token</h1>
<p>It is the value of <code>--token</code> or <code>MEANT_TOKEN</code> that the server was started with.</p>
<form><input id="token" type="password" aria-label="Token" required autofocus> <button>Open</button></form>
<p id="note" role="status">It is kept in this tab only.</p>
<script>{_ASK_SCRIPT}</script>
</body>
</html>
"""


def page_routes(openapi: Callable[[], dict[str, Any]]) -> APIRouter:
    routes = api_router("meant")

    @routes.get("/", response_class=PlainTextResponse, responses={200: {"content": {"text/html": {}}}})
    async def home(request: Request) -> Response:
        """The workbench for a browser, and Rasa's greeting for any other client."""
        if "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(render_page({"kind": "live"}))
        return PlainTextResponse(f"Hello from Rasa: {RASA_VERSION}")

    @routes.get("/docs", include_in_schema=False)
    async def docs(request: Request) -> Response:
        if not caller_of(request).has_token:
            return HTMLResponse(_ASK_PAGE, 401, {"www-authenticate": "Bearer"})
        return HTMLResponse(render_page({"kind": "reference", "openapi": openapi()}))

    return routes
