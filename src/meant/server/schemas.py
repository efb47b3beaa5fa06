"""The bodies of requests, which are checked against these, and the shapes of replies, which they describe."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from meant.analysis.explanation import Closest, Influence
from meant.analysis.neighbours import Neighbour
from meant.core.limits import MAX_REQUEST_TEXTS, MAX_TEXT_CHARACTERS
from meant.core.prediction import Evidence, Ranked, Slot
from meant.runtime.predictor import DEFAULT_TOP
from meant.server.refusal import Refusal

# The limits are checked by hand: past one the status is 413, and pydantic cannot measure a lone surrogate.
Text = Annotated[str, Field(json_schema_extra={"maxLength": MAX_TEXT_CHARACTERS})]
_EXAMPLES: Any = [{"text": "block my card"}]


def check_limits(texts: list[str]) -> None:
    if len(texts) > MAX_REQUEST_TEXTS:
        raise Refusal(
            413, f"The request has {len(texts):,} texts, and the limit is {MAX_REQUEST_TEXTS:,}. Split it."
        )
    if (longest := max(map(len, texts), default=0)) > MAX_TEXT_CHARACTERS:
        raise Refusal(
            413, f"A text has {longest:,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Split it."
        )


def _whole(number: Any) -> Any:
    """To JSON Schema, 3.0 is an integer."""
    return int(number) if isinstance(number, float) and number.is_integer() else number


class _Options(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    model: str | None = Field(None, description="A served model's name. By default, the first.")
    reject: float | None = Field(
        None, ge=0, lt=1, description="The share of in-scope texts that may be turned away; 0 always answers."
    )
    top: Annotated[int, Field(ge=1), BeforeValidator(_whole)] = Field(
        DEFAULT_TOP, description="How many intents to rank."
    )


class PredictRequest(_Options):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": _EXAMPLES,
            "oneOf": [
                {"required": ["text"], "properties": {"text": {"type": "string"}}},
                {"required": ["texts"], "properties": {"texts": {"type": "array"}}},
            ],
        }
    )

    text: Text | None = Field(None, description="One text, which gets one prediction. Give this or texts.")
    texts: list[Text] | None = Field(
        None,
        fail_fast=True,
        json_schema_extra={"maxItems": MAX_REQUEST_TEXTS},
        description="Texts, which get a list of predictions in the same order.",
    )
    intents: list[str] | None = Field(
        None,
        fail_fast=True,
        json_schema_extra={"minItems": 1},
        description="Answer with one of these, or null.",
    )
    early: bool = Field(False, description="Stop reading a text once the answer is plain.")

    @model_validator(mode="after")
    def _one_of_text_and_texts(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError('give either "text" or "texts"')
        return self


class ExplainRequest(_Options):
    model_config = ConfigDict(json_schema_extra={"examples": _EXAMPLES})

    text: Text


class ParseRequest(BaseModel):
    """Other keys, such as message_id, are ignored."""

    model_config = ConfigDict(strict=True, json_schema_extra={"examples": _EXAMPLES})

    text: Annotated[
        Text,
        BeforeValidator(
            lambda text: text[0] if isinstance(text, list) and text else text,
            json_schema_input_type=Text | Annotated[list[Text], Field(min_length=1)],
        ),
    ] = Field(description="Of a list, only the first is read.")
    token: Any = Field(None, description="The token, as Rasa sends it to a remote NLU server.")


class Prediction(BaseModel):
    text: str
    intent: str | None = Field(description="Null is out of scope.")
    confidence: float = Field(description="That of the first in the ranking.")
    ranking: list[Ranked] = Field(description="The best known intents, best first.")
    slots: list[Slot] = Field(description="Offsets count code points of the text.")
    intents: list[str] | None = Field(None, description="Multi-label models only: every intent found.")
    labels: dict[str, str | None] | None = Field(
        None, description="Each question's value, where there are any."
    )
    read: int | None = Field(None, description="Early decisions only: the characters read.")
    evidence: Evidence | None = Field(None, description="Early decisions only: the piece that decided.")


class Explanation(Prediction):
    words: list[Influence] = Field(description="Strongest support first.")
    nearest: list[Neighbour] = Field(description="Empty unless the server has --data.")
    closest: Closest | None = Field(description="For a rejected text, the intent that came closest.")


class ModelInfo(BaseModel):
    name: str
    id: str = Field(description="Changes whenever the model is loaded again.")
    method: str
    encoder: str | None
    intents: list[str]
    slots: list[str]
    examples: int = Field(description="How many it was trained on.")
    reject: float | None = Field(description="Null is the method's own rule.")
    expected_accuracy: float | None = Field(description="As estimated in training.")
    early: bool = Field(description="Whether it can decide early.")
    has_data: bool = Field(description="Whether the server has --data.")


class Health(BaseModel):
    status: str


class Error(BaseModel):
    detail: str = Field(description="What was wrong, and what to do.")


class RasaIntent(BaseModel):
    name: str
    confidence: float


class RasaEntity(BaseModel):
    entity: str
    start: int
    end: int
    value: Any
    extractor: str
    confidence_entity: float | None = None
    role: str | None = None
    confidence_role: float | None = None
    group: str | None = None
    confidence_group: float | None = None
    processors: list[str] | None = None


class RasaParse(BaseModel):
    text: str
    intent: RasaIntent = Field(description="nlu_fallback for a text that is out of scope.")
    entities: list[RasaEntity]
    text_tokens: list[tuple[int, int]]
    intent_ranking: list[RasaIntent]
    response_selector: dict[str, Any] | None = Field(
        None, description="For a retrieval intent, such as faq/hours."
    )


class RasaStatus(BaseModel):
    model_file: str = Field(description="The model's name.")
    model_id: str
    num_active_training_jobs: int


class RasaVersion(BaseModel):
    version: str
    minimum_compatible_version: str
    meant: str


class RasaError(BaseModel):
    version: str
    status: str
    message: str
    reason: str
    details: dict[str, Any]
    help: str | None
    code: int


def errors(shape: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    return {
        "4XX": {"model": shape, "description": "The request is malformed, too large or not allowed."},
        "5XX": {
            "model": shape,
            "description": "503: too busy, try again. 502: an llm model's endpoint failed.",
        },
    }
