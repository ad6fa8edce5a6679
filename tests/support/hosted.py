"""The documented rules of servers that the tests cannot start. Each entry holds the arguments of a mock `Server`."""

import random

_STANDARD = {"model", "messages", "prompt", "stream", "stream_options", "stop", "temperature", "top_p"}
_STANDARD |= {"frequency_penalty", "presence_penalty", "max_tokens", "max_completion_tokens"}
_rng = random.Random(17)


def _unknown(exchange, known):
    return sorted(exchange.body.keys() - _STANDARD - known) if "completions" in exchange.route else []


def _openai(exchange):
    body = exchange.body
    if exchange.route == "/v1/completions":
        return exchange.refuse("This is a chat model and not supported in the v1/completions endpoint.", 404)
    if unknown := _unknown(exchange, {"reasoning_effort"}) or body.get("stream_options", {}).keys() - {"include_usage"}:
        return exchange.refuse(f"Unknown parameter: {min(unknown)!r}.", param=min(unknown))
    if (exchange.limit or 0) > 128_000:
        return exchange.refuse("max_tokens is too large. This model supports at most 128000 completion tokens.")
    return False


def _openai_reasoning(exchange):
    refused = {"max_tokens", "temperature", "top_p", "frequency_penalty", "presence_penalty"} & exchange.body.keys()
    if refused or exchange.body.get("reasoning_effort") == "none":
        return exchange.refuse(f"Unsupported parameter: {sorted(refused)} is not supported with this model.")
    return _openai(exchange)


def think_unseen(exchange, text):
    """It spends a varying number of tokens on a trace that it never shows."""
    thought = min(exchange.limit, _rng.randrange(20, 120))
    details = {"completion_tokens_details": {"reasoning_tokens": thought}}
    if thought == exchange.limit:
        return exchange.answer("", "length", completion_tokens=thought, **details)
    exchange.answer(text, completion_tokens=thought + len(exchange.server.tokenizer.encode(text)), **details)


def _tensorrt(exchange):
    if unknown := _unknown(exchange, {"repetition_penalty", "skip_special_tokens", "chat_template_kwargs"}):
        return exchange.refuse(f"Extra inputs are not permitted: {unknown}")
    return False


def _only_strings(exchange):
    return isinstance(exchange.body.get("prompt"), list) and exchange.refuse("prompt must be a string")


def _ignoring_extras(exchange):
    exchange.answer("Hi.")


HOSTED = {
    "OpenAI": {"rules": _openai, "stamp": {"model": "served-2026-08-06"}, "names": ["served", "another"]},
    "OpenAI, reasoning": {
        "rules": _openai_reasoning,
        "greet": lambda exchange: think_unseen(exchange, "Hi."),
        "script": lambda exchange: think_unseen(exchange, exchange.solution),
    },
    "OpenRouter": {
        "rules": _only_strings,
        "greet": _ignoring_extras,
        "window": 8192,
        "window_field": "context_length",
        "has_running_counts": False,
        "stamp": {"model": "owner/served"},
    },
    "TensorRT-LLM": {"rules": _tensorrt},
    "SGLang": {"window": 8192, "tokenize_field": "prompt"},
}
