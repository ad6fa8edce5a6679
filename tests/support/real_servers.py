"""Real servers on a CPU, kept to loopback. Each serves a model as "served", and gives its base URL."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import tenacity
import urllib3

from support.project import ROOT

ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_CPU_KVCACHE_SPACE": "2",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "OLLAMA_NO_CLOUD": "1",
}


@contextmanager
def vllm_server(model, log, *options):
    port = _free_port()
    # `vllm serve` does not start in the CPU build.
    command = [sys.executable, "-m", "vllm.entrypoints.launchers.api_server.entry", f"--model={model}", *options]
    command += ["--served-model-name=served", "--host=127.0.0.1", f"--port={port}", "--enforce-eager"]
    with _running([*command, "--enable-prompt-tokens-details"], log, port, "/health") as url:
        yield url


@contextmanager
def llama_server(gguf, log, window):
    port = _free_port()
    command = [ROOT / "build/llama.cpp/bin/llama-server", "-m", gguf, "-c", window, "--port", port]
    with _running([*command, "--threads", 1, "--offline"], log, port, "/health") as url:
        yield url


@contextmanager
def litellm_proxy(backend, log, providers):
    """It serves the backend's model under each provider's name."""
    port, config = _free_port(), log.with_suffix(".yaml")
    routes = [
        {"model_name": provider, "litellm_params": {"model": f"{provider}/served", "api_base": backend, "api_key": "-"}}
        for provider in providers
    ]
    config.write_text(json.dumps({"model_list": routes}))
    command = [ROOT / "build/litellm/bin/litellm", "--config", config, "--host", "127.0.0.1", "--port", port]
    with _running(command, log, port, "/health/liveliness") as url:
        yield url


@contextmanager
def ollama_server(gguf, log, window):
    port, program, recipe = _free_port(), ROOT / "build/ollama/bin/ollama", log.with_name("Modelfile")
    own = {"OLLAMA_HOST": f"127.0.0.1:{port}", "HOME": str(log.parent), "OLLAMA_CONTEXT_LENGTH": str(window)}
    recipe.write_text(f"FROM {gguf}\nPARAMETER num_thread 1\n")
    with _running([program, "serve"], log, port, "/", own) as url:
        subprocess.run([program, "create", "served", "-f", recipe], env=os.environ | own, check=True)
        yield url


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _running(command, log, port, health, variables=None):
    environment = os.environ | ENVIRONMENT | (variables or {})
    with (
        log.open("w") as output,
        subprocess.Popen(list(map(str, command)), env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            waiting = tenacity.retry_if_exception_type(urllib3.exceptions.HTTPError)
            for attempt in tenacity.Retrying(
                retry=waiting, wait=tenacity.wait_fixed(0.5), stop=tenacity.stop_after_delay(300)
            ):
                with attempt:
                    assert server.poll() is None, log.read_text()
                    loading = urllib3.Retry(0, status_forcelist=[503])
                    urllib3.request("GET", f"http://127.0.0.1:{port}{health}", retries=loading)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
