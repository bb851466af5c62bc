"""Whether people from outside the workspace may ask or read along."""

import logging

from slack_sdk import WebClient
from slack_sdk.errors import SlackClientError

log = logging.getLogger(__name__)

SHARED = ("is_ext_shared", "is_pending_ext_shared")
GUEST = ("is_restricted", "is_ultra_restricted", "is_stranger")


def has_outsiders(slack: WebClient, channel: str, user: str) -> bool:
    """Asked anew for each question, since a channel can be shared at any time. Doubt hides."""
    try:
        place = slack.conversations_info(channel=channel)["channel"]
        return any(map(place.get, SHARED)) or any(
            map(slack.users_info(user=user)["user"].get, GUEST)
        )
    except (SlackClientError, OSError) as error:
        log.warning("Slack did not say who is in %s, so it counts as shared. %s", channel, error)
        return True
