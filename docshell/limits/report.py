"""The allowance as the owner and other servers see it: routes and gauges."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, FastAPI, HTTPException, Path, Request

from agent.errors import ChatError
from docshell.limits.allowance import Allowance
from docshell.limits.tally import Tally
from fsserver.http.metrics import Metrics


def routes(allowance: Allowance) -> APIRouter:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(allowance.close)

    router = APIRouter(prefix="/admin", lifespan=lifespan)

    def entries(day: str = "") -> dict[str, Tally]:
        try:
            return allowance.ledger.read(day)
        except ChatError as error:
            raise HTTPException(503, str(error)) from None

    # These two are for agents that run apart.
    @router.get("/ledger", include_in_schema=False)
    def read(day: str = "") -> dict[str, Any]:
        return msgspec.to_builtins(entries(day))

    @router.put("/ledger/{entry}", status_code=204, include_in_schema=False)
    async def write(
        entry: Annotated[str, Path(pattern=r"^[0-9-]{10}\.[0-9a-f]{16}$")], request: Request
    ) -> None:
        try:
            tally = msgspec.json.decode(await request.body(), type=Tally)
            await asyncio.to_thread(allowance.ledger.write, entry, tally)
        except (msgspec.DecodeError, ChatError) as error:
            raise HTTPException(getattr(error, "status", 422), str(error)) from None

    return router


def days_used(allowance: Allowance) -> dict[str, Tally]:
    """Blocks. Raises DocshellError or ChatError."""
    days: dict[str, Tally] = defaultdict(Tally)
    for entry, tally in allowance.ledger.read().items():
        days[entry.partition(".")[0]] += tally
    return dict(days)


def warnings(allowance: Allowance) -> list[str]:
    """Blocks for a moment."""
    allowance.today()
    return list(filter(None, [allowance.spent_warning(), allowance.failure]))


def add_gauges(allowance: Allowance, metrics: Metrics) -> None:
    metrics.watch(
        "tokens_today", "Tokens used since midnight UTC", lambda: allowance.today().tokens
    )
    metrics.watch("cost_today", "Their known cost in US dollars", lambda: allowance.today().cost)
    metrics.watch("tokens_per_day", "The limit on them, or 0", lambda: allowance.limit)
    metrics.watch(
        "tokens_spent", "1 while no tokens are left", lambda: allowance.is_spent(anonymous=False)
    )
    metrics.watch(
        "anonymous_tokens_spent",
        "1 while none are left for anonymous callers",
        lambda: allowance.is_spent(anonymous=True),
    )
    metrics.watch("usage_failing", "1 while usage cannot be kept", lambda: bool(allowance.failure))


def tally_figures(tally: Tally) -> dict[str, Any]:
    used = {k: v for k, v in msgspec.structs.asdict(tally).items() if not k.endswith("reserved")}
    return {"tokens": tally.tokens, "model_questions": used.pop("questions"), **used}
