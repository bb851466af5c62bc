"""Logs on stderr: plain lines for a person, or one JSON object a line."""

import logging
import sys

OURS = ("agent", "docshell", "fsserver", "ingest", "store")


class _Stderr(logging.Handler):
    """Looks `sys.stderr` up for each record, because a progress bar stands in for it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def start_logs(style: str) -> None:
    handler = _Stderr()
    if style == "json":
        from structlog import processors, stdlib

        fields = [
            stdlib.add_log_level,
            stdlib.add_logger_name,
            stdlib.ExtraAdder(),
            processors.TimeStamper("iso"),
            processors.format_exc_info,
        ]
        render = processors.JSONRenderer()
        handler.setFormatter(stdlib.ProcessorFormatter(render, foreign_pre_chain=fields))  # type: ignore[arg-type]
    logging.basicConfig(handlers=[handler], format="%(message)s", force=True)
    for name in OURS:
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("docshell.requests").disabled = style != "json"
