"""Switches off one of the middlewares that deepagents adds by default."""

from langchain.agents.middleware import AgentMiddleware


class Without(AgentMiddleware):
    """Does nothing, in place of the default middleware of that name."""

    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def name(self) -> str:
        return self._name
