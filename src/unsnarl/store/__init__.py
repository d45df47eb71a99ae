"""An archive of analysed messages that grows, in SQLite or PostgreSQL.

Messages, corrections and what was forgotten are the facts. All else is derived from them in small
transactions, each of which also records what is left to do, so any run can be cut off and repeated.
"""
