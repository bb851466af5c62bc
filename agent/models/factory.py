"""From settings to models."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

import httpx2

from agent.models.chat_model import ChatModel, ModelFacts
from agent.models.errors import NotSetUp
from agent.models.failures import own_words
from agent.models.integrated import IntegratedModel, Integration
from agent.models.integrations import BUILDERS
from agent.models.plain import PlainModel
from agent.models.settings import ModelSettings
from agent.models.windows import UNKNOWN_WINDOW, Window, first_window
from agent.models.wire import time_limits


def chat_models(chain: Sequence[ModelSettings], client: httpx2.AsyncClient) -> list[ChatModel]:
    """Blocks. The first is made ready; a fallback imports its package when it is first needed."""
    addresses = len({settings.url for settings in chain})
    models = [chat_model(settings, client, addresses) for settings in chain]
    if models and isinstance(models[0], IntegratedModel):
        with suppress(NotSetUp):  # Each call reports it, and the next model answers.
            models[0].connect()
    return models


def chat_model(
    settings: ModelSettings, client: httpx2.AsyncClient, addresses: int = 1
) -> ChatModel:
    """`addresses` is how many of them share the time to connect."""
    facts, limits = ModelFacts(first_window(settings)), time_limits(settings, addresses)
    if not settings.integration:
        return PlainModel(settings=settings, facts=facts, client=client, time_limits=limits)
    connect = cache(partial(_integration, settings, client, limits))
    return IntegratedModel(settings=settings, facts=facts, connect=connect)


def no_model() -> ChatModel:
    """Stands in where a graph must be given a model and none is set."""

    def connect() -> Integration:
        raise NotSetUp("No model is set.")

    facts = ModelFacts(Window(UNKNOWN_WINDOW, "assumed"))
    return IntegratedModel(settings=ModelSettings(name="none"), facts=facts, connect=connect)


def _integration(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout
) -> Integration:
    if settings.missing_package:
        raise NotSetUp(settings.missing_package)
    try:
        return BUILDERS[str(settings.integration)](settings, client, limits)
    except (ValueError, TypeError) as error:
        said = own_words(error, settings)
        raise NotSetUp(f"{settings.name} cannot be set up: check its options. {said}") from error
