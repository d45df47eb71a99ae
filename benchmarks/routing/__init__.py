"""Every figure and plot in docs/routing.md."""
