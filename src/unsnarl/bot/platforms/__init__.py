"""One adapter a platform. Each turns its library's events into ours, and notes into its markup."""
