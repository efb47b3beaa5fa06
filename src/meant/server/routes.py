"""meant's own routes."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from meant.analysis.explanation import explain_text
from meant.analysis.views import describe
from meant.server import metrics, schemas
from meant.server.caller import caller_of
from meant.server.errors import overloaded
from meant.server.registry import ServedModel
from meant.server.responses import JsonResponse
from meant.server.routing import api_router
from meant.server.service import PredictCall, Service


def model_routes(service: Service) -> APIRouter:
    routes = api_router("meant")

    @routes.post("/predict", response_model=schemas.Prediction | list[schemas.Prediction])
    async def predict(body: schemas.PredictRequest, request: Request) -> Response:
        """Each text's intent and slots."""
        caller = caller_of(request)
        served = service.model_for(caller, body.model)
        items = body.items(served.model, service.settings.context)
        call = PredictCall(served, body.top, body.reject, body.early, body.split)
        answers = [each.to_dict() for each in await service.predict(call, items, caller, body.log)]
        return JsonResponse(answers if body.text is None else answers[0])

    @routes.post("/explain", response_model=schemas.Explanation)
    async def explain(body: schemas.ExplainRequest, request: Request) -> Response:
        """A prediction, with the words and the examples behind it."""
        schemas.check_length(len(body.text), schemas.MAX_EXPLAINED_CHARACTERS)
        caller = caller_of(request)
        served = service.model_for(caller, body.model)
        context = schemas.checked_context(body.context, service.settings.context, served.model)
        explain = partial(explain_text, served.model, body.text, served.neighbours, body.reject, body.top)
        explanation = await service.analyse(
            "explain", partial(explain, context=context, split=body.split), caller
        )
        return JsonResponse(explanation.to_dict() | {"model": served.id})

    @routes.get("/models", response_model=list[schemas.ModelInfo])
    def models() -> Response:
        """The served models, and how each was trained. The first is the default."""
        return JsonResponse([model_info(each) for each in list(service.registry.served.values())])

    @routes.get("/views", response_model=dict[str, Any])
    async def views(
        request: Request, model: Annotated[str | None, Query(description="By default, the first.")] = None
    ) -> Response:
        """What the workbench draws of a model on --data."""
        return await service.reply(request, "views", lambda served: served.views, model)

    return routes


def monitoring_routes(service: Service) -> APIRouter:
    routes = api_router("monitoring")

    @routes.get("/health")
    async def health() -> schemas.Health:
        """The liveness check: the process answers."""
        return schemas.Health(status="ok")

    @routes.get("/ready")
    async def ready() -> schemas.Health:
        """The readiness check: every model is loaded, and has room in its queue. Otherwise 503."""
        if not service.is_ready():
            raise overloaded()
        return schemas.Health(status="ok")

    @routes.get("/metrics", response_class=PlainTextResponse)
    def prometheus() -> Response:
        """Counts and timings, in Prometheus' text format."""
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    return routes


def model_info(served: ServedModel) -> dict[str, Any]:
    summary = served.model.summary
    return describe(served.name, served.model) | {
        "id": served.id,
        "tag": summary.tag,
        "settings": summary.settings,
        "seed": summary.seed,
        "version": summary.version,
        "data_hash": summary.data_hash,
        "early": served.stops_early,
        "has_data": bool(served.examples),
    }
