"""The study's parameters. docs/understandability.md explains each key."""

from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from vectorark.settings import Section

# Not a parameter, so that a project from elsewhere cannot name another secret to send.
KEY_VARIABLE = "VECTORARK_CHAT_KEY"

WriterName = Literal["readable", "vectorize", "vtracer", "vtracer_flat"]


class QuestionParams(Section):
    split: str = Field(default="test", min_length=1)
    count: int = Field(default=100, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)


class ChatParams(Section):
    model: str = Field(default="HuggingFaceTB/SmolLM2-360M-Instruct", min_length=1)
    # On this machine
    dtype: Literal["float32", "bfloat16"] = "float32"
    max_prompt_tokens: int = Field(default=8192, ge=1)
    # At an endpoint
    endpoint: str | None = None
    request: dict[str, Any] = Field(default={"temperature": 0, "max_tokens": 16})
    retries: int = Field(default=5, ge=0, le=10)
    seconds: float = Field(default=120, gt=0, le=3600)

    @field_validator("endpoint")
    @classmethod
    def _is_a_plain_url(cls, endpoint: str | None) -> str | None:
        if endpoint is not None:
            url = urlsplit(endpoint)
            if url.scheme not in ("http", "https") or not url.hostname:
                raise ValueError("it must start with https:// or http://, and name a host")
            if "@" in url.netloc or url.query or url.fragment:
                raise ValueError(f"it is recorded, so it may hold no user, password or query; set {KEY_VARIABLE}")
        return endpoint


class StudyParams(Section):
    shapes: str = Field(default="data/shapes.zip", min_length=1)
    checkpoint: str = Field(default="models/readable/full", min_length=1)
    writers: tuple[WriterName, ...] = Field(("readable", "vectorize", "vtracer", "vtracer_flat"), min_length=1)
    questions: QuestionParams = QuestionParams()
    chat: ChatParams = ChatParams()
