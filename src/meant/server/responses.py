"""JSON replies."""

import json
from typing import Any

from starlette.responses import JSONResponse

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class JsonResponse(JSONResponse):
    """Plain ASCII, in which even a lone surrogate goes back as it came."""

    def render(self, content: Any) -> bytes:
        return _encode(content).encode()
