"""A scripted model on loopback, in the wire formats of OpenAI, Anthropic and Gemini.

    with Provider() as provider:                        # or Provider("anthropic"), "google", "compatible", ...
        provider.script(choice("refund"), data({"total": 12.5}))
        surefoot.run(flow, **provider.settings)         # for a command, add provider.environment to its own
        assert "Refund" in provider.asked[0].text       # all that the model was told; .schema and .body too

Each request takes the next reply of the script; after that comes `provider.always`, or else an HTTP 404. A reply is:

    a dict          the answer, as a tool call or as text, whichever was asked for; see choice() and data()
    a string        that text, whatever was asked for
    a function      called with the `Asked`, and gives a reply
    Status(429)     that error, with Retry-After: 0 unless `retry_after` says otherwise
    Cut(reply)      the reply, marked as stopped by the limit of its length
    Declined(why)   a refusal by the model or its provider's filter
    Raw(b"...")     a 200 with that body
    HANG, DROP      no answer until the server closes; a closed connection

`lacks={"tools", "response_format"}` answers 400 to requests with those keys, and `usage=None` reports no tokens.
`usage` may be a function of the `Asked`. "ollama" also has Ollama's own API, unless it `lacks` "/api".
"""

import base64
import json
import socketserver
import threading
from email.message import Message
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple

from support.serving import InBackground

MODELS = {
    "openai": "gpt-5.4-mini",
    "anthropic": "claude-haiku-4-5",
    "google": "gemini-3.5-flash-lite",
    "deepseek": "deepseek-chat",
    "qwen": "qwen-plus",
    "ollama": "qwen3:8b",
    "compatible": "local",
}
FORMATS = ("openai", "anthropic", "google")
HANG, DROP = object(), object()


class Status(NamedTuple):
    code: int
    message: str = "scripted failure"
    retry_after: int | None = 0
    kind: str | None = None
    """OpenAI's `code`."""


class Declined(NamedTuple):
    why: str


class Cut(NamedTuple):
    reply: Any


class Raw(NamedTuple):
    body: bytes


def choice(name):
    """The answer to `decide`; `None` is "none of these"."""
    return {"choice": "none of these" if name is None else name}


def data(value):
    """The answer to `extract`."""
    return {"data": value}


class Asked(NamedTuple):
    path: str
    headers: Message
    body: dict

    @property
    def text(self):
        """The instructions and the message."""
        places = ("system", "systemInstruction", "messages", "contents")
        return "\n\n".join(_texts([self.body.get(place) for place in places]))

    @property
    def pictures(self):
        """The PNGs that were sent."""
        return list(_pictures([self.body.get("messages"), self.body.get("contents")]))

    @property
    def schema(self):
        """The JSON Schema that was sent as a tool or as the response format."""
        if "format" in self.body:
            return self.body["format"]
        if form := self.body.get("response_format"):
            return form["json_schema"]["schema"]
        for tool in self.body.get("tools", ()):
            tool = tool.get("function") or tool.get("functionDeclarations", [tool])[0]
            return next(value for key, value in tool.items() if key == "input_schema" or key.startswith("parameters"))


def _texts(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _texts(item)
    elif isinstance(node, dict):
        yield from _texts([node.get(key) for key in ("content", "parts", "text")])


def _pictures(node):
    if isinstance(node, list):
        for item in node:
            yield from _pictures(item)
    elif isinstance(node, dict):
        if node.get("type") == "image_url":
            yield base64.b64decode(node["image_url"]["url"].removeprefix("data:image/png;base64,"), validate=True)
        elif node.get("type") == "image" and node["source"]["media_type"] == "image/png":
            yield base64.b64decode(node["source"]["data"])
        elif "inlineData" in node and "image/png" in node["inlineData"].values():
            yield base64.urlsafe_b64decode(node["inlineData"]["data"])
        yield from _pictures([node.get("content"), node.get("parts")])


class Provider(InBackground, socketserver.ThreadingTCPServer):
    """Serves while its `with` block lasts."""

    request_queue_size = 128
    daemon_threads = True

    def __init__(self, name="openai", *, model=None, lacks=(), usage=(100, 10)):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.format = name if name in FORMATS else "openai"
        self.model = f"{name}:{model or MODELS[name]}"
        self.url = f"http://127.0.0.1:{self.server_address[1]}" + ("/v1" if self.format == "openai" else "")
        self.settings = {"model": self.model, "model_url": self.url}
        self.environment = {"SUREFOOT_MODEL": self.model, "SUREFOOT_MODEL_URL": self.url}
        self.name, self.lacks, self.usage = name, set(lacks), usage
        self.asked = []
        self.replies = []
        self.always = Status(404, "the script has no more replies")
        self.closing = threading.Event()
        self._turn = threading.Lock()

    def script(self, *replies):
        self.replies.extend(replies)
        return self

    def reply_to(self, asked):
        with self._turn:
            self.asked.append(asked)
            if lacking := self.lacks & set(asked.body):
                return Status(400, f"{lacking.pop()} is not supported")
            reply = self.replies.pop(0) if self.replies else self.always
        return reply(asked) if callable(reply) else reply

    def __exit__(self, *_):
        self.closing.set()
        super().__exit__()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        has_api = self.server.name == "ollama" and "/api" not in self.server.lacks and self.path == "/api/version"
        self._send(*((200, b'{"version":"0.34.0"}') if has_api else (404, b"404 page not found")))

    def do_POST(self):
        asked = Asked(self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        ending, success, failure = _WIRES["ollama" if self.path == "/api/chat" else self.server.format]
        reply = self.server.reply_to(asked) if self.path.split("?")[0].endswith(ending) else Status(404, "no such path")
        if reply is HANG or reply is DROP:
            self.close_connection = True
            if reply is HANG:
                self.server.closing.wait()
        elif isinstance(reply, Status):
            # Gemini says how long to wait in the body instead.
            wait = None if self.server.format == "google" else reply.retry_after
            self._send(reply.code, json.dumps(failure(reply)).encode(), wait)
        elif isinstance(reply, Raw):
            self._send(200, reply.body)
        elif isinstance(reply, Declined):
            self._send(200, json.dumps(_declined(success(asked, "", False, self.server.usage), reply.why)).encode())
        else:
            usage = self.server.usage(asked) if callable(self.server.usage) else self.server.usage
            cut = isinstance(reply, Cut)
            answer = reply.reply if cut else reply
            if not isinstance(answer, str) and "tools" not in asked.body:
                answer = json.dumps(answer, ensure_ascii=False)
            self._send(200, json.dumps(success(asked, answer, cut, usage)).encode())

    def _send(self, status, body, retry_after=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _openai(asked, answer, cut, usage):
    if isinstance(answer, str):
        message, finish = {"content": answer}, "stop"
    else:
        call = {"id": "call_1", "type": "function", "function": {"name": "answer", "arguments": json.dumps(answer)}}
        message, finish = {"content": None, "tool_calls": [call]}, "tool_calls"
    only = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "length" if cut else finish}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1750000000, "model": asked.body["model"]}
    return {**head, "choices": [only], "usage": counts}


def _anthropic(asked, answer, cut, usage):
    if isinstance(answer, str):
        block, stop = {"type": "text", "text": answer}, "end_turn"
    else:
        block, stop = {"type": "tool_use", "id": "toolu_1", "name": "answer", "input": answer}, "tool_use"
    counts = dict(zip(("input_tokens", "output_tokens"), usage or (0, 0), strict=True))
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": asked.body["model"], "stop_sequence": None}
    return {**head, "content": [block], "stop_reason": "max_tokens" if cut else stop, "usage": counts}


def _google(asked, answer, cut, usage):
    part = {"text": answer} if isinstance(answer, str) else {"functionCall": {"name": "answer", "args": answer}}
    only = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "MAX_TOKENS" if cut else "STOP"}
    counts = usage and {"promptTokenCount": usage[0], "candidatesTokenCount": usage[1], "totalTokenCount": sum(usage)}
    model = asked.path.rsplit("/", 1)[1].split(":")[0]
    return {"candidates": [only], "usageMetadata": counts, "modelVersion": model, "responseId": "1"}


def _ollama(asked, answer, cut, usage):
    counts = dict(zip(("prompt_eval_count", "eval_count"), usage, strict=True)) if usage else {}
    head = {"model": asked.body["model"], "done": True, "done_reason": "length" if cut else "stop"}
    return {**head, "message": {"role": "assistant", "content": answer}, **counts}


def _declined(body, why):
    if "choices" in body:
        body["choices"][0]["message"] |= {"content": None, "refusal": why}
    elif "candidates" in body:
        del body["candidates"]
        body["promptFeedback"] = {"blockReason": "SAFETY", "blockReasonMessage": why}
    else:
        body |= {"content": [], "stop_reason": "refusal", "stop_details": {"type": "refusal", "explanation": why}}
    return body


def _openai_error(status):
    kind = status.kind or {429: "rate_limit_exceeded", 401: "invalid_api_key"}.get(status.code)
    return {"error": {"message": status.message, "type": "invalid_request_error", "param": None, "code": kind}}


def _anthropic_error(status):
    kinds = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error"}
    return {"type": "error", "error": {"type": kinds.get(status.code, "api_error"), "message": status.message}}


def _google_error(status):
    kinds = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{status.retry_after}s"}
    error = {"code": status.code, "message": status.message, "status": kinds.get(status.code, "UNAVAILABLE")}
    return {"error": {**error, "details": [] if status.retry_after is None else [wait]}}


_WIRES = {
    "openai": ("/chat/completions", _openai, _openai_error),
    "ollama": ("/api/chat", _ollama, lambda status: {"error": status.message}),
    "anthropic": ("/v1/messages", _anthropic, _anthropic_error),
    "google": (":generateContent", _google, _google_error),
}
