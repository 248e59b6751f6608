from support.programs import output_of
from support.sources.remote_database import HOST


async def self_signed(folder):
    """Writes `key` and `cert` for the loopback address, and gives the certificate."""
    folder.mkdir(exist_ok=True)
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:{HOST}"
    await output_of("openssl", *request.split(), "-keyout", "key", "-out", "cert", cwd=folder)
    (folder / "key").chmod(0o644)
    return (folder / "cert").read_text()
