"""Our own routes, and the application that holds them all."""

from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import ASGIApp

from meant.analysis.report import render_page
from meant.analysis.views import describe
from meant.server import schemas
from meant.server.access import Access
from meant.server.gate import OPEN_PATHS, Gate, json_bytes
from meant.server.rasa import rasa_routes
from meant.server.refusal import RASA_VERSION, Refusal
from meant.server.service import Predicting, Service


def build_app(service: Service, access: Access) -> ASGIApp:
    # FastAPI's own docs pages fetch scripts from other sites, so /docs is ours.
    app = FastAPI(
        title="meant", version=version("meant"), docs_url=None, redoc_url=None, redirect_slashes=False
    )
    routers = [_own_routes(service), rasa_routes(service)]
    for router in routers:
        app.include_router(router)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(render_page({"kind": "reference", "openapi": app.openapi()}))

    description = app.openapi()
    if access.needs_token:
        _describe_token(description)
    return Gate(app, [route for router in routers for route in router.routes], access)


def _own_routes(service: Service) -> APIRouter:
    routes = APIRouter(tags=["meant"], responses=schemas.errors(schemas.Error))
    shelf = service.shelf

    @routes.post("/predict", response_model=schemas.Prediction | list[schemas.Prediction])
    async def predict(body: schemas.PredictRequest) -> Any:
        """Each text's intent and slots."""
        texts = body.texts or [] if body.text is None else [body.text]
        schemas.check_limits(texts)
        intents = None if body.intents is None else frozenset(body.intents)
        work = Predicting(shelf.get(body.model), body.top, body.reject, intents, body.early)
        answers = [prediction.to_dict() for prediction in await service.predict(work, texts)]
        return answers if body.text is None else answers[0]

    @routes.post("/explain", response_model=schemas.Explanation)
    async def explain(body: schemas.ExplainRequest) -> Any:
        """A prediction, with the words and the examples behind it."""
        schemas.check_limits([body.text])
        return await service.explain(shelf.get(body.model), body.text, body.reject, body.top)

    @routes.get("/models", response_model=list[schemas.ModelInfo])
    def models() -> Response:
        """The served models. The first is the default."""
        return _json(
            [
                describe(each.name, each.model)
                | {"id": each.id, "early": each.stops_early, "has_data": bool(each.examples)}
                for each in list(shelf.served.values())
            ]
        )

    @routes.get("/views", response_model=dict[str, Any])
    async def views(
        model: Annotated[str | None, Query(description="By default, the first.")] = None,
    ) -> Response:
        """What the workbench draws of a model on --data."""
        served = shelf.get(model)
        if not served.examples:
            raise Refusal(404, "The server has no examples to show. Start it with --data FILE.")
        return _json(await service.views(served))

    @routes.get("/health")
    async def health() -> schemas.Health:
        """Answers once every model is loaded."""
        return schemas.Health(status="ok")

    @routes.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Counts and timings, in Prometheus' text format."""
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @routes.get("/", response_class=PlainTextResponse, responses={200: {"content": {"text/html": {}}}})
    async def home(request: Request) -> Response:
        """The workbench for a browser, and Rasa's greeting for any other client."""
        if "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(render_page({"kind": "live"}))
        return PlainTextResponse(f"Hello from Rasa: {RASA_VERSION}")

    return routes


def _json(value: Any) -> Response:
    return Response(json_bytes(value), media_type="application/json")


def _describe_token(description: dict[str, Any]) -> None:
    schemes = {
        "bearer": {"type": "http", "scheme": "bearer"},
        "query": {"type": "apiKey", "in": "query", "name": "token"},
    }
    description["components"]["securitySchemes"] = schemes
    for path, operations in description["paths"].items():
        for operation in operations.values():
            operation["security"] = [] if path in OPEN_PATHS else [{name: []} for name in schemes]
