"""The bodies of requests and replies, which are also the OpenAPI docs."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

MAX_CHARACTERS, MAX_DOCUMENTS = 1_000_000, 10_000


class Text(BaseModel):
    """A document. `/tag` gives its other keys back, and `/redact` leaves them out."""

    model_config = ConfigDict(extra="allow")

    id: Any = None
    text: str = Field(max_length=MAX_CHARACTERS, examples=["Anna wohnt in Ulm."])


class Texts(BaseModel):
    documents: list[Text] = Field(max_length=MAX_DOCUMENTS)


class TaggedSpan(BaseModel):
    start: int = Field(description="In code points.")
    end: int
    type: str
    text: str
    confidence: float | None = None


class TaggedText(Text):
    entities: list[TaggedSpan]


class TaggedTexts(BaseModel):
    documents: list[TaggedText]


class Refusal(BaseModel):
    detail: str


class Status(BaseModel):
    model_config = ConfigDict(protected_namespaces=())

    status: str = "UP"
    model_version: str


class Setup(BaseModel):
    config: str | None = Field(None, alias="schema", description="The labelling config.")


class Task(BaseModel):
    id: int | str | None = None
    data: Any = Field(None, description="The labelling config says which key has the text.")


class Tasks(BaseModel):
    tasks: list[Task]
    label_config: str | None = Field(None, description="By default that of the last `/setup`.")


class Annotation(BaseModel):
    id: int | None = None
    result: Any = Field(None, description="Its spans, as Label Studio writes them.")
    was_cancelled: bool = False
    ground_truth: bool | None = False
    updated_at: str | None = None


class Project(BaseModel):
    id: int | None = None
    label_config: str | None = None


class Event(BaseModel):
    action: str
    project: Project = Project()
    task: Task | list[Task] = []
    annotation: Annotation | list[Annotation] = []
    tasks: list[Task] = Field([], description="Those that were deleted.")
    annotations: list[Annotation] = Field([], description="Those that were deleted.")
