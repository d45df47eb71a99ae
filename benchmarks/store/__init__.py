"""A large store: how fast it is filled, and how fast the web app answers from it."""
