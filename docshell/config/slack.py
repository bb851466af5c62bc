"""The `[slack]` table."""

import re

from pydantic import BaseModel, field_validator


class SlackSettings(BaseModel, extra="forbid", frozen=True):
    channels: dict[str, tuple[str, ...]] = {}
    """The groups as which the bot reads, by channel id."""
    bot_token_env: str = "SLACK_BOT_TOKEN"
    """The variable with the bot token."""
    app_token_env: str = "SLACK_APP_TOKEN"
    """The variable with the app-level token, for Socket Mode."""
    signing_secret_env: str = "SLACK_SIGNING_SECRET"
    """The variable with the signing secret, for events over HTTP."""
    api_url: str = "https://slack.com/api/"
    """Slack's Web API."""

    @field_validator("channels")
    @classmethod
    def _by_id(cls, channels: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        # Once a channel is renamed, anybody can make a new one with its old name.
        if wrong := [key for key in channels if not re.fullmatch(r"[CDG][A-Z\d]+", key)]:
            raise ValueError(f"{wrong[0]} is no channel id; copy the id from the channel's details")
        return channels
