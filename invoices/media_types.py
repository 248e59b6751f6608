"""What kind of file an invoice is, by its first bytes. Its name is not trusted."""

PDF = "application/pdf"
ZIP = "application/zip"
XML = "application/xml"


def media_type_of(content: bytes) -> str:
    """Anything unknown is taken for XML, whose reader then refuses it."""
    if content.startswith(b"PK\x03\x04"):
        return ZIP
    if content.startswith(b"\xff\xd8\xff"):
        return "image/jpeg"
    if content.startswith(b"\x89PNG\r\n\x1a\n"):
        return "image/png"
    if content.startswith(b"RIFF") and content[8:12] == b"WEBP":
        return "image/webp"
    # Last, because a PDF's mark need not be at the very start, and an archive may hold a PDF.
    return PDF if b"%PDF-" in content[:1024] else XML
