"""The one exception that jominy raises."""


class JominyError(ValueError):
    """What went wrong, where, and what to do, in the command line's own words.

    Attributes:
        code: The kind of error, such as ``"unknown_column"``. It is the same in every language.
    """

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code
