"""What holds for every test."""

import os

from docshell.process import collect_less_at_first

OUTSIDE = (
    *("ANTHROPIC_", "AWS_", "AZURE_", "GEMINI_", "GOOGLE_", "OLLAMA_"),
    *("DOCSHELL_", "LANGCHAIN_", "LANGSMITH_", "OPENAI_", "OPENROUTER_"),
)
SLOW_FIRST = ("tests/ui/", "tests/store/", "tests/typescript/", "tests/docshell/")


def pytest_configure():
    collect_less_at_first()
    # No test sees the keys or the settings of whoever runs it.
    for name in list(os.environ):
        if name.startswith(OUTSIDE) and not name.startswith("DOCSHELL_TEST_"):
            del os.environ[name]


def pytest_collection_modifyitems(items):
    """A worker starts a folder's servers anew each time that it comes back to the folder, so each
    is done in one go. The quick files come last, so that the workers end together.
    """
    items.sort(key=lambda item: [not item.nodeid.startswith(folder) for folder in SLOW_FIRST])
