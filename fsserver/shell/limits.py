"""What one call may use."""

SECONDS = 10.0
COMMAND_CHARS = 65_536
OUTPUT_CHARS = 30_000
COLLECTED_BYTES = 32_000_000
"""Input that a command must keep whole in memory, as `sort` does. Streams have no limit."""
COLLECTED_LINES = 2_000_000
LINE_BYTES = 8_000_000
"""One line of a stream, which a command such as `cat -A` makes several times as long."""
WORKER_BYTES = 512 * 2**20
SEARCHES = 20
"""Each may be a paid call to an embedder."""
MATCH_SECONDS = 2.0
"""For backtracking in one line, which nothing else can interrupt."""
PATH_CHARS = 4096
"""As in Linux. A walk repeats the path as typed in each row that it prints."""
STEPS = 1_000_000
"""Commands, and turns of a loop."""
WORDS = 100_000
"""Words that braces or globs may expand to."""
WORD_CHARS = 16_000_000
"""The length of all those words."""
NESTING = 4
"""Commands started by commands, as with `xargs sh -c`."""
PATTERN_SIZE = 20_000
"""Characters and classes in a pattern, once its counted repeats are written out."""

STATUS = 124
"""The exit status of a call that met a limit."""


class LimitError(Exception):
    """Ends the whole call, so that no pipe or redirection can hide it."""
