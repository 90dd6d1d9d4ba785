"""One file for each panel. A panel draws a moment and sends intents to the session."""
