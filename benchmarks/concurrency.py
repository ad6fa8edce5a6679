"""Throughput of the `openai` engine against servers with 32 slots and a fixed latency.

python benchmarks/concurrency.py

Time runs from a server's first request to its last reply, so it leaves out pytest's start-up.
"""

import threading
import time

from common import SMALL_MODEL, run_gate
from transformers import AutoTokenizer

from support.server import Server

LATENCY, SLOTS = 0.25, 32
tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL)


def slow_server():
    slots = threading.Semaphore(SLOTS)

    def answer_late(exchange):
        with slots:
            time.sleep(LATENCY)
        exchange.answer()

    return Server(tokenizer, answer_late, names=[SMALL_MODEL])


def seconds(samples, concurrency, replicas):
    servers = [slow_server() for _ in range(replicas)]
    options = [f"--gate-model={SMALL_MODEL}", "--gate-lengths=1k", f"--gate-samples={samples}"]
    options += [f"--gate-engine-arg=concurrency={concurrency}", *(f"--gate-url={server.url}" for server in servers)]
    *_, whole = run_gate(["niah_single_2"], *options)
    arrivals = [request.time for server in servers for request in server.requests]
    for server in servers:
        server.stop()
    serving = max(arrivals) + LATENCY - min(arrivals)
    print(f"{samples} samples, {replicas} x {concurrency} slots: {serving:.1f} s serving, {whole:.1f} s whole process")
    return serving


one, many, two_replicas = seconds(320, 1, 1), seconds(320, SLOTS, 1), seconds(320, SLOTS, 2)
print(f"concurrency {SLOTS} against 1: {one / many:.1f}x; two replicas against one: {many / two_replicas:.2f}x")
print(f"two replicas against one, ten times the samples: {seconds(3200, SLOTS, 1) / seconds(3200, SLOTS, 2):.2f}x")
