"""Read a TOML file that users edit, with errors that name the key."""

import os
import tomllib
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from nerclust.errors import DataError
from nerclust.io.files import StrPath, read_chunks

Value = TypeVar("Value")


class Section(BaseModel):
    """A table in which an unknown key is an error, so that no misspelt one is passed over."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


def read_toml(path: StrPath, schema: type[Value], encoding: str = "utf-8") -> Value:
    name = os.fspath(path)
    try:
        return TypeAdapter(schema).validate_python(
            tomllib.loads("".join(read_chunks(path, encoding)))
        )
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{name}: {error}") from None
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = "".join(f"[{k + 1}]" if isinstance(k, int) else f".{k}" for k in problem["loc"])
            unknown = problem["type"] == "extra_forbidden"
            problems.append(f"{key.lstrip('.')}: {'unknown key' if unknown else problem['msg']}")
        raise DataError(f"{name}: {'; '.join(problems)}") from None
