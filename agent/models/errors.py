"""A provider's refusal in one form, whichever library met it and wherever in the reply it came."""

import re
from collections.abc import Iterator
from typing import Any

STATUS_BY_WORDS = {
    429: re.compile(r"(?i)rate.?limit|throttl|too many requests|insufficient_quota"),
    503: re.compile(r"(?i)overloaded|unavailable|server.?(?:error|exception)|api_error"),
}


class ReportedError(Exception):
    """The server said no. The message is its own, and may quote the key or the question."""

    def __init__(self, said: str, status: object = None, retry_after: str = "") -> None:
        """An error inside a stream may have no status, and is given the one that it means."""
        super().__init__(said)
        meant = (status for status, words in STATUS_BY_WORDS.items() if words.search(said))
        self.status = _error_status(status) or next(meant, None)
        self.retry_after = retry_after


class Declined(Exception):
    """The provider's filter, or the model itself, would not answer this request."""


class NotSetUp(Exception):
    """The model cannot be called as it is configured. The message names the fix."""


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def as_reported(error: Exception) -> ReportedError | None:
    """The refusal inside an SDK's exception. Their classes differ, and may not be installed."""
    for cause in causes(error):
        response: Any = getattr(cause, "raw_response", None) or getattr(cause, "response", None)
        if isinstance(response, dict):  # botocore's
            about = response.get("ResponseMetadata", {})
            status, headers = about.get("HTTPStatusCode"), about.get("HTTPHeaders", {})
        else:
            status = getattr(cause, "status_code", None) or getattr(cause, "code", None)
            headers = getattr(response, "headers", {})
        if status or isinstance(response, dict):
            said = str(getattr(cause, "body", None) or cause)
            return ReportedError(said, status, headers.get("retry-after", ""))
    # langchain raises a bare ValueError for an error event in a stream.
    is_event = type(error) is ValueError or getattr(error, "is_retryable", False)
    reported = ReportedError(str(error))
    return reported if is_event and (reported.status or type(error) is ValueError) else None


def _error_status(status: object) -> int | None:
    return int(str(status)) if re.fullmatch(r"[45]\d\d", str(status)) else None
