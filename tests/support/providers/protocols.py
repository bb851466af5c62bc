"""Each protocol checks a request and yields its stream: a search if it may, else the answer."""

import json
import struct
import zlib
from base64 import b64encode
from dataclasses import dataclass

PIECES = ("Every widget ", "is green.")
ARGUMENTS = {"query": ["widget"]}
THOUGHT = "private-thought"
SIGNATURE = b64encode(b"signed-by-the-provider!!").decode()
READ, CACHED, WRITTEN = 1000, 600, 20


class Refusal(Exception):
    pass


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body)


def require(condition, rule):
    if not condition:
        raise Refusal(rule)


def event(data, name=None):
    return ((f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n").encode()


def typed(type, **more):
    return event({"type": type, **more}, type)


def responses(request):
    body, items = request.body, request.body["input"]
    require(not {"max_tokens", "max_completion_tokens", "messages"} & set(body), "Unknown field")
    require(all("name" in tool for tool in body.get("tools", ())), "Missing tools[0].name")
    calls = [n for n, item in enumerate(items) if item.get("type") == "function_call"]
    for n in calls:
        require(items[n - 1].get("encrypted_content") == SIGNATURE, "No reasoning item for a call")
        require(items[n + 1].get("call_id") == items[n]["call_id"], "No output for a call")
    response = {"id": "resp_1", "object": "response", "created_at": 0, "model": body["model"]}
    yield typed("response.created", response=response | {"status": "in_progress", "output": []})
    if body.get("tools") and body.get("tool_choice") != "none" and not calls:
        thought = {"type": "reasoning", "id": "rs_1", "summary": []}
        yield typed("response.output_item.added", output_index=0, item=thought)
        if "reasoning.encrypted_content" in body.get("include", ()):
            thought = thought | {"encrypted_content": SIGNATURE}
        yield typed("response.output_item.done", output_index=0, item=thought)
        call = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "search"}
        yield typed("response.output_item.added", output_index=1, item=call | {"arguments": ""})
        arguments = json.dumps(ARGUMENTS)
        place = {"output_index": 1, "item_id": "fc_1"}
        yield typed("response.function_call_arguments.delta", delta=arguments, **place)
        output = [thought, call | {"arguments": arguments}]
    else:
        item = {"type": "message", "id": "msg_1", "role": "assistant", "content": []}
        yield typed("response.output_item.added", output_index=0, item=item)
        for piece in PIECES:
            place = {"output_index": 0, "content_index": 0, "item_id": "msg_1"}
            yield typed("response.output_text.delta", delta=piece, **place)
        text = {"type": "output_text", "text": "".join(PIECES), "annotations": []}
        output = [item | {"content": [text]}]
    usage = {"input_tokens": READ, "output_tokens": WRITTEN, "total_tokens": READ + WRITTEN}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    done = {"status": "completed", "output": output, "usage": usage}
    yield typed("response.completed", response=response | done)


def messages(request):
    body = request.body
    require("anthropic-version" in request.headers, "anthropic-version: header is required")
    require(body.get("max_tokens"), "max_tokens: Field required")
    require(request.text.count('"cache_control"') <= 4, "At most 4 blocks with cache_control")
    choice = body.get("tool_choice", {"type": "auto"})
    require(choice in ({"type": "auto"}, {"type": "none"}), "tool_choice names no tool")
    calling = [m["content"] for m in body["messages"] if '"tool_use"' in json.dumps(m)]
    require(body.get("tools") or not calling, "tool_use blocks need tools")
    for blocks in calling:
        own = {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}
        require(blocks[0] == own, "A call must start with its thinking block")
    usage = {"input_tokens": READ - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    start = {"id": "msg_1", "role": "assistant", "model": body["model"], "content": []}
    yield typed("message_start", message=start | {"type": "message", "usage": usage})

    def block(index, start, *deltas):
        yield typed("content_block_start", index=index, content_block=start)
        yield from (typed("content_block_delta", index=index, delta=delta) for delta in deltas)
        yield typed("content_block_stop", index=index)

    yield from block(
        0,
        {"type": "thinking", "thinking": "", "signature": ""},
        {"type": "thinking_delta", "thinking": THOUGHT},
        {"type": "signature_delta", "signature": SIGNATURE},
    )
    if calls := body.get("tools") and choice["type"] != "none" and not calling:
        call = {"type": "tool_use", "id": "toolu_1", "name": "search", "input": {}}
        yield from block(
            1, call, {"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)}
        )
    else:
        pieces = ({"type": "text_delta", "text": piece} for piece in PIECES)
        yield from block(1, {"type": "text", "text": ""}, *pieces)
    delta = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield typed("message_delta", delta=delta, usage=usage | {"output_tokens": WRITTEN})
    yield typed("message_stop")


def gemini(request):
    body = request.body
    require("x-goog-api-key" in request.headers, "No key")
    calls = [p for turn in body["contents"] for p in turn["parts"] if "functionCall" in p]
    require(all(p.get("thoughtSignature") == SIGNATURE for p in calls), "No thought_signature")
    choice = body.get("toolConfig", {}).get("functionCallingConfig", {})
    require("none" not in choice.get("allowedFunctionNames", ()), "No such function")

    def part(part, finish=None, **more):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": finish}
        return event({"candidates": [candidate], **more})

    usage = {"promptTokenCount": READ, "candidatesTokenCount": WRITTEN}
    usage |= {"cachedContentTokenCount": CACHED, "totalTokenCount": READ + WRITTEN}
    yield part({"text": THOUGHT, "thought": True})
    if body.get("tools") and choice.get("mode") != "NONE" and not calls:
        last = {
            "functionCall": {"name": "search", "args": ARGUMENTS},
            "thoughtSignature": SIGNATURE,
        }
    else:
        yield part({"text": PIECES[0]})
        last = {"text": PIECES[1]}
    yield part(last, "STOP", usageMetadata=usage)


def converse(request):
    def frame(name, value):
        fields = {":message-type": "event", ":event-type": name}
        head = b"".join(
            bytes([len(key)]) + key.encode() + struct.pack(">BH", 7, len(text)) + text.encode()
            for key, text in fields.items()
        )
        payload = json.dumps(value).encode()
        start = struct.pack(">II", len(head) + len(payload) + 16, len(head))
        start += struct.pack(">I", zlib.crc32(start)) + head + payload
        return start + struct.pack(">I", zlib.crc32(start))

    def delta(index, value):
        return frame("contentBlockDelta", {"contentBlockIndex": index, "delta": value})

    tools, called = request.body.get("toolConfig"), '"toolUse"' in request.text
    require(tools or not called, "The toolConfig field must be defined")
    require(not tools or "tool" not in tools.get("toolChoice", {}), "No such tool")
    require(not called or SIGNATURE in request.text, "A call must start with its reasoning")
    yield frame("messageStart", {"role": "assistant"})
    yield delta(0, {"reasoningContent": {"text": THOUGHT}})
    yield delta(0, {"reasoningContent": {"signature": SIGNATURE}})
    if calls := tools and not called:
        start = {"toolUse": {"toolUseId": "tool_1", "name": "search"}}
        yield frame("contentBlockStart", {"contentBlockIndex": 1, "start": start})
        yield delta(1, {"toolUse": {"input": json.dumps(ARGUMENTS)}})
    else:
        yield from (delta(1, {"text": piece}) for piece in PIECES)
    yield frame("contentBlockStop", {"contentBlockIndex": 1})
    yield frame("messageStop", {"stopReason": "tool_use" if calls else "end_turn"})
    usage = {"inputTokens": READ - CACHED, "cacheReadInputTokens": CACHED, "outputTokens": WRITTEN}
    yield frame("metadata", {"usage": usage | {"totalTokens": READ + WRITTEN}, "metrics": {}})


def ollama(request):
    def line(message, **more):
        message = {"role": "assistant", "content": ""} | message
        return json.dumps({"model": "m", "message": message, "done": False} | more).encode() + b"\n"

    yield line({"thinking": THOUGHT})
    if request.body.get("tools") and request.body["messages"][-1]["role"] != "tool":
        yield line({"tool_calls": [{"function": {"name": "search", "arguments": ARGUMENTS}}]})
    else:
        yield from (line({"content": piece}) for piece in PIECES)
    yield line({}, done=True, done_reason="stop", prompt_eval_count=READ, eval_count=WRITTEN)


def chat(request):
    """Chat Completions, with the demands of whoever serves the model that it names."""
    body, model = request.body, request.body["model"]
    calling = [message for message in body["messages"] if message.get("tool_calls")]
    require(body.get("tools") or not calling, "The toolConfig field must be defined")
    if "/deployments/" in request.path:
        require("/chat/completions?api-version=" in request.path, "Resource not found")
    if model.startswith("gpt-5"):
        require("max_tokens" not in body, "Use 'max_completion_tokens' instead.")
    if model.startswith("mistral"):
        require(not any("name" in m for m in body["messages"]), "Extra inputs: name")
        require("stream_options" not in body, "Extra inputs: stream_options")
    thought = [{}]
    if model.startswith("deepseek"):
        thought = [{"reasoning_content": THOUGHT}]
        said = [m for m in body["messages"] if m["role"] == "assistant"]
        rule = "The `reasoning_content` in the thinking mode must be passed back to the API."
        require(all("reasoning_content" in m for m in said), rule)
        require(all(m["reasoning_content"] == THOUGHT for m in calling), rule)
    if "/" in model:
        detail = {"type": "reasoning.text", "index": 0, "format": "google-gemini-v1"}
        parts = [{"text": THOUGHT[:4]}, {"text": THOUGHT[4:]}, {"signature": SIGNATURE}]
        thought = [{"reasoning_details": [detail | part]} for part in parts]
        for message in calling:
            kept = [
                (d.get("text"), d.get("signature")) for d in message.get("reasoning_details", ())
            ]
            require(kept == [(THOUGHT, SIGNATURE)], "reasoning_details must be preserved")

    def chunk(delta, finish=None, **more):
        choices = [{"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": finish}]
        envelope = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": model}
        return event(envelope | {"choices": choices} | more)

    yield from map(chunk, thought)
    if calls := body.get("tools") and body.get("tool_choice") != "none" and not calling:
        function = {"name": "search", "arguments": json.dumps(ARGUMENTS)}
        call = {"index": 0, "id": "call_1", "type": "function", "function": function}
        yield chunk({"tool_calls": [call]})
    else:
        yield from (chunk({"content": piece}) for piece in PIECES)
    usage = {"prompt_tokens": READ, "completion_tokens": WRITTEN, "total_tokens": READ + WRITTEN}
    usage["prompt_tokens_details"] = {"cached_tokens": CACHED}
    yield chunk({}, "tool_calls" if calls else "stop", usage=usage)
    yield b"data: [DONE]\n\n"
