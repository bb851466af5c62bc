import pytest
from pydantic import ValidationError

from agent.models.settings import OPENAI, OPENROUTER, ModelSettings
from agent.settings import AssistantSettings


@pytest.mark.parametrize(
    ("variable", "url"),
    [
        ("OPENAI_API_KEY", OPENAI),
        ("OPENROUTER_API_KEY", OPENROUTER),
        ("ANTHROPIC_API_KEY", "https://api.anthropic.com"),
        ("GOOGLE_API_KEY", "https://generativelanguage.googleapis.com"),
        ("GEMINI_API_KEY", "https://generativelanguage.googleapis.com"),
    ],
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
    "wrong",
    [
        {"base_url": "localhost:11434"},
        {"api_key_env": "sk-abc"},
        {"timeout": 0},
        {"provider": "claude"},
        {"max_tokens": 0},
        {"headers": {"X-Team": "a\r\nb"}},
    ],
)
def test_mistakes_are_refused(wrong):
    with pytest.raises(ValidationError):
        ModelSettings(name="x", **wrong)


@pytest.mark.parametrize(
    ("given", "integration", "variable"),
    [
        ({}, "openai", "OPENAI_API_KEY"),
        ({"base_url": OPENAI + "/"}, "openai", "OPENAI_API_KEY"),
        ({"base_url": OPENROUTER}, None, "OPENROUTER_API_KEY"),
        ({"base_url": "https://api.anthropic.com/v1"}, "anthropic", "ANTHROPIC_API_KEY"),
        ({"base_url": "https://api.openai.com.example.com/v1"}, None, None),
        ({"base_url": "http://localhost:11434/v1"}, None, None),
        ({"provider": "anthropic"}, "anthropic", "ANTHROPIC_API_KEY"),
        ({"provider": "anthropic", "base_url": "https://example.com"}, "anthropic", None),
        (
            {"provider": "azure_openai", "base_url": "https://example.openai.azure.com"},
            "azure_openai",
            "AZURE_OPENAI_API_KEY",
        ),
    ],
)
def test_the_provider_or_else_the_address_decides(given, integration, variable):
    model = ModelSettings(name="x", **given)
    assert (model.integration, model.key_variable) == (integration, variable)


def test_a_moved_provider_gets_no_key_but_its_usual_one(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://example.com")
    assert ModelSettings(name="x", provider="anthropic").url == "https://example.com"
    own = ModelSettings(name="x", provider="anthropic", api_key_env="MY_KEY")
    assert own.url == "https://api.anthropic.com"
