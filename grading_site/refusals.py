"""How an action says no."""


class Refusal(Exception):
    """The action was not done and nothing changed. The message, in the user's language, says why."""


class Conflict(Refusal):
    """Someone else changed the same thing first."""
