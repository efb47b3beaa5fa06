"""The ASGI application: the routes, their OpenAPI description, and the middleware around them."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from meant.core import prediction
from meant.server.access import Access
from meant.server.errors import error_response
from meant.server.middleware import OPEN_PATHS, RequestMiddleware
from meant.server.pages import page_routes
from meant.server.rasa.routes import rasa_routes
from meant.server.responses import JsonResponse
from meant.server.routes import model_routes, monitoring_routes
from meant.server.routing import FastPath
from meant.server.service import Service
from meant.server.workbench import workbench_routes

_FAST_PATHS = ("/predict", "/model/parse")


class _Api(FastAPI):
    needs_token = False

    def openapi(self) -> dict[str, Any]:
        """The description, which is put together when it is first asked for."""
        if self.openapi_schema is None:
            description = super().openapi()
            _describe_prediction(description["components"]["schemas"])
            if self.needs_token:
                _describe_token(description)
        return super().openapi()


def build_app(service: Service, access: Access) -> ASGIApp:
    app = _Api(
        title="meant",
        version=version("meant"),
        docs_url=None,  # FastAPI's own pages fetch scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        default_response_class=JsonResponse,
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, Exception), _on_error),
        telemetry={"tracing": False, "metrics": False, "logs": False},  # a span would hold ?token=
    )
    app.needs_token = access.needs_token
    routers = [
        model_routes(service),
        rasa_routes(service),
        monitoring_routes(service),
        page_routes(app.openapi),
        *workbench_routes(service),
    ]
    for router in routers:
        app.include_router(router)
    routes = [route for router in routers for route in router.routes if isinstance(route, APIRoute)]
    paths = {"/openapi.json", *(route.path for route in routes)}
    return RequestMiddleware(
        FastPath(app, routes, _FAST_PATHS), access, lambda: service.registry.get().id, paths
    )


async def _on_error(request: Request, error: Exception) -> Response:
    return error_response(error, request.scope["path"])


def _describe_prediction(schemas: dict[str, Any]) -> None:
    """Fills in the shape of a prediction from its one definition."""
    shape = prediction.json_schema("#/components/schemas/{model}")
    schemas |= shape.pop("$defs") | {"Prediction": shape}
    explanation = schemas["Explanation"]
    explanation["properties"] = shape["properties"] | explanation["properties"]
    explanation["required"] = shape["required"] + explanation["required"]


def _describe_token(description: dict[str, Any]) -> None:
    schemes = {
        "bearer": {"type": "http", "scheme": "bearer"},
        "query": {"type": "apiKey", "in": "query", "name": "token"},
    }
    description["components"]["securitySchemes"] = schemes
    for path, operations in description["paths"].items():
        for operation in operations.values():
            operation["security"] = [] if path in OPEN_PATHS else [{name: []} for name in schemes]
