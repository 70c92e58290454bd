"""Tools for contributors. They are not installed with the plugin."""
