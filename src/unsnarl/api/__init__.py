"""The Python interface. The command line is a thin shell around it."""
