"""The exceptions that reach users."""


class OrganizerError(Exception):
    """An error that the user can correct. The message is a complete sentence, suitable for display."""


class Cancelled(Exception):
    """The job was cancelled."""
