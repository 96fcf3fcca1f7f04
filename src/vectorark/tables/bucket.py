"""Objects in S3, by URI. The endpoint and the credentials come from AWS's usual variables and files."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import IO, Any, TypeVar

from vectorark.tables.errors import BuildError

SCHEME = "s3://"
_THREADS = 16

Item = TypeVar("Item")
Result = TypeVar("Result")


class Absent(BuildError):
    """There is no such object."""


class Overtaken(BuildError):
    """A conditional write found the object changed."""


def read(uri: str) -> tuple[bytes, str]:
    """The object's bytes and its ETag."""
    with _request(uri) as (client, names):
        answer = client.get_object(**names)
        return answer["Body"].read(), answer["ETag"]


def download(uri: str, file: IO[bytes], **options: Any) -> None:
    with _request(uri) as (client, names):
        shutil.copyfileobj(client.get_object(**names, **options)["Body"], file, 2**20)
    file.flush()


def write(uri: str, data: bytes, **options: Any) -> str:
    """Give the new ETag. S3 shows an object whole or not at all."""
    with _request(uri) as (client, names):
        return str(client.put_object(**names, Body=data, **options)["ETag"])


def metadata(uri: str) -> dict[str, str]:
    with _request(uri) as (client, names):
        return {name.lower(): value for name, value in client.head_object(**names)["Metadata"].items()}


def remove(uri: str) -> None:
    with _request(uri) as (client, names):
        client.delete_object(**names)


def listing(prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object whose URI begins so: the rest of its URI, and its `Size`, `ETag` and `LastModified`."""
    with _request(prefix) as (client, names):
        for page in client.get_paginator("list_objects_v2").paginate(Bucket=names["Bucket"], Prefix=names["Key"]):
            yield from ((found["Key"].removeprefix(names["Key"]), found) for found in page.get("Contents", []))


def overlapped(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, for a function that waits on the network. Only a few results are held at a time."""
    waiting = iter(items)
    with ThreadPoolExecutor(_THREADS) as threads:
        while batch := list(islice(waiting, _THREADS)):
            yield from threads.map(function, batch)


@contextmanager
def _request(uri: str) -> Iterator[tuple[Any, dict[str, str]]]:
    from botocore.exceptions import BotoCoreError, ClientError

    bucket, _, key = uri.removeprefix(SCHEME).partition("/")
    try:
        yield _client(), {"Bucket": bucket, "Key": key}
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        if code in ("NoSuchKey", "404"):
            raise Absent(f"{uri} does not exist") from None
        if code in ("PreconditionFailed", "ConditionalRequestConflict"):
            raise Overtaken(f"{uri} changed while it was in use") from None
        raise BuildError(f"cannot use {uri}: {error}") from None
    except BotoCoreError as error:
        raise BuildError(f"cannot use {uri}: {error}") from None


@cache
def _client() -> Any:
    from botocore.config import Config
    from botocore.session import get_session

    config = Config(retries={"mode": "standard"}, max_pool_connections=_THREADS + 1, connect_timeout=10)
    return get_session().create_client("s3", config=config)
