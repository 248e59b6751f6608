"""Log lines, as JSON or as text, each with the id of the request that caused it."""

import logging
import re
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from chartside.core.faults import log_fault
from chartside.core.json_encoding import to_json
from chartside.core.text import storable

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class LineFormatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message, current = storable(record.getMessage()).rstrip(), request_id.get()
        if not self._as_json:
            return f"{time} {record.levelname} {current or '-'} {message}"
        line = {
            "time": time,
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "request_id": current,
            "message": message,
        }
        return to_json(line | getattr(record, "fields", {}))


def _without_exception_text(record: logging.LogRecord) -> bool:
    """uvicorn and asyncio would log an exception's text and a callback's arguments, which can quote a message."""
    error = record.exc_info and record.exc_info[1]
    if error:
        log_fault(error, f"{record.name} ({re.split(r'[^A-Za-z ]', str(record.msg))[0].strip()})")
    return not error


def log_config(as_json: bool) -> dict[str, Any]:
    """For `logging.config.dictConfig`, which uvicorn calls in every worker."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": {"()": LineFormatter, "as_json": as_json}},
        "handlers": {
            "stderr": {
                "class": "logging.StreamHandler",
                "formatter": "line",
                "filters": [_without_exception_text],
            }
        },
        # Below warnings, libraries log addresses and bodies.
        "root": {"level": "WARNING", "handlers": ["stderr"]},
        "loggers": {"chartside": {"level": "INFO"}},
    }
