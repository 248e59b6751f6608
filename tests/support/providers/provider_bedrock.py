"""Bedrock's Converse API: reading its requests, and writing its binary event stream."""

import struct
import zlib
from urllib.parse import unquote

from support.providers.provider_requests import Request, check_order, require
from support.providers.provider_streams import SIGNATURE, Stream, argument_pieces, call_id, json_bytes


def read_bedrock(raw, headers, path):
    instructions = "".join(block.get("text", "") for block in raw.get("system", ()))
    request = Request(raw, headers, unquote(path.split("/")[-2]), instructions)
    request.max_output_tokens = raw["inferenceConfig"]["maxTokens"]
    for tool in raw.get("toolConfig", {}).get("tools", ()):
        if spec := tool.get("toolSpec"):
            request.add_tool(spec["name"], spec["inputSchema"]["json"], spec.get("strict"))
    previous = None
    for message in raw["messages"]:
        require(message["role"] != previous, "roles must alternate")
        previous = message["role"]
        for block in message["content"]:
            match block:
                case {"text": text}:
                    request.say(message["role"], text)
                case {"toolUse": call}:
                    require(request.tools, "toolUse blocks need toolConfig")
                    request.add_call(call["toolUseId"], call["name"], call["input"])
                case {"toolResult": result}:
                    request.add_result(result["toolUseId"], result["content"][0]["text"])
                case {"reasoningContent": {"reasoningText": thought}}:
                    require(thought["signature"], "reasoning must keep its signature")
                    request.last("assistant").thoughts.append(thought["text"])
                case {"image": file}:
                    request.attach(f"image/{file['format']}", file["source"]["bytes"])
                case {"document": file}:
                    request.attach(f"application/{file['format']}", file["source"]["bytes"])
                case _:
                    require("cachePoint" in block, "unknown content block")
    return check_order(request)


def _frame(payload, **headers):
    fields = [(f":{name.replace('_', '-')}".encode(), value.encode()) for name, value in headers.items()]
    head = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", 7, len(text)) + text for name, text in fields
    )
    body = json_bytes(payload)
    frame = struct.pack(">II", len(head) + len(body) + 16, len(head))
    frame += struct.pack(">I", zlib.crc32(frame)) + head + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def _event(kind, **payload):
    return _frame(payload, message_type="event", event_type=kind)


class BedrockStream(Stream):
    content_type = b"application/vnd.amazon.eventstream"
    index = 0

    @staticmethod
    def error(status, message):
        kinds = {400: "Validation", 401: "UnrecognizedClient", 429: "Throttling", 503: "ServiceUnavailable"}
        return {"__type": f"{kinds.get(status, 'InternalServer')}Exception", "message": message}

    def _delta(self, **delta):
        return _event("contentBlockDelta", contentBlockIndex=self.index, delta=delta)

    def _next_block(self):
        self.index += 1
        return _event("contentBlockStop", contentBlockIndex=self.index - 1)

    def start(self):
        return _event("messageStart", role="assistant")

    def text(self, text):
        return self._delta(text=text)

    def thought(self, text):
        events = self._next_block() + self._delta(reasoningContent={"text": text})
        return events + self._delta(reasoningContent={"signature": SIGNATURE}) + self._next_block()

    def call(self, call):
        self.calls += 1
        events = self._next_block()
        start = {"toolUse": {"toolUseId": call_id(call, "tooluse"), "name": call.name}}
        events += _event("contentBlockStart", contentBlockIndex=self.index, start=start)
        events += b"".join(self._delta(toolUse={"input": piece}) for piece in argument_pieces(call))
        return events + self._next_block()

    def overloaded(self):
        return _frame(
            {"message": "Overloaded"}, message_type="exception", exception_type="serviceUnavailableException"
        )

    def end(self):
        reasons = {"stop": "tool_use" if self.calls else "end_turn", "length": "max_tokens"}
        events = _event("messageStop", stopReason=reasons.get(self.reply.finish, "content_filtered"))
        if self.reply.usage:
            (sent, written), cached = self.reply.usage, self.reply.cached_tokens
            usage = {"inputTokens": sent - cached, "cacheReadInputTokens": cached, "outputTokens": written}
            events += _event("metadata", usage=usage | {"totalTokens": sent + written})
        return events
