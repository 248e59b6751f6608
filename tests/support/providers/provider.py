"""A model provider on loopback that says what a test tells it to, and is as strict as the real ones."""

import asyncio
import json
import socket
import threading
from collections import deque

import httptools
import orjson
import uvloop

from support.providers import provider_requests as requests
from support.providers import provider_streams as streams
from support.providers.provider_bedrock import BedrockStream, read_bedrock
from support.providers.provider_script import CUT, DROP, OVERLOADED, Call, Gate, Pause, Raw, Reply, Thought

__all__ = [
    "CUT",
    "DROP",
    "OVERLOADED",
    "Call",
    "Gate",
    "Pause",
    "Raw",
    "Reply",
    "ScriptedProvider",
    "Thought",
]

ERROR_BODY = "Scripted provider error."
_ROUTES = {
    "/openai/v1/chat/completions": (requests.read_chat, streams.ChatStream),
    "/openai-responses/v1/responses": (requests.read_responses, streams.ResponsesStream),
    "/openai/v1/responses": (requests.read_responses, streams.ResponsesStream),
    "/azure/v1/responses": (requests.read_responses, streams.ResponsesStream),
    "/azure-chat/v1/responses": (requests.read_responses, streams.ResponsesStream),
    "/azure-chat/v1/chat/completions": (requests.read_azure_chat, streams.ChatStream),
    "/deepseek/v1/chat/completions": (requests.read_deepseek, streams.ChatStream),
    "/ollama/v1/chat/completions": (requests.read_ollama, streams.OllamaStream),
    "/openrouter/v1/chat/completions": (requests.read_openrouter, streams.OpenRouterStream),
    "/bedrock/model/": (read_bedrock, BedrockStream),
    "/anthropic/v1/messages": (requests.read_anthropic, streams.AnthropicStream),
    "/google/v1beta/models/": (requests.read_google, streams.GoogleStream),
}
_STREAM_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: %s\r\ntransfer-encoding: chunked\r\n\r\n"


class ScriptedProvider:
    """Serves on its own thread, where `respond` is also called."""

    def __init__(self, port=0):
        self._port = port
        self._connections = set()
        self._stream_tasks = set()
        self.reset()

    def reset(self):
        self.requests = []
        self.rejected = []
        self.respond = lambda request: Reply("Done.")
        self._queue = deque()

    def script(self, *replies):
        self._queue.extend(replies)

    def base_url(self, wire_format="openai"):
        version = "" if wire_format in ("anthropic", "google", "bedrock") else "/v1"
        return f"http://127.0.0.1:{self._port}/{wire_format}{version}"

    @property
    def open_streams(self):
        return len(self._stream_tasks)

    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", self._port), backlog=1024)
        self._port = listener.getsockname()[1]
        self._stop = Gate()
        self._thread = threading.Thread(target=lambda: uvloop.run(self._serve(listener)), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._stop.open()
        self._thread.join()

    async def _serve(self, listener):
        loop = asyncio.get_running_loop()
        async with await loop.create_server(lambda: _Connection(self), sock=listener, backlog=1024):
            await self._stop.hold()
            for connection in list(self._connections):
                connection.transport.abort()


class _Connection(asyncio.Protocol):
    def __init__(self, provider):
        self.provider = provider
        self.parser = httptools.HttpRequestParser(self)
        self.task = None

    def connection_made(self, transport):
        self.transport = transport
        self.provider._connections.add(self)

    def connection_lost(self, error):
        self.provider._connections.discard(self)
        if self.task:
            self.task.cancel()

    def data_received(self, data):
        self.parser.feed_data(data)

    def on_message_begin(self):
        self.path, self.headers, self.body = "", {}, bytearray()

    def on_url(self, url):
        self.path += url.decode()

    def on_header(self, name, value):
        self.headers[name.decode().lower()] = value.decode()

    def on_body(self, body):
        self.body += body

    def on_message_complete(self):
        provider = self.provider
        read, stream = next(route for prefix, route in _ROUTES.items() if self.path.startswith(prefix))
        try:
            request = read(orjson.loads(self.body), self.headers, self.path)
        except (requests.Rejected, LookupError, TypeError, ValueError) as error:
            provider.rejected.append(str(error) if isinstance(error, requests.Rejected) else repr(error))
            self._refuse(400, stream.error(400, provider.rejected[-1]))
            return
        provider.requests.append(request)
        reply = provider._queue.popleft() if provider._queue else provider.respond(request)
        if reply.status is DROP:
            self.transport.close()
            return
        if reply.status != 200:
            error, wait = stream.error(reply.status, ERROR_BODY), reply.retry_after
            if wait is not None and stream is streams.GoogleStream:  # it says so in the body alone
                detail = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{wait:.9f}s"}
                error["error"]["details"], wait = [detail], None
            self._refuse(reply.status, error, wait)
            return
        self.task = asyncio.create_task(self._play(stream(request, reply), reply.steps))
        provider._stream_tasks.add(self.task)
        self.task.add_done_callback(provider._stream_tasks.discard)

    def _refuse(self, status, error, retry_after=None):
        body = json.dumps(error)
        head = f"HTTP/1.1 {status} Error\r\ncontent-type: application/json\r\ncontent-length: {len(body)}\r\n"
        if retry_after is not None:
            head += f"retry-after: {retry_after}\r\n"
        self.transport.write(f"{head}\r\n{body}".encode())

    def _send(self, events):
        if events and not self.transport.is_closing():
            self.transport.write(b"%x\r\n%s\r\n" % (len(events), events))

    async def _play(self, stream, steps):
        self.transport.write(_STREAM_HEAD % stream.content_type)
        self._send(stream.start())
        for step in steps:
            match step:
                case str():
                    self._send(stream.text(step))
                case Pause():
                    await asyncio.sleep(step.seconds)
                case Gate():
                    await step.hold()
                case Call():
                    self._send(stream.call(step))
                case Thought():
                    self._send(stream.thought(step.text))
                case Raw():
                    self._send(step.content)
                case _ if step is DROP:
                    self.transport.close()
                    return
                case _ if step is OVERLOADED:
                    self._send(stream.overloaded())
                    break
                case _:
                    assert step is CUT, step
                    break
        else:
            self._send(stream.end())
        if not self.transport.is_closing():
            self.transport.write(b"0\r\n\r\n")
