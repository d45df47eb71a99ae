"""The web app and its JSON API, over one store."""
