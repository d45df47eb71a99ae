"""Ficnar's channel signatures, and the representations that he proposed to compare them with."""
