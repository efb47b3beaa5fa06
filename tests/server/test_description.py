"""The server against its own OpenAPI description."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

# Which names and options a model has is not in the description, nor the grammar of times, zones and locales.
NOT_DESCRIBED = ("No model is", "has no ", "cannot decide early", "ISO 8601", "no time zone", "BCP 47")


@pytest.fixture(scope="module")
def schema(guarded, token):
    return schemathesis.openapi.from_url(
        f"{guarded.url}/openapi.json", headers={"Authorization": f"Bearer {token}"}
    )


@pytest.mark.parametrize("mode", GenerationMode)
@pytest.mark.parametrize("path", ["/predict", "/explain", "/model/parse"])
@settings(
    max_examples=20, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.data())
def test_a_request_is_answered_exactly_if_the_description_allows_it(guarded, token, schema, path, mode, data):
    case = data.draw(schema[path]["POST"].as_strategy(generation_mode=mode))
    reply = case.call(headers={"Authorization": f"Bearer {token}"})
    case.operation.validate_response(reply)
    assert reply.status_code < 500, guarded.log
    if mode is GenerationMode.POSITIVE and reply.status_code != 200:
        assert any(reason in reply.text for reason in NOT_DESCRIBED)
    elif mode is GenerationMode.NEGATIVE and case.meta.components["body"].mode is mode:
        assert reply.status_code != 200


def test_every_route_that_is_read_answers_as_described(token, schema):
    for path in schema:
        if "get" in schema.raw_schema["paths"][path]:
            reply = schema[path]["GET"].Case().call(headers={"Authorization": f"Bearer {token}"})
            assert reply.status_code == (404 if path == "/views" else 200)
            schema[path]["GET"].validate_response(reply)
