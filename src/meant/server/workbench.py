"""The routes that the workbench page calls. They may change with it, so OpenAPI leaves them out."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from meant.analysis.evaluation import answer_examples
from meant.analysis.explanation import Explanation, explain_text
from meant.analysis.report import file_names
from meant.analysis.views import figures_of
from meant.core.context import Context
from meant.server import schemas
from meant.server.registry import ServedModel
from meant.server.responses import JsonResponse
from meant.server.routes import model_info
from meant.server.routing import api_router
from meant.server.service import Service


def workbench_routes(service: Service) -> list[APIRouter]:
    settings, routes = service.settings, api_router("workbench", described=False)
    routers = [routes]
    labelling_status: Callable[[], dict[str, Any]] = dict
    if settings.traffic or settings.save_to:  # its imports would double the time that a server takes to start
        from meant.server.labelling import labelling_routes

        labelling, labelling_status = labelling_routes(service)
        routers.append(labelling)

    @routes.get("/workbench/status")
    def status() -> Response:
        """All that the page follows. It asks every second."""
        served = list(service.registry.served.values())
        return JsonResponse(
            {
                "instance": settings.instance,
                "models": [model_info(each) | {"remote": each.model.predictor.remote} for each in served],
                "data": file_names(settings.data),
                "traffic": file_names(settings.traffic),
                "save_to": settings.save_to and settings.save_to.name,
                **labelling_status(),
            }
        )

    @routes.post("/workbench/answer")
    async def answer(body: schemas.ExplainRequest, request: Request) -> Response:
        """As /explain, for a text of any length, with its requests and its early decision."""
        schemas.check_length(len(body.text))

        def work(served: ServedModel) -> dict[str, Any]:
            return _answer(
                served, body, schemas.checked_context(body.context, settings.context, served.model)
            )

        return await service.reply(request, "explain", work, body.model)

    @routes.get("/workbench/figures")
    async def figures(
        request: Request, reject: Annotated[float, Query(ge=0, lt=1)], model: str | None = None
    ) -> Response:
        """The part of /views that depends on the share to reject. The rows are predicted again."""

        def work(served: ServedModel) -> dict[str, Any]:
            pairs = answer_examples(served.model, served.checked_examples(), reject, False)
            return figures_of(pairs, reject, bool(served.model.summary.slots))

        return await service.reply(request, "views", work, model)

    return routers


def _answer(served: ServedModel, body: schemas.ExplainRequest, context: Context) -> dict[str, Any]:
    model, given = served.model, [{"text": body.text, "context": context}]
    split = not model.predictor.remote  # each part would cost a call
    if len(body.text) <= schemas.MAX_EXPLAINED_CHARACTERS:
        explanation = explain_text(
            model, body.text, served.neighbours, body.reject, body.top, context=context, split=split
        )
    else:
        [prediction] = model.predict_many(given, reject=body.reject, top=body.top)
        explanation = Explanation(prediction, [], [], None, ["The text is too long to weigh its words."])
    early = explanation.prediction
    if served.stops_early and early.read is None:
        [early] = model.predict_many(given, reject=body.reject, early=True)
    return explanation.to_dict() | {
        "early": None if early.read is None else early.to_dict(),
        "expected_slots": context.expected_slots or [],
    }
