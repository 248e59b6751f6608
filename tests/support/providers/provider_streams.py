"""Each provider's server-sent events, written from a script."""

import base64
import json
from dataclasses import replace
from itertools import count

_serial = count(1)
SIGNATURE = base64.b64encode(b"scripted thought signature").decode()


def _data(payload):
    return b"data: %s\n\n" % json_bytes(payload)


def _event(kind, **fields):
    return b"event: %s\n%s" % (kind.encode(), _data({"type": kind, **fields}))


def json_bytes(payload):
    # U+2028 goes out as it is, as from real servers; half a surrogate pair goes out as an escape.
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "backslashreplace")


def _arguments(call):
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


def argument_pieces(call):
    text = _arguments(call)
    size = max(1, -(-len(text) // call.pieces))
    return [text[start : start + size] for start in range(0, len(text), size)]


def call_id(call, prefix):
    return f"{prefix}_{next(_serial)}" if call.id is None else call.id


class Stream:
    content_type = b"text/event-stream"

    def __init__(self, request, reply):
        self.request = request
        self.model = request.model
        self.reply = reply
        self.calls = 0


class ChatStream(Stream):
    @staticmethod
    def error(status, message):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        code = "rate_limit_exceeded" if status == 429 else None
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def _chunk(self, **fields):
        head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1_800_000_000}
        return _data({**head, "model": self.model, **fields})

    def _delta(self, finish=None, **delta):
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def start(self):
        return self._delta(role="assistant", content="")

    def text(self, text):
        return self._delta(content=text)

    def thought(self, text):
        return self._delta(reasoning_content=text)

    def call(self, call):
        function = {"name": call.name, "arguments": ""}
        deltas = [{"id": call_id(call, "call"), "type": "function", "function": function}]
        deltas += [{"function": {"arguments": piece}} for piece in argument_pieces(call)]
        self.calls += 1
        index = self.calls - 1 if call.index is None else call.index
        return b"".join(self._delta(tool_calls=[{"index": index, **each}]) for each in deltas)

    def overloaded(self):
        return _data(self.error(503, "Overloaded"))

    def end(self):
        reasons = {"stop": "tool_calls" if self.calls else "stop", "filtered": "content_filter"}
        events = self._delta(reasons.get(self.reply.finish, self.reply.finish))
        if self.reply.usage:
            sent, written = self.reply.usage
            usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
            usage["prompt_tokens_details"] = {"cached_tokens": self.reply.cached_tokens}
            events += self._chunk(choices=[], usage=usage)
        return events + b"data: [DONE]\n\n"


class OllamaStream(ChatStream):
    def thought(self, text):
        return self._delta(reasoning=text)


class OpenRouterStream(ChatStream):
    """With Gemini behind it, which signs the first call of a response."""

    def _detail(self, kind, **fields):
        detail = {"type": f"reasoning.{kind}", "format": "google-gemini-v1", "index": 0, **fields}
        return self._delta(reasoning_details=[detail])

    def thought(self, text):
        return self._detail("text", text=text)

    def call(self, call):
        call = replace(call, id=call_id(call, "tool"))
        signature = b"" if self.calls else self._detail("encrypted", id=call.id, data=SIGNATURE)
        return super().call(call) + signature

    def overloaded(self):
        return _data({"error": {"code": 503, "message": "Overloaded"}})


class ResponsesStream(Stream):
    error = staticmethod(ChatStream.error)

    def __init__(self, request, reply):
        super().__init__(request, reply)
        self.sequence = count()
        self.index = -1
        self.in_message = False

    def _event(self, kind, **fields):
        return _event(f"response.{kind}", sequence_number=next(self.sequence), **fields)

    def _response(self, status, **fields):
        head = {"id": "resp_1", "object": "response", "created_at": 1_800_000_000, "model": self.model}
        tools = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        return {**head, **tools, "status": status, "output": [], **fields}

    def _add(self, **item):
        self.index += 1
        self.in_message = item["type"] == "message"
        return self._event("output_item.added", output_index=self.index, item={"id": self._item(), **item})

    def _item(self):
        return f"item_{self.index}"

    def _delta(self, kind, delta, **fields):
        return self._event(
            f"{kind}.delta", item_id=self._item(), output_index=self.index, delta=delta, **fields
        )

    def start(self):
        return self._event("created", response=self._response("in_progress"))

    def text(self, text):
        added = b""
        if not self.in_message:
            added = self._add(type="message", role="assistant", status="in_progress", content=[])
        return added + self._delta("output_text", text, content_index=0, logprobs=[])

    def thought(self, text):
        added = self._add(type="reasoning", summary=[])
        item = {"id": self._item(), "type": "reasoning", "summary": [{"type": "summary_text", "text": text}]}
        if "reasoning.encrypted_content" in self.request.raw.get("include", ()):
            item["encrypted_content"] = SIGNATURE
        done = self._event("output_item.done", output_index=self.index, item=item)
        return added + self._delta("reasoning_summary_text", text, summary_index=0) + done

    def call(self, call):
        added = self._add(type="function_call", call_id=call_id(call, "call"), name=call.name, arguments="")
        return added + b"".join(
            self._delta("function_call_arguments", piece) for piece in argument_pieces(call)
        )

    def overloaded(self):
        error = {"code": "server_error", "message": "Overloaded"}
        return self._event("failed", response=self._response("failed", error=error))

    def end(self):
        fields = {}
        if self.reply.usage:
            sent, written = self.reply.usage
            fields["usage"] = {
                "input_tokens": sent,
                "input_tokens_details": {"cached_tokens": self.reply.cached_tokens},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": sent + written,
            }
        if reason := {"length": "max_output_tokens", "filtered": "content_filter"}.get(self.reply.finish):
            fields["incomplete_details"] = {"reason": reason}
        status = "incomplete" if reason else "completed"
        return self._event(status, response=self._response(status, **fields))


class AnthropicStream(Stream):
    def __init__(self, request, reply):
        super().__init__(request, reply)
        self.index = -1
        self.block = None
        self.usage = reply.usage or (
            0,
            0,
        )  # the format requires counts, so a server that has none sends zeros

    @staticmethod
    def error(status, message):
        kinds = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error"}
        kinds[529] = "overloaded_error"
        kind = kinds.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def _close(self):
        return _event("content_block_stop", index=self.index) if self.block else b""

    def _open(self, **block):
        closed = self._close()
        self.index += 1
        self.block = block["type"]
        return closed + _event("content_block_start", index=self.index, content_block=block)

    def _delta(self, **delta):
        return _event("content_block_delta", index=self.index, delta=delta)

    def start(self):
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.model, "content": []}
        sent, written = self.usage
        cached = self.reply.cached_tokens
        message["usage"] = {
            "input_tokens": sent - cached,
            "cache_read_input_tokens": cached,
            "output_tokens": min(written, 1),
        }
        return _event("message_start", message=message) + _event("ping")

    def text(self, text):
        opened = b"" if self.block == "text" else self._open(type="text", text="")
        return opened + self._delta(type="text_delta", text=text)

    def thought(self, text):
        opened = self._open(type="thinking", thinking="", signature="")
        thinking = self._delta(type="thinking_delta", thinking=text)
        return opened + thinking + self._delta(type="signature_delta", signature=self.request.digest())

    def call(self, call):
        self.calls += 1
        opened = self._open(type="tool_use", id=call_id(call, "toolu"), name=call.name, input={})
        deltas = (self._delta(type="input_json_delta", partial_json=piece) for piece in argument_pieces(call))
        return opened + b"".join(deltas)

    def overloaded(self):
        return _event("error", error=self.error(529, "Overloaded")["error"])

    def end(self):
        reasons = {"stop": "tool_use" if self.calls else "end_turn", "length": "max_tokens"}
        delta = {"stop_reason": reasons.get(self.reply.finish, "refusal"), "stop_sequence": None}
        usage = {"output_tokens": self.usage[1]}
        return self._close() + _event("message_delta", delta=delta, usage=usage) + _event("message_stop")


class GoogleStream(Stream):
    malformed = False

    @staticmethod
    def error(status, message):
        names = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND", 503: "UNAVAILABLE"}
        names[429] = "RESOURCE_EXHAUSTED"
        return {"error": {"code": status, "message": message, "status": names.get(status, "INTERNAL")}}

    def _chunk(self, part, written=None, **candidate):
        chunk = {"candidates": [{"content": {"role": "model", "parts": [part]}, "index": 0, **candidate}]}
        if self.reply.usage:
            sent = self.reply.usage[0]
            usage = {"promptTokenCount": sent, "totalTokenCount": sent + (written or 0)}
            if written is not None:
                usage |= {
                    "candidatesTokenCount": written,
                    "cachedContentTokenCount": self.reply.cached_tokens,
                }
            chunk["usageMetadata"] = usage
        return b"data: %s\r\n\r\n" % json_bytes({**chunk, "modelVersion": self.model, "responseId": "r1"})

    def start(self):
        return b""

    def text(self, text):
        return self._chunk({"text": text})

    def thought(self, text):
        return self._chunk({"text": text, "thought": True})

    def call(self, call):
        """Gemini sends a call whole, and reports one that it could not parse by its finish reason."""
        try:
            function = {"name": call.name, "args": json.loads(_arguments(call) or "{}")}
        except ValueError:
            self.malformed = True
            return b""
        if call.id is not None:
            function["id"] = call.id
        self.calls += 1
        signature = {"thoughtSignature": SIGNATURE} if self.calls == 1 else {}
        return self._chunk({"functionCall": function, **signature})

    def overloaded(self):
        return _data(self.error(503, "Overloaded"))

    def end(self):
        reasons = {"stop": "MALFORMED_FUNCTION_CALL" if self.malformed else "STOP", "length": "MAX_TOKENS"}
        written = self.reply.usage and self.reply.usage[1]
        return self._chunk({"text": ""}, written, finishReason=reasons.get(self.reply.finish, "SAFETY"))
