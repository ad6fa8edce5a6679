"""An engine whose replies a test scripts, for faults and statistics."""

import os
import zlib
from pathlib import Path

import numpy as np

from releasegate.fixtures.engines.base import Answer, Engine
from releasegate.fixtures.model import Model
from releasegate.generators.sample import shared_prefix
from support.solver import solve
from support.sweep import find

FAULTY = "import re\nfrom support.scripted import place"


def place(request):
    """How deep the answer lies in the context, at which token that is, and the prompt's size."""
    prompt = request.prompt
    depth = find(prompt.message)[1] if prompt.shared else prompt.text.rindex(solve(prompt.text)[0]) / len(prompt.text)
    return depth, depth * prompt.size, prompt.size


def right(request):
    if request.prompt.shared:
        return f" {find(request.prompt.message)[0]}."
    return " ".join(solve(request.prompt.text)) + "."


def chance(request, salt=""):
    """A number from 0 to 1 that is fixed for each prompt."""
    return zlib.crc32((request.prompt.digest + salt).encode()) / 2**32


def note(event):
    with Path("engine.log").open("a") as log:
        log.write(f"{event}\n")


class ScriptedEngine(Engine):
    def __init__(self, reply, concurrency=1, has_cache=False):
        note(f"load {os.getpid()}")
        self.reply, self.concurrency, self.waiting = reply, concurrency, []
        self.has_cache, self.cached, self.last_prompt = has_cache, {}, np.zeros(0, np.int32)

    def submit(self, request):
        self.waiting.append(request)
        # As on a real engine, a request gains nothing from one that is still running.
        self.cached[request.id] = shared_prefix(request.prompt.tokens, self.last_prompt) if self.has_cache else 0

    def poll(self):
        # Never in the order of asking, as with a real server.
        request = self.waiting.pop(len(self.waiting) // 2)
        reply = self.reply(request)
        note(f"answer {request.id}")
        self.prefilled += len(request.prompt.tokens) - self.cached.pop(request.id)
        self.last_prompt = request.prompt.tokens
        self.generated += 1
        yield request, Answer(reply, "end") if isinstance(reply, str) else reply

    def cancel(self):
        self.waiting.clear()


def scripted_model(target, reply):
    arguments = target.settings.engine_args
    return Model(
        lambda: ScriptedEngine(reply, arguments.get("concurrency", 1), arguments.get("prefix_cache", False)),
        name=target.engine,
        settings={name: value for name, value in arguments.items() if name != "concurrency"},
        identity=arguments.get("identity"),
    )
