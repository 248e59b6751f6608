"""A limit on the size of a process's files stands in for a full disk: it needs no privileges."""

import io
import random
import resource

import pytest

from support.instances import server_process

MB = 1 << 20
# This file takes twice the room as UTF-8, so it outgrows the limit only inside the reader's process.
GROWING = b"a\n" + b"".join(
    bytes(random.Random(row).choices(range(0xE0, 0xF7), k=1000)) + b"\n" for row in range(900)
)
LARGE = ("a\n" + f"{'x' * 1000}\n" * 3000).encode()


async def test_a_full_temporary_folder_is_named_and_logged(world, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as file, server_process(database_url=world.database_url, stderr=file) as server:
        editor, unlimited = world.editor.at(server), resource.RLIM_INFINITY

        def upload(content):
            files = {"file": ("a.csv", io.BytesIO(content))}
            return editor.upload(
                "uploadDataset", files, "rowCount", dashboardId=world.dashboard, encoding="cp1252"
            )

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (MB, unlimited))
        for content in (LARGE, GROWING):
            with pytest.raises(AssertionError, match=r"Internal fault \w+\. The server is out of disk space"):
                await upload(content)
        assert (await editor.get("/readyz"))[0].status == 200
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        assert (await upload(LARGE))["rowCount"] == 3000
    while_receiving, while_reading = log.read_text().splitlines()
    assert "File too large" in while_receiving
    assert "No space left" in while_reading
