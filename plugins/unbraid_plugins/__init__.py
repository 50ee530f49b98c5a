"""The in-channel commands. They use only the public plugin interface."""
