"""An OpenAI-compatible server on loopback, whose faults a test scripts."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.solver import solve


class Exchange(BaseHTTPRequestHandler):
    """One request. A script calls its methods to reply."""

    def do_GET(self):
        self.send_json({"data": [{"id": "served", "max_model_len": self.server.window}]})

    def do_POST(self):
        server = self.server
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "prompt" in self.body:
            self.tokens = self.body["prompt"]
            self.text = server.tokenizer.decode(self.tokens)
        else:
            self.text = self.body["messages"][0]["content"]
            self.tokens = server.tokenizer.encode(self.text)
        with server.lock:
            self.number, self.time = len(server.requests), time.monotonic()
            server.requests.append(self)
        server.script(self)

    @property
    def solution(self):
        return " " + " ".join(solve(self.text)) + "."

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
            return self.send_json({"choices": [{**choice, "finish_reason": finish}], "usage": usage})
        self.stream({"choices": [choice]}, {"choices": [{"finish_reason": finish}]}, {"choices": [], "usage": usage})

    def stream(self, *chunks, **headers):
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        self.send_text(events, "text/event-stream", **headers)

    def drop(self):
        self.close_connection = True

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, tokenizer, script=Exchange.answer, window=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.tokenizer, self.script, self.window = tokenizer, script, window
        self.requests, self.lock = [], threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that hangs up on a settled request is no fault."""
