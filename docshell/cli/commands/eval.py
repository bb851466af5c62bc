"""`docshell eval`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docshell.cli.options import ConfigOption, GroupsOption, JsonOption
from store.errors import DocshellError

if TYPE_CHECKING:
    from evals.questions import Question
    from evals.runner import Runner

app = typer.Typer(help="Measure search or answers on a file of questions.", no_args_is_help=True)

Questions = Annotated[Path, typer.Argument(help="A JSON Lines or SQuAD file.")]
Systems = Annotated[
    list[str] | None,
    typer.Option("--system", metavar="NAME", help="Run only this system. Repeatable."),
]
Sample = Annotated[int | None, typer.Option(min=1, help="Ask only this many questions.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report with a chart.")]
FailUnder = Annotated[
    list[str] | None,
    typer.Option(metavar="[SCORE=]N", help="Exit 1 if the first system scores less. Repeatable."),
]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the run, for --compare.")]
Compare = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Name what got worse since this saved run.")
]
FailOnWorse = Annotated[bool, typer.Option("--fail-on-worse", help="Exit 1 if any question did.")]
AllowWorse = Annotated[
    int, typer.Option(min=0, metavar="N", help="Exit 1 only if more than N did.")
]


@app.callback()
def quiet() -> None:
    # LangSmith's runner has no switch for its own progress bar.
    os.environ.setdefault("TQDM_DISABLE", "1")


@app.command()
def retrieval(
    questions: Questions,
    system: Systems = None,
    sample: Sample = None,
    fail_under: FailUnder = None,
    save: Save = None,
    compare: Compare = None,
    fail_on_worse: FailOnWorse = False,
    allow_worse: AllowWorse = 0,
    html: Html = None,
    groups: GroupsOption = None,
    as_json: JsonOption = False,
    config_file: ConfigOption = None,
) -> None:
    """Compare the systems docshell, keyword, vectors and baseline. The main score is hit@5."""
    from docshell.cli.eval_output import EvalOutput
    from docshell.cli.eval_subject import open_subject
    from docshell.cli.progress import progress_bar
    from docshell.config.loading import load_config
    from evals.comparison import read_saved
    from evals.floors import parse_floors
    from evals.questions import read_questions
    from evals.retrieval import COMPARED, SCORES, SYSTEMS, evaluate_retrieval, open_systems

    names, floors = chosen(system, SYSTEMS), parse_floors(fail_under or (), SCORES, "hit@5")
    config, asked = load_config(config_file), read_questions(questions)
    asked = replace(asked, questions=tuple(one for one in asked.questions if one.gold))
    if not asked.questions:
        raise DocshellError(f'No question in {questions} has "gold" pages. Add some.')
    output = EvalOutput(as_json, html, save, floors, compare, fail_on_worse, allow_worse)
    asked = asked.sample(sample)
    saved = read_saved(compare, names[0], asked.questions) if compare else []
    with progress_bar() as embedding:
        subject = open_subject(config, asked, set(groups or ()), embedding)
        systems = open_systems(subject.view, names, config.data / "baseline.sqlite", embedding)
    with running(asked.name, subject.questions) as runner:
        report = evaluate_retrieval(runner, systems, subject.facts)
    output.finish(report, saved, COMPARED)


@app.command()
def answers(
    questions: Questions,
    system: Systems = None,
    sample: Sample = None,
    judge: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Default: the model that answers. 'exact' needs none."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, max=64, help="Questions to ask at once.")] = 1,
    fail_under: FailUnder = None,
    save: Save = None,
    compare: Compare = None,
    fail_on_worse: FailOnWorse = False,
    allow_worse: AllowWorse = 0,
    html: Html = None,
    groups: GroupsOption = None,
    as_json: JsonOption = False,
    config_file: ConfigOption = None,
) -> None:
    """Compare the systems agent, shell and rag. The main score is correct."""
    from agent.docs import DocsCaller
    from agent.prompts import load_prompts
    from docshell.cli.client import connect
    from docshell.cli.eval_output import EvalOutput
    from docshell.cli.eval_subject import open_subject
    from docshell.cli.progress import progress_bar
    from docshell.config.loading import load_config
    from docshell.server.discovery import open_tokens
    from evals.answers import SYSTEMS, Setup, choose_models, evaluate_answers
    from evals.comparison import read_saved
    from evals.floors import parse_floors
    from evals.questions import read_questions
    from evals.scoring import COMPARED, SCORES

    names, floors = chosen(system, SYSTEMS), parse_floors(fail_under or (), SCORES, "correct")
    config, asked = load_config(config_file), read_questions(questions)
    models, caller = choose_models(config, judge), DocsCaller("eval", frozenset(groups or ()))
    prompts = load_prompts(config.prompts)
    output = EvalOutput(as_json, html, save, floors, compare, fail_on_worse, allow_worse)
    asked = asked.sample(sample)
    saved = read_saved(compare, names[0], asked.questions) if compare else []
    with progress_bar() as embedding:
        subject = open_subject(config, asked, caller.groups, embedding)
    with (
        running(asked.name, subject.questions) as runner,
        connect(subject.config, chat=False) as server,
    ):
        sign = open_tokens(subject.config).issue
        setup = Setup(subject.config, *models, str(server.base_url), sign, caller, prompts)
        report = evaluate_answers(runner, setup, subject.view, subject.facts, names, jobs)
    output.finish(report, saved, COMPARED)


def chosen(given: Sequence[str] | None, known: Sequence[str]) -> list[str]:
    if unknown := [name for name in given or () if name not in known]:
        raise DocshellError(f"No system {unknown[0]}. Choose from {', '.join(known)}.")
    return [name for name in known if not given or name in given]


@contextmanager
def running(name: str, questions: Sequence["Question"]) -> Iterator["Runner"]:
    from rich.console import Console

    from agent.tracing import Tracing
    from evals.runner import Runner

    with Console(stderr=True).status("Asking") as status:
        yield Runner(name, questions, Tracing().client, status.update)
