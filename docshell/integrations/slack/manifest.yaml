display_information:
  name: Docs
  description: Cited answers from our documentation
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: docs
    always_online: false
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - chat:write
      - reactions:write
      - im:history
      # Follow-ups in a thread, without a mention.
      - channels:history
      - groups:history
      # Whether a channel is shared with another organisation, and whether the asker is a guest.
      - channels:read
      - groups:read
      - im:read
      - mpim:read
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - message.im
      - message.channels
      - message.groups
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
