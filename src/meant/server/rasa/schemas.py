"""The schemas of Rasa's routes."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from meant.server.schemas import EXAMPLES, Context, Text


class ParseRequest(BaseModel):
    """Other keys, such as message_id, are ignored."""

    model_config = ConfigDict(strict=True, json_schema_extra={"examples": EXAMPLES})

    text: Annotated[
        Text,
        BeforeValidator(
            lambda text: text[0] if isinstance(text, list) and text else text,
            json_schema_input_type=Text | Annotated[list[Text], Field(min_length=1)],
        ),
    ] = Field(description="Of a list, only the first is read.")
    context: Context | None = Field(None, description="As in /predict. Rasa itself sends none.")
    token: Any = Field(None, description="The token, as Rasa sends it to a remote NLU server.")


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
    text: str | None = Field(None, description="This and the next two: for a value in Duckling's shape.")
    confidence: float | None = None
    additional_info: dict[str, Any] | None = None


class RasaParse(BaseModel):
    text: str
    intent: RasaIntent = Field(description="nlu_fallback for a text that is out of scope, or only refuses.")
    entities: list[RasaEntity]
    text_tokens: list[tuple[int, int]]
    intent_ranking: list[RasaIntent]
    response_selector: dict[str, Any] = Field(description="The keys of retrieval intents, such as faq/hours.")
    model: str = Field(description="The id of the model that answered.")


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
