"""Learns what each channel is for, and spots the message that belongs elsewhere."""
