"""One router for each part of the app. Those under /api are in the OpenAPI schema."""
