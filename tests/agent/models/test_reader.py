import json

import pytest

from agent.errors import BadReply
from agent.models.errors import ReportedError
from agent.models.reader import Reader, restore

A, B = '{"query": "a"}', '{"query": "b"}'


def stream(*deltas, finish="stop"):
    choices = [*({"delta": delta} for delta in deltas), {"finish_reason": finish}]
    events = [json.dumps({"choices": [choice]}, ensure_ascii=False) for choice in choices]
    return "".join(f": alive\r\n\r\ndata:{event}\r\n\r\n" for event in [*events, "[DONE]"])


def whole(**message):
    return json.dumps({"choices": [{"message": message}]}, indent=1)


def read(body):
    """A byte at a time: the text given on the way, and the message."""
    reader = Reader()
    return "".join(reader.feed(bytes([byte])) for byte in body.encode()), reader.message()


def piece(name=None, arguments=None, **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("緑\u2028です", "緑\u2028です"),
        ("\n<think>Hmm, [a](/b.md#L1).</think>\n\nGreen.", "Green."),
        ("<b> opens, and so does <think>", "<b> opens, and so does <think>"),
        ("It ends with:\n```\n</think>\n```", "It ends with:\n```\n</think>\n```"),
    ],
)
def test_text_is_the_same_streamed_or_whole_and_holds_no_thought(written, text):
    given, message = read(stream({"reasoning_content": "Hm"}, *({"content": c} for c in written)))
    assert given.strip() == message.text == text
    assert read(whole(content=written))[1].text == text


def test_content_may_come_as_parts():
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Green."}]
    assert read(whole(content=parts))[1].text == "Green."


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("s", index=0), piece("s", index=1), piece(None, A, index=0), piece("", B, index=1)],
        [piece("s", A[:4]), piece(None, A[4:]), piece("s"), piece(None, B)],
        [piece("s", A, index=0, id="x"), piece("s", B, index=0, id="y")],
        [piece("s", A, index=0, id="x"), piece("s", B, index=0, id="x")],
        [piece("s", id="x"), piece("s", id="y"), piece(None, A, id="x"), piece(None, B, id="y")],
        [piece("s", A[:4], id="x"), piece("s", A[4:], id="x"), piece("s", id="x"), piece("s", B)],
        [piece("s", json.loads(A)), piece("s", json.loads(B))],
    ],
    ids=["indexed", "bare", "one index", "one id", "ids alone", "name repeated", "objects"],
)
def test_tool_calls_are_put_together(pieces):
    calls = read(stream(*pieces))[1].tool_calls
    assert [(call["name"], json.dumps(call["args"])) for call in calls] == [("s", A), ("s", B)]
    assert len({call["id"] for call in calls} - {None}) == 2


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("", BadReply),
        ("<html>Sign in</html>", ValueError),
        (whole(content="<think>On and on"), BadReply),
        (stream({"content": "Half"}, finish=None), BadReply),
        (stream(piece("s", "[]")), BadReply),
        ('data: {"error": {"message": "overloaded"}}\n\n', ReportedError),
    ],
)
def test_reply_that_is_not_whole_is_a_failure(body, error):
    with pytest.raises(error):
        read(body)


def test_reasoning_goes_back_with_its_tool_calls():
    reader, sent = Reader(), {"tool_calls": [{}]}
    reader.feed(stream({"reasoning_content": "Hm"}, piece("s", A, extra_content="sig")).encode())
    restore(sent, reader.reasoning)
    assert sent == {"reasoning_content": "Hm", "tool_calls": [{"extra_content": "sig"}]}
