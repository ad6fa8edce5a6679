"""An OpenAI-compatible server on loopback, whose faults a test scripts."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from releasegate.fixtures.engines.server.probing import FEW_TOKENS
from support.solver import solve
from support.sweep import find

_HANDSHAKE = "The ferry left before dawn", "17 times 23", "Say hello."


class Exchange(BaseHTTPRequestHandler):
    """One request. A script calls its methods to reply."""

    def do_GET(self):
        self.body, server = {}, self.server
        if server.rules(self):
            return
        if self.route != "/v1/models":
            return self.refuse("not found", 404)
        self.send_json({"data": [{"id": name, server.window_field: server.window} for name in server.names]})

    def do_POST(self):
        server = self.server
        self.body = body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if isinstance(body.get("prompt"), list):
            self.tokens = body["prompt"]
            self.text = server.tokenizer.decode(self.tokens)
        else:
            turns = [turn["content"] for turn in body.get("messages", [])]
            self.text = body.get("prompt") or body.get("content") or "\n".join(turns)
            self.tokens = server.tokenizer.encode(self.text)
        if server.rules(self):
            return
        if self.route == "/tokenize" and server.tokenize_field:
            is_read = server.tokenize_field in body or (server.tokenize_field == "prompt" and "messages" in body)
            return self.send_json({"tokens": self.tokens if is_read else []})
        if self.route not in ("/v1/completions", "/v1/chat/completions"):
            return self.refuse("not found", 404)
        if self.limit == FEW_TOKENS or any(words in self.text for words in _HANDSHAKE):
            server.probes.append(self)
            return server.greet(self)
        with server.lock:
            self.number, self.time = len(server.requests), time.monotonic()
            server.requests.append(self)
        server.script(self)

    @property
    def route(self):
        return self.path.partition("?")[0].removeprefix(self.server.prefix)

    @property
    def limit(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens")

    @property
    def solution(self):
        if "A question about a code" in self.text:
            return f" {find(self.text)[0]}."
        return " " + " ".join(solve(self.text)) + "."

    def greet(self, **more):
        """As vLLM does, which reads `repetition_penalty`."""
        self.answer("Hi." if self.body.get("repetition_penalty", 1) == 1 else "Hi hi.", **more)

    def refuse(self, message, status=400, **more):
        self.send_json({"error": {"message": message, **more}}, status)
        return True

    def send_json(self, body, status=200, **headers):
        self.send_text(json.dumps(body), "application/json", status, **headers)

    def send_text(self, text, kind, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(text.encode()), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def answer(self, text=..., finish="stop", usage=..., reasoning=None, **counts):
        text = self.solution if text is ... else text
        counts = {"prompt_tokens": len(self.tokens), "completion_tokens": 9, **counts}
        usage = counts if usage is ... else usage
        if "prompt" in self.body:
            choice = {"text": text}
        else:
            choice = {
                "delta" if self.body.get("stream") else "message": {"content": text, "reasoning_content": reasoning}
            }
        if not self.body.get("stream"):
            return self.send_json(
                {"choices": [{**choice, "finish_reason": finish}], "usage": usage, **self.server.stamp}
            )
        is_running = self.server.has_running_counts and "continuous_usage_stats" in self.body["stream_options"]
        is_probe = not hasattr(self, "number")
        first = {"choices": [choice], "usage": usage if is_running and is_probe else None}
        self.stream(
            first, {"choices": [{"finish_reason": finish}]}, {"choices": [], "usage": usage, **self.server.stamp}
        )

    def stream(self, *chunks, **headers):
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        self.send_text(events, "text/event-stream", **headers)

    def stream_for_ever(self, event):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        while True:
            self.wfile.write(event.encode())
            time.sleep(0.005)

    def drop(self):
        self.close_connection = True

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    names, prefix, window_field, tokenize_field, has_running_counts = ["served"], "", "max_model_len", None, True
    stamp = {}
    """Added to each reply."""

    def __init__(self, tokenizer, script=Exchange.answer, window=None, rules=lambda _: False, **traits):
        """`script` answers the cases' requests and `greet` the handshake's. `rules` sees both first, and may answer."""
        super().__init__(("127.0.0.1", 0), Exchange)
        self.tokenizer, self.script, self.window, self.rules = tokenizer, script, window, rules
        self.requests, self.probes, self.lock, self.greet = [], [], threading.Lock(), Exchange.greet
        vars(self).update(traits)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that hangs up on a settled request is no fault."""
