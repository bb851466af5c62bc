"""No test sees the keys or the settings of whoever runs it."""

import os

OUTSIDE = (
    *("ANTHROPIC_", "AWS_", "AZURE_", "GEMINI_", "GOOGLE_", "OLLAMA_"),
    *("DOCSHELL_", "LANGCHAIN_", "LANGSMITH_", "OPENAI_", "OPENROUTER_"),
)


def pytest_configure():
    for name in list(os.environ):
        if name.startswith(OUTSIDE) and not name.startswith("DOCSHELL_TEST_"):
            del os.environ[name]
