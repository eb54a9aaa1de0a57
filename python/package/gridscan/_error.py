"""The exception for bad data."""


class Error(ValueError):
    """Data that is bad or ambiguous. Each attribute is `None` where it does not apply.

    `file` is the name of the file. `line` and `column` are the place in a text, from 1. `index` is
    how many records came before it in that file, array, frame or list.
    """

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        index: int | None = None,
    ) -> None:
        super().__init__(message)
        self.file = file
        self.line = line
        self.column = column
        self.index = index
