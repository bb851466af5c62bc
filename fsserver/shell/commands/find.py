"""find: reads its expression, and tests each entry of a walk with it."""

import re
from collections import deque
from contextlib import suppress

from fsserver.shell.commands.find_run import FindRun, Quit, Test
from fsserver.shell.commands.find_tests import ACTIONS, primary
from fsserver.shell.commands.xargs import batches
from fsserver.shell.core.process import CommandError, Output, Process

DEEPEST = 50


def find(process: Process) -> Output:
    args = deque(process.args)
    while args and args[0] in ("-H", "-L", "-P"):
        args.popleft()
    roots = []
    while args and not re.fullmatch(r"-.+|[(!]", args[0], re.S):
        roots.append(args.popleft())
    run = FindRun(process)
    parser = _ExpressionParser(args, run)
    tests = [parser.expression(0)] if args else []
    if args:
        raise CommandError("invalid expression; you have too many ')'")
    if not parser.acts:
        tests.append(primary("-print", args, run))
    places = run.entries.places
    with suppress(Quit):
        for typed, path in process.located(roots or ["."], "‘{}’"):
            root = places[path if path in places else process.call.page_path(path)]
            yield from run.walk(typed, root, _all(tests))
    yield bytes(run.printed)
    for argv, paths in run.batches:
        for batch in batches(argv, paths):
            child = process.child(argv + batch)
            yield from process.relay(child)
            process.status |= child.status != 0


def _all(tests: list[Test]) -> Test:
    return (lambda: all(test() for test in tests)) if tests[1:] else tests[0]


class _ExpressionParser:
    def __init__(self, args: deque[str], run: FindRun) -> None:
        self.args, self.run, self.acts = args, run, False

    def take(self, *words: str) -> bool:
        return bool(self.args and self.args[0] in words and self.args.popleft())

    def expression(self, depth: int) -> Test:
        if depth > DEEPEST:
            raise CommandError(f"the expression is nested more than {DEEPEST} deep")
        choices = [self.conjunction(depth)]
        while self.take("-o", "-or"):
            choices.append(self.conjunction(depth))
        return (lambda: any(test() for test in choices)) if choices[1:] else choices[0]

    def conjunction(self, depth: int) -> Test:
        tests = [self.term(depth)]
        while self.args and self.args[0] not in ("-o", "-or", ")"):
            self.take("-a", "-and")
            tests.append(self.term(depth))
        return _all(tests)

    def term(self, depth: int) -> Test:
        negated = False
        while self.take("!", "-not"):
            negated = not negated
        if not self.args or self.args[0] in ("-o", "-or", "-a", "-and", ")"):
            raise CommandError("invalid expression; an operator lacks its operand")
        if self.take("("):
            test = self.expression(depth + 1)
            if not self.take(")"):
                raise CommandError("invalid expression; I was expecting to find a ')' somewhere")
        else:
            self.acts |= self.args[0] in ACTIONS
            test = primary(self.args.popleft(), self.args, self.run)
        return (lambda: not test()) if negated else test
