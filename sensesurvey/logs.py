"""Log lines that hold no one's link."""

import logging
import re

# Whatever follows an annotator's prefix, a long part of a path, and any long word with a digit in it.
TOKEN = re.compile(
    r"(?:(?<=/a/)|(?<=/join/))[^/\s]+|(?<=/)[\w-]{32,}(?=/)|(?<![\w:-])(?=[\w:-]*\d)[\w:-]{24,}"
)


class TokenFreeFormatter(logging.Formatter):
    """Hides tokens in the finished text, so in tracebacks too."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return TOKEN.sub("[hidden]", super().format(record))
