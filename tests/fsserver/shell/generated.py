"""Random commands, from a seeded generator."""

from shlex import quote

WORDS = [
    "job",
    "queue",
    "the",
    "Retr",
    "timeout",
    "e",
    "#",
    "## ",
    "a ",
    "4",
    "école",
    "重试",
    "ss",
    "-",
]
PLACES = [
    ".",
    "guides",
    "api/",
    "./zh",
    "index.md",
    "guides/*.md*",
    "guides/advanced/*",
    "nope",
    "blog",
]
GREP = """-i -w -x -v -n -n -c -l -L -o -h -H -q -s -b -m1 -m2 -A1 -B2 -C1 -2 -Z
--include=*.md --exclude=j* --exclude-dir=advanced --no-group-separator"""
RG = """-i -S -w -x -v -n -n -N -c -l -o -I -H -q -m1 -m2 -A1 -B2 --count-matches --heading --column
--files-without-match --hidden -g*.md -g!v1 -gguides/** -tjson -Trst --max-depth=1 --trim"""
FIND = [
    "-name '*.md'", "-iname '*JOB*'", "-name 'v?'", "-name '[a-g]*'", "-path '*/api/*'", "-type f",
    "-type d", "-empty", r"\( -type f -size +1 \)", r"\( -type f -size -400c \)",
    "-regex '.*s\\.mdx?'", "-prune", "-print",
    "-printf '%d %f\\n'", "-true", "-false", "-print0",
]  # fmt: skip


def pattern(random, dialect, depth=0):
    mark = "\\" if dialect == "-G" else ""
    atoms = [".", "[a-e]", "[^ a]", "[[:digit:]]", r"\w", r"\s", "[Jj]", r"\.", "[A-Z]", "É"]
    atoms += [r"\W", r"\b"] * (dialect != "-P")
    parts = []
    for _ in range(random.randint(1, 3)):
        roll = random.random()
        if roll < 0.15 and depth < 2:
            parts.append(f"{mark}({pattern(random, dialect, depth + 1)}{mark})")
        else:
            parts.append(random.choice(WORDS if roll < 0.65 else atoms))
        if random.random() < 0.3 and parts[-1] != r"\b":
            counts = ["*", f"{mark}+", f"{mark}?", f"{mark}{{2{mark}}}", f"{mark}{{1,3{mark}}}"]
            parts[-1] += random.choice(counts)
    edge = [""] * 6 + [r"\b"] * (dialect != "-P")
    text = "".join(parts)
    if not depth:
        text = random.choice([*edge, "^"]) + text + random.choice([*edge, "$"])
    if random.random() < 0.2:
        text += f"{mark}|{pattern(random, dialect, depth + 1)}"
    return text


def _options(random, table):
    return " ".join(map(quote, random.sample(table.split(), random.randint(0, 3))))


def _places(random):
    return " ".join(random.sample(PLACES, random.choice([1, 1, 2])))


def grep(random):
    dialect = random.choice(["-G", "-E", "-E", "-P", "-F"])
    text = random.choice(WORDS) if dialect == "-F" else pattern(random, dialect)
    flags = f"{dialect} {random.choice(['-r', '-r', ''])} {_options(random, GREP)}"
    return f"grep {flags} -e {quote(text)} {_places(random)}"


def rg(random):
    return f"rg {_options(random, RG)} -e {quote(pattern(random, 'rust'))} {_places(random)}"


def _expression(random, depth=0):
    roll = random.random()
    if depth > 2 or roll < 0.35:
        return random.choice(["", "", "", "! "]) + random.choice(FIND)
    left, right = _expression(random, depth + 1), _expression(random, depth + 1)
    return f"{left} {right}" if roll < 0.65 else rf"\( {left} -o {right} \)"


def find(random):
    limits = random.choice(["", "", "-maxdepth 1", "-mindepth 2", "-mindepth 1 -maxdepth 2"])
    return f"find {_places(random)} {limits} {_expression(random)}"


def diff(random):
    sides = ("".join(random.choices(["a\\n", "b\\n", "c\\n", "\\n", "d"], k=12)) for _ in "ab")
    flags = random.choice(["", "-U1", "-u"])
    return "diff {} --label a --label b <(printf '{}') <(printf '{}')".format(flags, *sides)
