"""What genai-prices knows of a model. Its table comes with the package, and is read offline."""

import re
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from langchain_core.messages.ai import UsageMetadata

from agent.models.settings import ModelSettings

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

VENDOR_IDS = {"google_genai": "google", "azure_openai": "azure", "bedrock_converse": "aws"}
HOSTED_ONLY = re.compile(r"gpt-\d|o\d\b|claude-|gemini-")
"""Nobody runs these on a server of their own, so behind any gateway the name is enough."""

_LOADING = threading.Lock()

Listing = tuple["Provider", "ModelInfo"]


def find_listing(settings: ModelSettings) -> Listing | None:
    vendor, url = settings.vendor, settings.url
    searches: list[tuple[str | None, str | None]] = []
    if url.startswith("https:"):
        searches.append((None, url))
    if vendor and vendor != "ollama":
        searches.append((VENDOR_IDS.get(vendor, vendor), None))
    if HOSTED_ONLY.match(settings.name):
        searches.append((None, None))
    for provider_id, provider_url in searches:
        # The table takes a while to load, which a local model should not pay for.
        from genai_prices.data_snapshot import get_snapshot

        with _LOADING, suppress(LookupError):
            snapshot = get_snapshot()
            return snapshot.find_provider_model(settings.name, None, provider_id, provider_url)
    return None


def price(listing: Listing | None, usage: UsageMetadata | None) -> float | None:
    """In US dollars, at the list price."""
    if not listing or not usage:
        return None
    from genai_prices import Usage

    provider, model = listing
    cache = usage.get("input_token_details", {})
    # Anthropic's integration moves the count to the entry for the cache's lifetime.
    written = cache.get("cache_creation") or cache.get("ephemeral_5m_input_tokens")
    try:
        used = Usage(
            input_tokens=usage["input_tokens"],
            output_tokens=usage["output_tokens"],
            cache_read_tokens=cache.get("cache_read"),
            cache_write_tokens=written,  # type: ignore[arg-type]
        )
        return float(model.calc_price(used, provider).total_price)
    except ValueError:
        return None  # Counts that do not add up must not cost the asker their answer.
