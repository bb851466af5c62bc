"""The assistant as a model behind OpenAI's Chat Completions API."""
