"""What reading a file gives, and the limits that it works under."""

import struct
from dataclasses import dataclass

from .fields import InvoiceFields, ReadMethod

MAX_FILE_BYTES = 20 * 1024 * 1024
MAX_PAGES = 100
MAX_ARCHIVE_ENTRIES = 1000
MAX_PHOTO_PIXELS = 70_000_000
MAX_CHARACTERS = 1_000_000
MAX_MODEL_CHARACTERS = 30_000
MAX_MODEL_IMAGES = 4
IMAGE_MEDIA_TYPE = "image/jpeg"

# Precedes each message between the reader and its worker.
MESSAGE_LENGTH = struct.Struct("!I")


@dataclass(frozen=True, slots=True)
class Finished:
    fields: InvoiceFields
    method: ReadMethod


@dataclass(frozen=True, slots=True)
class ForModel:
    """The text layer, which may be empty, and pictures (`IMAGE_MEDIA_TYPE`) of the scanned pages."""

    text: str
    images: tuple[bytes, ...]


Reading = Finished | ForModel


class Unreadable(Exception):
    """Why a file is refused, in words that follow its name: "is damaged…"."""
