"""The bot. `policy` decides, `service` runs it on a store, and each of `platforms` translates."""
