"""The schemas that check requests, and those that describe replies."""

from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from meant.analysis.explanation import Closest, Influence
from meant.analysis.neighbours import Neighbour
from meant.core import context as core
from meant.core.errors import UsageError
from meant.core.limits import MAX_REQUEST_TEXTS, MAX_TEXT_CHARACTERS
from meant.runtime.model import Model
from meant.runtime.predictor import DEFAULT_TOP
from meant.runtime.slots.explanation import MatchNote
from meant.server.errors import HttpError

MAX_EXPLAINED_CHARACTERS = 20_000
"""An explanation scores its text many times over."""

# The limits are checked by hand: past one the status is 413, and pydantic cannot measure a lone surrogate.
Text = Annotated[str, Field(json_schema_extra={"maxLength": MAX_TEXT_CHARACTERS})]
# Without repeats, a list that passes is no longer than the model's own, however many texts inherit it.
Names = Annotated[
    list[str] | None,
    Field(fail_fast=True),
    AfterValidator(lambda names: names and list(dict.fromkeys(names))),
]
MAX_FIELDS = 100
"""In one object. pydantic would take its time to report each unknown one."""
EXAMPLES: Any = [{"text": "block my card"}]


def check_length(characters: int, limit: int = MAX_TEXT_CHARACTERS) -> None:
    if characters > limit:
        raise HttpError(413, f"A text has {characters:,} characters, and the limit is {limit:,}. Split it.")


def _whole(number: Any) -> Any:
    """To JSON Schema, 3.0 is an integer."""
    return int(number) if isinstance(number, float) and number.is_integer() else number


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Nested(Strict):
    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, given: Any) -> Any:
        if isinstance(given, dict) and len(given) > MAX_FIELDS:
            raise ValueError(f"there are too many fields. It takes {', '.join(cls.model_fields)}")
        return given


class Context(Nested):
    """What the caller knows about a text."""

    now: str | None = Field(None, description="When it was said, in ISO 8601. By default, the present.")
    timezone: str | None = Field(None, description="An IANA name, such as Europe/Berlin.")
    locale: str | None = Field(None, description="A BCP 47 code, such as en-GB.")
    expected_slots: Names = Field(None, description="The slots that the bot has just asked for.")
    intents: Names = Field(
        None, json_schema_extra={"minItems": 1}, description="Answer with one of these, or null."
    )


def checked_context(given: Context | None, defaults: core.Context, model: Model) -> core.Context:
    """A request's context over the defaults. A fault shows here, before the text joins a batch."""
    if given is None:
        return defaults
    context = core.Context.of(vars(given)).over(defaults)
    model.check_context(context)
    return context


class TextWithContext(Nested):
    text: Text
    context: Context | None = None


def _as_object(item: Any) -> Any:
    """Reads a plain text as an object, so that a fault is not reported once for each member of a union."""
    if isinstance(item, str):
        return TextWithContext.model_construct(text=item, context=None)
    if not isinstance(item, dict):
        raise ValueError('give a string, or an object with "text" and "context"')
    return item


_Item = Annotated[TextWithContext, BeforeValidator(_as_object, json_schema_input_type=Text | TextWithContext)]


class _Options(Strict):
    model: str | None = Field(None, description="A served model's name. By default, the first.")
    reject: float | None = Field(
        None, ge=0, lt=1, description="The share of in-scope texts that may be rejected; 0 always answers."
    )
    top: Annotated[int, Field(ge=1), BeforeValidator(_whole)] = Field(
        DEFAULT_TOP, description="How many intents to rank."
    )


class PredictRequest(_Options):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": EXAMPLES,
            "oneOf": [
                {"required": ["text"], "properties": {"text": {"type": "string"}}},
                {"required": ["texts"], "properties": {"texts": {"type": "array"}}},
            ],
        }
    )

    text: Text | None = Field(None, description="One text, which gets one prediction. Give this or texts.")
    texts: list[_Item] | None = Field(
        None,
        fail_fast=True,
        json_schema_extra={"maxItems": MAX_REQUEST_TEXTS},
        description="Texts, which get a list of predictions in the same order.",
    )
    context: Context | None = Field(None, description="That of the text, or the defaults of every text.")
    intents: Names = Field(
        None, json_schema_extra={"minItems": 1}, description="The same as intents in the context."
    )
    split: bool = Field(False, description="Also list each request in a text, under requests.")
    log: bool = Field(True, description="False keeps the texts out of the server's --log.")
    early: bool = Field(False, description="Stop reading a text once the answer is plain.")

    @field_validator("texts", mode="before")
    @classmethod
    def _not_too_many(cls, texts: Any) -> Any:
        if isinstance(texts, list) and len(texts) > MAX_REQUEST_TEXTS:
            raise HttpError(
                413,
                f"The request has {len(texts):,} texts, and the limit is {MAX_REQUEST_TEXTS:,}. Split it.",
            )
        return texts

    @model_validator(mode="after")
    def _one_of_text_and_texts(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError('give either "text" or "texts"')
        return self

    def items(self, model: Model, defaults: core.Context) -> list[tuple[str, core.Context]]:
        """Each text with its whole context, checked against the limits and the model."""
        if self.intents is not None:
            defaults = replace(defaults, intents=tuple(self.intents))
            model.check_context(defaults)
        defaults = checked_context(self.context, defaults, model)
        if self.text is not None:
            check_length(len(self.text))
            return [(self.text, defaults)]
        items = []
        for position, item in enumerate(self.texts or ()):
            check_length(len(item.text))
            try:
                items.append((item.text, checked_context(item.context, defaults, model)))
            except UsageError as error:
                raise UsageError(f"In texts.{position}: {error}") from None
        return items


class ExplainRequest(_Options):
    model_config = ConfigDict(json_schema_extra={"examples": EXAMPLES})

    text: str = Field(json_schema_extra={"maxLength": MAX_EXPLAINED_CHARACTERS})
    context: Context | None = None
    split: bool = Field(False, description="Also list each request in the text, under requests.")


class Prediction(BaseModel):
    """A placeholder. The application fills it in from meant.core.prediction."""


class Explanation(BaseModel):
    """A prediction, with what led to it."""

    words: list[Influence] = Field(description="Strongest support first.")
    nearest: list[Neighbour] = Field(description="Empty unless the server has --data.")
    closest: Closest | None = Field(description="For a rejected text, the intent that came closest.")
    notes: list[str] = Field(description="What changed the answer: corrections, refusals and chatter.")
    matches: list[MatchNote] = Field(
        description="Each match of a lookup or a pattern, and what became of it."
    )


class ModelInfo(BaseModel):
    name: str
    id: str = Field(description="A hash of the model's content: the same for every copy.")
    tag: str | None = Field(description="What meant train was given as --tag.")
    method: str
    encoder: str | None
    intents: list[str]
    slots: list[str]
    examples: int = Field(description="How many it was trained on.")
    settings: dict[str, Any] = Field(description="The settings of its method.")
    seed: int | None
    version: str | None = Field(description="The version of meant that trained it.")
    data_hash: str | None = Field(description="A hash of the examples that it was trained on.")
    reject: float | None = Field(description="Null is the method's own rule.")
    expected_accuracy: float | None = Field(description="As estimated in training.")
    early: bool = Field(description="Whether it can decide early.")
    has_data: bool = Field(description="Whether the server has --data.")


class Health(BaseModel):
    status: str


class Error(BaseModel):
    detail: str = Field(description="What was wrong, and what to do.")


def errors(shape: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    return {
        "4XX": {"model": shape, "description": "The request is malformed, too large or not allowed."},
        "5XX": {
            "model": shape,
            "description": "503: too busy, try again. 502: an llm model's endpoint failed.",
        },
    }
