import pytest

from vectorark.tables.errors import BuildError
from vectorark.understanding import endpoint
from vectorark.understanding.chat import verdict_of
from vectorark.understanding.endpoint import Endpoint
from vectorark.understanding.params import KEY_VARIABLE, ChatParams

KEY = "made-up-key"


def ask(server, *replies, **params):
    waiting = iter(replies)
    server.respond = lambda _: next(waiting)
    return Endpoint(ChatParams(model="m", endpoint=server.url, retries=2, **params)).ask("hello")


def test_passing_faults_are_retried_with_a_bounded_wait(server, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    monkeypatch.setattr(endpoint, "MAX_WAIT", 0.01)
    assert ask(server, (429, "", {"Retry-After": "9999"}), (503, "", {}), f"Yes, {KEY}").text == "Yes, [key]"
    request = {"model": "m", "messages": [{"role": "user", "content": "hello"}], "temperature": 0, "max_tokens": 16}
    assert server.seen == [("/v1/chat/completions", f"Bearer {KEY}", request)] * 3


@pytest.mark.parametrize("wait", ["0.5", "20s"])
def test_a_wait_that_cannot_be_read_is_still_retried(server, wait):
    assert ask(server, (429, "", {"Retry-After": wait}), "no").text == "no"


def test_no_other_credential_is_sent(server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login someone password something")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(server, "no")
    assert server.seen[0][1] is None


@pytest.mark.parametrize(
    ("reply", "tries", "message"),
    [
        ((500, "busy", {}), 3, "answered 500: 'busy'"),
        ((401, f"bad key {KEY}", {}), 1, r"check VECTORARK_CHAT_KEY.*bad key \[key\]"),
        ((307, "", {"Location": "/elsewhere"}), 1, "no redirect is followed"),
        ((200, "<html>", {}), 1, "did not answer with a chat completion"),
        ((200, " " * (2**20 + 1), {}), 1, "more than 1,048,576 bytes"),
        (None, 3, "gave no answer"),
    ],
    ids=["busy", "refused", "redirect", "html", "huge", "silent"],
)
def test_a_lasting_fault_is_named_without_the_key(server, monkeypatch, reply, tries, message):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with pytest.raises(BuildError, match=message) as caught:
        ask(server, *[reply] * 9, seconds=30 if reply else 0.3)
    assert KEY not in str(caught.value)
    assert len(server.seen) == tries


def test_a_key_that_is_no_header_is_not_quoted(server, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\nmore")
    with pytest.raises(BuildError) as caught:
        ask(server, "yes")
    assert (KEY in str(caught.value), server.seen) == (False, [])


@pytest.mark.parametrize("url", ["127.0.0.1:1/v1", "http://me:secret@127.0.0.1/v1", "http://127.0.0.1/v1?key=secret"])
def test_an_endpoint_is_a_plain_url(url):
    with pytest.raises(ValueError, match=r"must start with|may hold no"):
        ChatParams(endpoint=url)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("**Yes**, and no other is.", True),
        ("The answer is NO.", False),
        ("<think>yes?</think> no", False),
        ("No square is red, so...</think>\n\nYes.", True),
        ("<think>yes, so", None),
        ("I do not know; nothing shows.", None),
        ("Either yes or no.", None),
        ("", None),
    ],
)
def test_replies_are_parsed(text, verdict):
    assert verdict_of(text) is verdict
