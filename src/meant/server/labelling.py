"""The workbench's routes for labelling and retraining. No request names a file: the flags name them all."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from meant.core.dataset import Example, Span
from meant.core.errors import MeantError
from meant.core.limits import MAX_REQUEST_TEXTS
from meant.data.cells import intent_named, intents_named
from meant.runtime.model import Model
from meant.server import schemas
from meant.server.errors import HttpError
from meant.server.responses import JsonResponse
from meant.server.retrainer import Retrainer
from meant.server.routing import api_router
from meant.server.service import Service
from meant.traffic.label_file import LabelFile
from meant.traffic.labelling import Labelling, with_found_slots

_MAX_NAME_CHARACTERS = 200

_Name = Annotated[str, Field(max_length=_MAX_NAME_CHARACTERS)]
_AS_MANY_AS_TEXTS: Any = Field(default_factory=list, max_length=MAX_REQUEST_TEXTS, fail_fast=True)


class _Slot(schemas.Nested):
    start: int
    end: int
    name: _Name
    entity: _Name | None = None
    role: _Name | None = None
    group: _Name | None = None


class _Label(schemas.Nested):
    text: str
    intent: _Name | list[_Name] | None
    slots: list[_Slot] | None = Field(None, fail_fast=True)
    """Null takes those that the model finds."""

    def example(self, model: Model) -> Example:
        schemas.check_length(len(self.text))
        given = self.intent
        intent = intents_named(given) if isinstance(given, list) else given and intent_named(given)
        spans = sorted((Span(**vars(slot)) for slot in self.slots or ()), key=lambda span: span.start)
        example = Example(self.text, intent, tuple(spans))
        return with_found_slots(model, example) if self.slots is None else example


class _Decisions(schemas.Strict):
    save: Annotated[list[_Label], _AS_MANY_AS_TEXTS]
    skip: Annotated[list[str], _AS_MANY_AS_TEXTS]
    remove: Annotated[list[str], _AS_MANY_AS_TEXTS]


class _Adoption(schemas.Strict):
    id: str


def labelling_routes(service: Service) -> tuple[APIRouter, Callable[[], dict[str, Any]]]:
    """The routes, and a function that gives their part of the workbench's status."""
    settings, routes = service.settings, api_router("workbench", described=False)
    file = LabelFile(settings.save_to) if settings.save_to else None
    labelled = [*settings.training_texts, *(example.text for example in settings.examples)]
    labelling = Labelling(settings.traffic, file, labelled)
    retrainer = Retrainer(settings, service.registry.get().model, file) if file else None

    def status() -> dict[str, Any]:
        labels_version = None
        with suppress(MeantError):  # the file has been damaged by hand, and asking for the labels says how
            labels_version = labelling.version()
        return {"labels_version": labels_version, "retraining": retrainer and retrainer.status()}

    def needs_traffic() -> None:
        if not settings.traffic:
            raise HttpError(404, "The server has no texts to label. Start it with --traffic FILE.")

    def writer() -> Retrainer:
        if not retrainer:
            raise HttpError(403, "This server writes nothing. To save labels, start it with --save-to FILE.")
        return retrainer

    @routes.get("/workbench/inbox")
    async def inbox(request: Request) -> Response:
        needs_traffic()
        return await service.reply(request, "inbox", lambda served: labelling.inbox(served.model))

    @routes.get("/workbench/groups")
    async def groups(request: Request) -> Response:
        needs_traffic()
        return await service.reply(request, "groups", lambda served: labelling.groups(served.model))

    @routes.get("/workbench/labels")
    async def labels(request: Request) -> Response:
        return await service.reply(request, "labels", lambda _: labelling.decisions())

    @routes.post("/workbench/labels")
    def decide(body: _Decisions) -> Response:
        """It is carried out even if the client leaves, and replies once the file is on the disk."""
        if body.save:
            writer()
        model = service.registry.get().model
        labelling.decide([label.example(model) for label in body.save], body.skip, body.remove)
        return JsonResponse(labelling.decisions())

    @routes.post("/workbench/retraining")
    def retrain() -> Response:
        writer().start(service.registry.get().id)
        return JsonResponse({}, 202)

    @routes.get("/workbench/retraining")
    def trial() -> Response:
        return JsonResponse(writer().trial())

    @routes.post("/workbench/adopt")
    def adopt(body: _Adoption) -> Response:
        writer().adopt(body.id)
        service.registry.reload_changed()
        return JsonResponse({})

    @routes.post("/workbench/discard")
    def discard() -> Response:
        writer().discard()
        return JsonResponse({})

    return routes, status
