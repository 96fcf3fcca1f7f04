"""A chat model behind an OpenAI-compatible endpoint that the user names."""

import json
import os
import re
import time
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from vectorark.tables.errors import BuildError
from vectorark.understanding.chat import Reply
from vectorark.understanding.params import KEY_VARIABLE, ChatParams

MAX_REPLY_BYTES = 2**20
MAX_WAIT = 60  # seconds between tries, whatever the server asks for
_PASSING = (408, 429, 500, 502, 503, 504, 529)
# As OpenAI, vLLM, llama.cpp and Anthropic word it.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum model length|(prompt|input) is too long", re.I)


class _Retry(urllib3.Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return min(super().parse_retry_after(retry_after), MAX_WAIT)
        except urllib3.exceptions.InvalidHeader:  # such as "1.5"
            return 0  # which stands for the usual backoff


class Endpoint:
    def __init__(self, params: ChatParams) -> None:
        self._params, self._key = params, os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise BuildError(f"{KEY_VARIABLE} holds a space or a character that a header cannot")
        self._url = str(params.endpoint).rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.identity: dict[str, object] = {"model": params.model, "endpoint": self._url, "request": params.request}
        retry = _Retry(
            params.retries,
            allowed_methods=["POST"],
            status_forcelist=_PASSING,
            backoff_factor=1,
            backoff_max=MAX_WAIT,
            raise_on_status=False,
        )
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def ask(self, prompt: str) -> Reply | None:
        messages = [{"role": "user", "content": prompt}]
        try:
            status, body = self._post(self._params.request | {"model": self._params.model, "messages": messages})
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise self._failure(f"gave no answer: {error}") from None
        if status == 413 or (status in (400, 422) and _TOO_LONG.search(body)):
            return None
        if 300 <= status < 400:
            raise self._failure(f"redirects ({status}), and no redirect is followed; correct chat.endpoint")
        if status != 200:
            raise self._failure(f"answered {status}" + f" (check {KEY_VARIABLE})" * (status in (401, 403)), body)
        try:
            content = json.loads(body)["choices"][0]["message"].get("content") or ""
            text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._failure("did not answer with a chat completion", body) from None
        return Reply(self._without_key(text))

    def _post(self, request: dict[str, Any]) -> tuple[int, str]:
        seconds, body = self._params.seconds, b""
        with self._session.post(
            self._url, json=request, auth=self._sign, timeout=seconds, allow_redirects=False, stream=True
        ) as response:
            deadline = time.monotonic() + seconds  # the timeout alone would let a trickle last for ever
            while chunk := response.raw.read1(2**16, decode_content=True):
                body += chunk
                if len(body) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                    raise self._failure(f"took more than {MAX_REPLY_BYTES:,} bytes or {seconds:g} s over a reply")
        return response.status_code, body.decode(errors="replace")

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Used even without a key, or requests would look for a password in ~/.netrc."""
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _without_key(self, text: str) -> str:
        """Servers quote a key that they refuse. A short one is a placeholder, and might be part of "yes"."""
        return text.replace(self._key, "[key]") if len(self._key) > 3 else text

    def _failure(self, what: str, body: str = "") -> BuildError:
        quoted = f": {self._without_key(body)[:300]!r}" if body else ""
        return BuildError(f"{self._url} {self._without_key(what)}{quoted}. The replies so far are stored")
