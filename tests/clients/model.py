"""Models that follow a script, behind each client's API on loopback, and a proxy that refuses everything else."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Loopback(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Quiet(BaseHTTPRequestHandler):
    """It answers each request with an error."""

    def log_message(self, *_):
        pass


class RefusingProxy(_Loopback):
    def __init__(self):
        super().__init__(_Quiet)
        env = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), self.origin) | {"NO_PROXY": "127.0.0.1"}
        self.env = env | {name.lower(): value for name, value in env.items()}


class ScriptedModel(_Loopback):
    """It makes the given tool calls, one a turn, and then says that it is done. This one has the Responses API."""

    def __init__(self, *calls):
        super().__init__(_Turn)
        self.calls, self.requests = calls, []
        self.url = f"{self.origin}/v1"

    def answer(self, request):
        """A request without tools is a side question, such as for a title."""
        if not request.get("tools"):
            return self.events(None, "side")
        self.requests.append(request)
        turn = len(self.outputs())
        return self.events(self.calls[turn] if turn < len(self.calls) else None, f"call{turn}")

    def outputs(self):
        """What the client has told it that each call gave."""
        kinds = ("function_call_output", "custom_tool_call_output")
        return [_text(item["output"]) for item in self.requests[-1]["input"] if item.get("type") in kinds]

    def events(self, call, ident):
        match call:
            case None:
                item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
            case (name, str(text)):
                item = {"type": "custom_tool_call", "call_id": ident, "name": name, "input": text}
            case (name, arguments):
                item = {"type": "function_call", "call_id": ident, "name": name, "arguments": json.dumps(arguments)}
                if name != "exec_command":
                    item["namespace"] = "mcp__deskmate"
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": "r"}}


class MessagesModel(ScriptedModel):
    """Behind Anthropic's Messages API."""

    def outputs(self):
        contents = (message["content"] for message in self.requests[-1]["messages"])
        blocks = (block for content in contents if isinstance(content, list) for block in content)
        return [_text(block.get("content", "")) for block in blocks if block["type"] == "tool_result"]

    def events(self, call, ident):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
        if call:
            block = {"type": "tool_use", "id": ident, "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{ident}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
        yield {"type": "message_start", "message": message | {"usage": usage}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
        yield {"type": "message_stop"}


class GeminiModel(ScriptedModel):
    """Behind the Gemini API."""

    def outputs(self):
        parts = (part for content in self.requests[-1]["contents"] for part in content["parts"])
        return [json.dumps(part["functionResponse"]["response"]) for part in parts if "functionResponse" in part]

    def events(self, call, ident):
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "done"}
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class _Turn(_Quiet):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not request.get("stream") and "stream" not in self.path:  # such as a count of tokens
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in self.server.answer(request):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
