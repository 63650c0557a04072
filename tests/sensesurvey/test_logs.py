import logging

import pytest

from annotation.models.annotators import new_token
from sensesurvey.logs import TokenFreeFormatter


@pytest.mark.parametrize("path", ["/a/{}/3/", "/join/{}/", "/welcome/?token={}"])
def test_tokens_are_hidden_in_messages_and_tracebacks(path):
    address = path.format(new_token())
    error = ValueError(address)
    record = logging.makeLogRecord(
        {"msg": "Failed: %s", "args": (address,), "exc_info": (ValueError, error, None)}
    )
    hidden = path.format("[hidden]")
    assert TokenFreeFormatter().format(record).endswith(f"Failed: {hidden}\nValueError: {hidden}")
