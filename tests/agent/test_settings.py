import pytest
from pydantic import ValidationError

from agent.models.settings import OPENAI, OPENROUTER, ModelSettings
from agent.settings import AssistantSettings


@pytest.mark.parametrize(
    ("variable", "url"), [("OPENAI_API_KEY", OPENAI), ("OPENROUTER_API_KEY", OPENROUTER)]
)
def test_one_key_gives_a_chain_at_its_provider(monkeypatch, variable, url):
    assert AssistantSettings().chain() == ()
    monkeypatch.setenv(variable, "the-key\n")
    chain = AssistantSettings().chain()
    assert len(chain) > 1
    assert {(model.base_url, model.key) for model in chain} == {(url, "the-key")}


def test_configured_models_replace_the_default_chain(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-key")
    models = [{"name": "local", "base_url": "http://localhost:1/v1"}, {"name": "hosted"}]
    assert [model.key for model in AssistantSettings(models=models).chain()] == ["", "the-key"]


@pytest.mark.parametrize(
    "wrong", [{"base_url": "localhost:11434"}, {"api_key_env": "sk-abc"}, {"timeout": 0}]
)
def test_mistakes_are_refused(wrong):
    with pytest.raises(ValidationError):
        ModelSettings(name="x", **wrong)
