"""A suite of your own: sums and products. Put this in your `conftest.py`, and run `-m arithmetic`."""

from random import Random

from releasegate import Question, Suite, SuiteSettings, Summary, Threshold, benchmark_case

OPERATIONS = {"sums": ("+", lambda a, b: a + b), "products": ("*", lambda a, b: a * b)}


class ArithmeticSettings(SuiteSettings):
    """The keys of `[arithmetic]` in the gate file."""

    digits: int = 2
    questions: int = 100
    threshold: Threshold = 80


def cases(gate):
    settings = gate.settings.table(ArithmeticSettings)
    rng, limit = Random(gate.settings.seed), 10**settings.digits
    pairs = [(rng.randrange(limit), rng.randrange(limit)) for _ in range(settings.questions)]
    return [
        benchmark_case(
            gate,
            task,
            [Question(f"What is {a} {sign} {b}?", str(result(a, b))) for a, b in pairs],
            suite="arithmetic",
            metric="number",
            threshold=settings.threshold,
        )
        for task, (sign, result) in OPERATIONS.items()
    ]


def pytest_gate_suites():
    summary = Summary(averages={"both": list(OPERATIONS)}, notes=["The model works without a calculator."])
    return [Suite(name="arithmetic", title="Arithmetic", settings=ArithmeticSettings, cases=cases, summary=summary)]
