"""find: reads its expression, and evaluates it on all entries at once.

Nothing can be changed here, so the order in which tests run does not matter. Each test filters a
list of places, and what the actions print is sorted back into the order of a walk.
"""

import re
from collections import deque

import numpy as np

from fsserver.shell.commands.find_search import FindRun
from fsserver.shell.commands.find_tests import ACTIONS, Test, primary
from fsserver.shell.entries import entries_of
from fsserver.shell.options import number
from fsserver.shell.process import CommandError, Output, Process

DEEPEST = 50
IGNORED = ("-follow", "-xdev", "-mount", "-noleaf", "-nowarn", "-daystart")
"""They concern links, devices and dates, and there are none."""


def find(process: Process) -> Output:
    args = deque(process.args)
    while args and args[0] in ("-H", "-L", "-P"):
        args.popleft()
    roots = []
    while args and not re.fullmatch(r"-.+|[(!]", args[0], re.S):
        roots.append(args.popleft())
    search = FindRun(process, entries_of(process.call.view))
    parser = _ExpressionParser(args, search)
    test = parser.expression(0) if args else list
    if args:
        raise CommandError("invalid expression; you have too many ')'")
    if not parser.acts:
        test = _all([test, primary("-print", args, search)])
    entries = search.entries
    for typed in roots or ["."]:
        try:
            path = process.locate(typed)
        except OSError as error:
            process.warn(f"‘{typed}’: {error.strerror}")
            continue
        root = entries.places.get(path) or entries.places.get(process.call.page_path(path), 0)
        depths = entries.depths[root : entries.ends[root]] - entries.depths[root]
        places = np.flatnonzero((depths >= parser.shallowest) & (depths <= parser.deepest)) + root
        search.begin(root, typed)
        test(places.tolist())
        yield from search.printed()
        if search.quit is not None:
            break
    yield from search.run_batches()


def _all(tests: list[Test]) -> Test:
    def test(places: list[int]) -> list[int]:
        for each in tests:
            places = each(places)
        return places

    return test


def _without(places: list[int], others: list[int]) -> list[int]:
    gone = set(others)
    return [n for n in places if n not in gone]


class _ExpressionParser:
    def __init__(self, args: deque[str], search: FindRun) -> None:
        self.args, self.search = args, search
        self.acts, self.shallowest, self.deepest = False, 0, 2**40

    def take(self, *words: str) -> bool:
        return bool(self.args and self.args[0] in words and self.args.popleft())

    def expression(self, depth: int) -> Test:
        if depth > DEEPEST:
            raise CommandError(f"the expression is nested more than {DEEPEST} deep")
        choices = [self.conjunction(depth)]
        while self.take("-o", "-or"):
            choices.append(self.conjunction(depth))

        def test(places: list[int]) -> list[int]:
            passed = choices[0](places)
            for choice in choices[1:]:
                passed = passed + choice(_without(places, passed))
            return sorted(passed) if choices[1:] else passed

        return test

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
        word = self.args.popleft()
        test: Test = list
        if word == "(":
            test = self.expression(depth + 1)
            if not self.take(")"):
                raise CommandError("invalid expression; I was expecting to find a ')' somewhere")
        elif word in ("-maxdepth", "-mindepth"):
            limit = number(self.args.popleft() if self.args else "", f"argument to {word}")
            setattr(self, "deepest" if word == "-maxdepth" else "shallowest", limit)
        elif word not in IGNORED:
            self.acts |= word in ACTIONS
            test = primary(word, self.args, self.search)

        def timed(places: list[int]) -> list[int]:
            self.search.process.call.time_left()
            return _without(places, test(places)) if negated else test(places)

        return timed
