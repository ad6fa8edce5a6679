"""Real vLLM on a CPU, kept to loopback."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import tenacity
import urllib3

ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_CPU_KVCACHE_SPACE": "2",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
}


@contextmanager
def vllm_server(model, log, *options):
    """Serves `model` as "served", and gives the base URL."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # `vllm serve` does not start in the CPU build.
    command = [sys.executable, "-m", "vllm.entrypoints.launchers.api_server.entry", f"--model={model}", *options]
    command += ["--served-model-name=served", "--host=127.0.0.1", f"--port={port}", "--enforce-eager"]
    command += ["--enable-prompt-tokens-details"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=os.environ | ENVIRONMENT, stdout=output, stderr=output) as server,
    ):
        try:
            waiting = tenacity.retry_if_exception_type(urllib3.exceptions.HTTPError)
            for attempt in tenacity.Retrying(
                retry=waiting, wait=tenacity.wait_fixed(1), stop=tenacity.stop_after_delay(300)
            ):
                with attempt:
                    assert server.poll() is None, log.read_text()
                    urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=False)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
