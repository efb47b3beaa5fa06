"""The routes of Rasa's NLU server."""

from importlib.metadata import version

from fastapi import APIRouter, Request, Response

from meant.server.caller import caller_of
from meant.server.errors import RASA_VERSION
from meant.server.rasa import schemas
from meant.server.rasa.payloads import parse_payload
from meant.server.rasa.replies import RANKING_LENGTH, retrieval_intents, to_parse
from meant.server.responses import JsonResponse
from meant.server.routing import api_router
from meant.server.schemas import check_length, checked_context
from meant.server.service import PredictCall, Service


def rasa_routes(service: Service) -> APIRouter:
    routes = api_router("Rasa", schemas.RasaError)

    @routes.post("/model/parse", response_model=schemas.RasaParse)
    async def parse(body: schemas.ParseRequest, request: Request) -> Response:
        """The first model's answer, in the form that Rasa gives."""
        check_length(len(body.text))
        caller = caller_of(request)
        served = service.model_for(caller)
        intents = served.model.intents
        if reply := parse_payload(body.text, intents):
            return JsonResponse(reply | {"model": served.id})
        context = checked_context(body.context, service.settings.context, served.model)
        call = PredictCall(served, len(intents) if retrieval_intents(intents) else RANKING_LENGTH)
        (prediction,) = await service.predict(call, [(body.text, context)], caller)
        return JsonResponse(to_parse(prediction, intents) | {"model": prediction.model})

    @routes.get("/status")
    async def status() -> schemas.RasaStatus:
        """Which model answers."""
        served = service.registry.get()
        return schemas.RasaStatus(model_file=served.name, model_id=served.id, num_active_training_jobs=0)

    versions = schemas.RasaVersion(
        version=RASA_VERSION, minimum_compatible_version=RASA_VERSION, meant=version("meant")
    )

    @routes.get("/version")
    async def rasa_version() -> schemas.RasaVersion:
        """The release of Rasa that these routes follow, and that of meant."""
        return versions

    return routes
