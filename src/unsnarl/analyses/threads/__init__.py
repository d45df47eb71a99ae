"""Threads: which message does this one answer, and which conversation is it part of?"""
