"""Ids are stored as they are shown: a prefix for the type, the time (for compact indexes) and 64 random bits."""

import os
import re
import time
from enum import StrEnum

from .errors import invalid


class Kind(StrEnum):
    USER = "user"
    TEAM = "team"
    TOKEN = "token"
    INVITATION = "invite"
    DASHBOARD = "dash"
    DATASET = "data"
    UPLOAD = "upload"
    CONNECTION = "conn"
    CHART = "chart"
    CONVERSATION = "conv"
    MESSAGE = "msg"
    TURN = "turn"
    ACTION = "act"
    INPUT_REQUEST = "ask"
    MODEL_CALL = "call"
    INVOICE_DRAFT = "draft"
    INVOICE = "inv"


_KINDS = {kind.value: kind for kind in Kind}
_SHAPE = re.compile(r"([a-z]{1,8})_[0-9A-Za-z]{1,64}")


def new_id(kind: Kind) -> str:
    return f"{kind}_{time.time_ns() // 1_000_000:012x}{os.urandom(8).hex()}"


def kind_of(value: str, field: str) -> Kind:
    found = _SHAPE.fullmatch(value)
    if not found or found[1] not in _KINDS:
        raise invalid(field, f"{field} is not a well-formed id.")
    return _KINDS[found[1]]


def check_id(value: str, kind: Kind, field: str) -> str:
    if (found := kind_of(value, field)) is not kind:
        given, wanted = (each.name.lower().replace("_", " ") for each in (found, kind))
        raise invalid(field, f"{field} is the id of another type: {given}, not {wanted}.")
    return value
