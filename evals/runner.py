"""Puts questions to one system after another with LangSmith's `evaluate`."""

import io
import signal
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from langsmith import Client, evaluate, tracing_context
from langsmith.schemas import Example, ExampleCreate, Run
from langsmith.utils import LangSmithError, LangSmithNotFoundError

from evals.questions import Question
from store.chunk import digest
from store.errors import DocshellError

Output = dict[str, Any]
Target = Callable[[str], Output]
Scorer = Callable[[Question, Output | None], dict[str, float]]
"""Is given None for a run that failed."""


@dataclass(frozen=True)
class Trial:
    """One question put to one system."""

    question: Question
    output: Output
    scores: Mapping[str, float]
    milliseconds: float
    error: str | None


class Runner:
    """Given a client, the questions become a data set, and each system an experiment on it."""

    def __init__(
        self,
        name: str,
        questions: Sequence[Question],
        client: Client | None = None,
        say: Callable[[str], None] = lambda progress: None,
    ) -> None:
        self.questions = questions
        self.say = say
        self.upload = client is not None
        self.links: dict[str, str] = {}
        """Each uploaded experiment's page, by system."""
        # Without these arguments, a client asks the service about itself even if it sends nothing.
        self.client = client or Client(auto_batch_tracing=False, info={})
        with explained():
            self.examples = self.publish(name) if self.upload else self.draft(uuid.uuid4())

    def draft(self, dataset: uuid.UUID) -> list[Example]:
        return [
            Example(
                id=uuid.uuid5(dataset, str(n)),
                dataset_id=dataset,
                created_at=datetime.now(UTC),
                inputs={"question": question.text},
                outputs={"gold": question.gold, "answers": question.answers, "kind": question.kind},
                metadata={"id": question.id},
            )
            for n, question in enumerate(self.questions)
        ]

    def publish(self, name: str) -> list[Example]:
        """The data set is named by its content, so that runs on the same questions compare."""
        name = f"docshell-{name}-{digest(*(q.model_dump_json() for q in self.questions))[:8]}"
        try:
            dataset = self.client.read_dataset(dataset_name=name)
        except LangSmithNotFoundError:
            dataset = self.client.create_dataset(name)
        examples = self.draft(dataset.id)
        stored = {example.id for example in self.client.list_examples(dataset_id=dataset.id)}
        new = [
            ExampleCreate(
                id=one.id, inputs=one.inputs, reference_outputs=one.outputs, metadata=one.metadata
            )
            for one in examples
            if one.id not in stored
        ]
        if new:
            self.client.create_examples(dataset_id=dataset.id, examples=new)
        return examples

    def run(
        self, system: str, target: Target, score: Scorer, metadata: dict[str, str], jobs: int = 1
    ) -> list[Trial]:
        """The trials in the order of the questions.

        `evaluate` logs an exception and goes on without a score, which would flatter the mean. So
        both steps catch their own, and a failure is scored as one.
        """
        asked = dict(zip((example.id for example in self.examples), self.questions, strict=True))
        trials: dict[uuid.UUID, Trial] = {}
        stopped = threading.Event()

        def answer(inputs: dict[str, str]) -> Output:
            # LangChain would post its traces even from a local experiment.
            with tracing_context(enabled=self.upload):
                start = time.perf_counter()
                try:
                    output = (
                        {"error": "Stopped"} if stopped.is_set() else target(inputs["question"])
                    )
                except Exception as error:
                    output = {"error": describe(error)}
                return {**output, "milliseconds": (time.perf_counter() - start) * 1000}

        def grade(run: Run, example: Example) -> dict[str, Any]:
            question, output = asked[example.id], dict(run.outputs or {})
            error = output.pop("error", None)
            try:
                with tracing_context(enabled=self.upload):
                    scores = score(question, None if error or stopped.is_set() else output)
            except Exception as failure:
                scores, error = score(question, None), f"Scoring failed: {describe(failure)}"
            trials[example.id] = Trial(question, output, scores, output["milliseconds"], error)
            self.say(f"{system}: {len(trials)} of {len(asked)}")
            feedback = {**scores, "failed": float(error is not None)}
            return {"results": [{"key": k, "score": round(v, 4)} for k, v in feedback.items()]}

        with explained(), quiet(), noting_interrupts(stopped):
            results = evaluate(
                answer,
                data=self.examples,
                evaluators=[grade],
                experiment_prefix=system,
                metadata=dict(metadata),
                max_concurrency=0 if jobs == 1 else jobs,
                client=self.client,
                upload_runs=self.upload,
            )
            # `evaluate` keeps its own exceptions, even Ctrl-C, until the results are read.
            list(results)
            if self.upload:
                self.client.flush()
                self.links[system] = results.url or results.experiment_name
        return [trials[id] for id in asked]


def describe(error: Exception) -> str:
    text = str(error) if isinstance(error, DocshellError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:300]


@contextmanager
def quiet() -> Iterator[None]:
    """`evaluate` announces itself on standard output, which belongs to the report."""
    with redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'upload_runs' parameter is in beta")
        yield


@contextmanager
def noting_interrupts(stopped: threading.Event) -> Iterator[None]:
    """After Ctrl-C, `evaluate` still works through its whole queue, and model calls cost money."""

    def interrupt(*_: object) -> None:
        stopped.set()
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except LangSmithError as error:
        raise DocshellError(
            f"LangSmith failed ({type(error).__name__}). Check LANGSMITH_API_KEY and"
            " LANGSMITH_ENDPOINT, or set LANGSMITH_TRACING=false to run without it."
        ) from error
