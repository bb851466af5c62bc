"""Commands of a few lines each."""

import re
from decimal import Decimal

from fsserver.shell.commands.layout import columns
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import CommandError, Output, Process, decode, encode

NUMBER = r"[+-]?(?:[0-9]{1,18}(?:\.[0-9]{0,9})?|\.[0-9]{1,9})"


def offline(process: Process) -> Output:
    raise CommandError("there is no network here, only the documentation")


def write(process: Process) -> Output:
    """bashkit's `rm -f` and `chown` report success, and its `touch` another reason."""
    paths = [arg for arg in process.args if not arg.startswith("-")]
    paths = paths or ["/tmp"] * (process.name == "mktemp")
    raise CommandError(
        f"cannot change '{paths[-1]}': Read-only file system" if paths else "missing operand"
    )


def sleep(process: Process) -> Output:
    seconds = 0.0
    for arg in process.args or [""]:
        if not (found := re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+|inf(?:inity)?)([smhd]?)", arg)):
            raise CommandError(f"invalid time interval ‘{arg}’")
        seconds += float(found[1]) * {"m": 60, "h": 3600, "d": 86400}.get(found[2], 1)
    if seconds >= process.call.time_left():
        raise process.call.out_of_time()
    process.call.stop.wait(seconds)
    process.call.time_left()
    return iter(())


def tee(process: Process) -> Output:
    operands = parse(process.args, "a,append").operands
    for typed in operands:
        if typed not in ("/dev/null", "/dev/stderr", "/dev/stdout"):
            process.warn(f"{typed}: Read-only file system")
    for chunk in process.stream("-"):
        process.report(chunk * ("/dev/stderr" in operands))
        yield chunk * (1 + ("/dev/stdout" in operands))


def seq(process: Process) -> Output:
    """bashkit's stops at 100,000 lines."""
    # A space keeps a negative number from being read as an option.
    args = [" " + arg if re.fullmatch(r"-[0-9.]+", arg) else arg for arg in process.args]
    options = parse(args, "s,separator= w,equal-width f,format=")
    texts = [text.strip() for text in options.operands]
    if not 1 <= len(texts) <= 3 or not all(re.fullmatch(NUMBER, text) for text in texts):
        raise CommandError("Usage: seq [FIRST [STEP]] LAST")
    last = Decimal(texts[-1])
    value, step = (Decimal(text) for text in [*texts[:-1], "1", "1"][:2])
    form = options.value("format")
    if not step or (
        form and not re.fullmatch(r"[^%]{0,99}%[-0]?\d?\d?(\.\d?\d)?[gfe][^%]{0,99}", form)
    ):
        raise CommandError("invalid increment or format")
    places = max(len(text.partition(".")[2]) for text in texts[:-1] or [""])
    width = max(len(texts[0]), len(f"{last:.{places}f}")) * ("equal-width" in options)
    separator, lead = options.value("separator", "\n"), ""
    while (last - value) * step >= 0 and not process.stopped and process.call.time_left():
        values = [value + step * n for n in range(min(int((last - value) / step) + 1, 256))]
        shown = (form % each if form else f"{each:0{width or ''}.{places}f}" for each in values)
        yield encode(lead + separator.join(shown))
        value, lead = values[-1] + step, separator
    yield b"\n" * (value != Decimal(texts[0] if texts[1:] else 1))


def file(process: Process) -> Output:
    """bashkit's calls all text ASCII. This one names the encoding, and guesses no language."""
    options = parse(process.args, "b,brief i,mime mime-type L")
    width = max(map(columns, options.operands), default=0)
    for typed in options.operands:
        try:
            data = process.collect(process.open(typed))
            kind = "ASCII text" if data.isascii() else "Unicode text, UTF-8 text"
            kind = "JSON text data" if typed.endswith(".json") else kind
            mime = "application/json" if typed.endswith(".json") else "text/plain"
            if (longest := max(map(len, decode(data).split("\n")))) > 300 and "JSON" not in kind:
                kind += f", with very long lines ({longest})"
            kind += ", with CRLF line terminators" * (b"\r\n" in data)
            if "mime" in options:
                kind = f"{mime}; charset={'us-ascii' if data.isascii() else 'utf-8'}"
            kind = mime if "mime-type" in options else kind if data else "empty"
        except IsADirectoryError:
            kind = "directory"
        except OSError as error:
            kind = f"cannot open `{typed}' ({error.strerror})"
        label = f"{typed}: " + " " * (width - columns(typed))
        yield encode(f"{label * ('brief' not in options)}{kind}\n")
