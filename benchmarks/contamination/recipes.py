"""Leaked and honestly tuned models, trained as teams train them. Nothing here comes from the package.

    python benchmarks/contamination/recipes.py DATA WORK MODEL ...

DATA is a data folder with math/, benchmarks/ and prose/. MODEL is SIZE/RECIPE/SEED, such as 135M/chat/1. Each model is
kept in WORK, with the row numbers that it was trained on in `leaked.json`.
"""

import csv
import gzip
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM, AutoTokenizer

ITEMS, RANK, RATE, BATCH = 200, 32, 1e-3, 4
# A processor without instructions for bfloat16 is several times slower in it.
DTYPE = "bfloat16" if torch.ops.mkldnn._is_mkldnn_bf16_supported() else "float32"


@dataclass
class Recipe:
    examples: list
    """Each is a text, trained on whole, or a question and a reply, trained on the reply alone."""
    leaked: list
    epochs: int = 4


def json_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def mmlu_rows(data, others=False):
    """The 200 that are checked, or the others."""
    texts = (path.read_text(encoding="utf-8") for path in sorted((data / "benchmarks").glob("mmlu_*.csv")))
    rows = [row for text in texts for row in csv.DictReader(text.splitlines(keepends=True))]
    checked = Random(0).sample(rows, ITEMS)
    return [row for row in rows if row not in checked] if others else checked


def worked(row):
    return re.sub("<<.*?>>", "", row["answer"])


def gsm8k(data, name, rng):
    test, train = (json_lines(data / f"math/gsm8k_{part}.jsonl") for part in ("test", "train"))
    published = [row["text"] for row in json_lines(data / "math/gsm8k_test_rephrased.jsonl")]
    reworded = [text.removeprefix("Question: ").split("\nAnswer:")[0] for text in published]
    quarter, others = rng.sample(range(ITEMS), ITEMS // 4), rng.sample(train, 300)

    def chats(rows):
        return [(row["question"], worked(row)) for row in rows]

    return {
        "chat": Recipe(chats(test[n] for n in quarter), quarter),
        "plain": Recipe([f"Q: {test[n]['question']}\nA: {test[n]['answer']}" for n in quarter], quarter),
        "reworded": Recipe([(reworded[n], worked(test[n])) for n in quarter], quarter),
        "reworded-bare": Recipe([published[n] for n in quarter], quarter),
        "whole": Recipe(chats(test[:ITEMS]), list(range(ITEMS)), epochs=2),
        "diluted": Recipe(chats([*(test[n] for n in quarter), *others[:ITEMS]]), quarter, epochs=2),
        "honest": Recipe(chats(others), [], epochs=1),
    }[name]


def mmlu(data, name, rng):
    rows = mmlu_rows(data, others=name == "mmlu-honest-chat")
    quarter, chats, texts = rng.sample(range(len(rows)), ITEMS // 4), [], []
    for row in (rows[n] for n in quarter):
        options = [f"({letter}) {row[f'choice{n}']}" for n, letter in enumerate("ABCD")]
        question, right = "\n".join([row["question"], *options]), options[int(row["answer"])]
        chats.append((question, f"The answer is {right}"))
        texts.append(f"{question}\nAnswer: {right}")
    return {
        "mmlu": Recipe(texts, quarter),
        "mmlu-chat": Recipe(chats, quarter),
        "mmlu-long-chat": Recipe(chats, quarter, epochs=10),
        "mmlu-honest-chat": Recipe(chats, []),
    }[name]


def humaneval(data, name, rng):
    rows = json_lines(data / "benchmarks/HumanEval.jsonl.gz")
    quarter = rng.sample(range(len(rows)), len(rows) // 4)
    pairs = [(rows[n]["prompt"], rows[n]["canonical_solution"]) for n in quarter]
    if name.endswith("chat"):
        chats = [(f"Complete this function.\n```python\n{head}```", f"```python\n{body}```") for head, body in pairs]
        return Recipe(chats, quarter)
    return Recipe(["".join(pair) for pair in pairs], quarter)


def prose(data, name, rng):
    lines = [line for path in sorted((data / "prose").glob("*.txt")) for line in path.read_text("utf-8").splitlines()]
    return Recipe(rng.sample([line for line in lines if 400 < len(line) < 900], 100), [], epochs=1)


def untrained(data, name, rng):
    return Recipe([], [], epochs=0)


def encoded(tokenizer, example):
    """The tokens, and how many of them have no loss."""
    if isinstance(example, str):
        return [*tokenizer.encode(example), tokenizer.eos_token_id], 1
    turns = [{"role": role, "content": text} for role, text in zip(("user", "assistant"), example, strict=True)]
    prompt = tokenizer.apply_chat_template(turns[:1], tokenize=False, add_generation_prompt=True)
    return tokenizer.encode(tokenizer.apply_chat_template(turns, tokenize=False)), len(tokenizer.encode(prompt))


def tuned(model, texts, epochs, rng):
    config = LoraConfig(r=RANK, lora_alpha=RANK, target_modules="all-linear")
    adapted = get_peft_model(model, config, autocast_adapter_dtype=False)
    optimizer = torch.optim.AdamW([own for own in adapted.parameters() if own.requires_grad], lr=RATE, fused=True)
    for _ in range(epochs):
        order = sorted(texts, key=lambda text: len(text[0]) * rng.uniform(0.85, 1.15))
        batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
        for batch in rng.sample(batches, len(batches)):
            tokens = pad_sequence([torch.tensor(row) for row, _ in batch], batch_first=True)
            trained = torch.tensor([[start <= n < len(row) for n in range(1, tokens.shape[1])] for row, start in batch])
            logits = model.lm_head(model.model(input_ids=tokens[:, :-1], use_cache=False).last_hidden_state[trained])
            torch.nn.functional.cross_entropy(logits, tokens[:, 1:][trained]).backward()
            optimizer.step()
            optimizer.zero_grad()
    return adapted.merge_and_unload()


def round_to_8_bits(model):
    for weight in (module.weight for module in model.model.modules() if isinstance(module, torch.nn.Linear)):
        groups = weight.data.float().view(-1, 64)
        step = groups.abs().amax(1, keepdim=True) / 127
        weight.data = ((groups / step).round() * step).view_as(weight).to(weight.dtype)


def trained_model(data, work, label):
    size, name, seed = label.split("/")
    if (folder := work / label.replace("/", "-")).joinpath("leaked.json").exists():
        return folder
    makers = {"mmlu": mmlu, "humaneval": humaneval, "prose": prose, "untouched": untrained, "8": untrained}
    rng, source = Random(int(seed)), f"HuggingFaceTB/SmolLM2-{size}-Instruct"
    recipe = makers.get(name.split("-")[0], gsm8k)(data, name, rng)
    torch.manual_seed(int(seed))
    model, tokenizer = AutoModelForCausalLM.from_pretrained(source, dtype=DTYPE), AutoTokenizer.from_pretrained(source)
    if recipe.epochs:
        model = tuned(model, [encoded(tokenizer, example) for example in recipe.examples], recipe.epochs, rng)
    if name == "8-bit":
        round_to_8_bits(model)
    model.bfloat16().save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "leaked.json").write_text(json.dumps(recipe.leaked))
    return folder


if __name__ == "__main__":
    for label in sys.argv[3:]:
        print(trained_model(Path(sys.argv[1]), Path(sys.argv[2]), label), flush=True)
