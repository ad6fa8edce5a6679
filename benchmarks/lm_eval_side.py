"""Runs in lm-eval's own environment: RULER files as local tasks, with the seconds and scores that they take.

python lm_eval_side.py JOB.json
"""

import json
import sys
import time
from pathlib import Path

import lm_eval
from lm_eval.api.registry import get_model
from lm_eval.tasks import TaskManager


def task(name, path, budget):
    def process_results(row, replies):
        found = [answer.lower() in replies[0].lower() for answer in row["outputs"]]
        return {"score": float(any(found)) if name.startswith("qa") else sum(found) / len(found)}

    return {
        "task": name,
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": path}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "{{input}}{{answer_prefix}}",
        "doc_to_target": "{{outputs[0]}}",
        # As in lm-eval's own RULER tasks.
        "generation_kwargs": {"do_sample": False, "temperature": 0.0, "max_gen_toks": budget, "until": []},
        "process_results": process_results,
        "metric_list": [{"metric": "score", "aggregation": "mean", "higher_is_better": True}],
    }


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_text())
    model = get_model(job["backend"])(**job["arguments"])
    manager, seconds, scores = TaskManager(include_defaults=False), [], {}
    for group in job["groups"]:
        started = time.monotonic()
        tasks = [task(name, *job["files"][name]) for name in group]
        results = lm_eval.simple_evaluate(model, tasks=tasks, task_manager=manager, bootstrap_iters=0)
        seconds.append(time.monotonic() - started)
        for name, rows in results["samples"].items():
            scores[name] = [row["score"] for row in sorted(rows, key=lambda row: row["doc_id"])]
    Path(sys.argv[1]).write_text(json.dumps({"seconds": seconds, "scores": scores}))
