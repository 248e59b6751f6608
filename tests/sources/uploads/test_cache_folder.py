"""A cache folder that cannot be written is named, loses nothing, and does not fill the log."""

import random
import resource

from chartside.charts.profiles import uploads as upload_profiles
from support.client import eventually
from support.instances import server_process

PREVIEW = "query($id: ID!) { dataset(id: $id) { preview(first: 1) { rows } } }"


async def upload(world, text):
    made = await world.owner.upload("uploadDataset", {"file": ("a.csv", text)}, dashboardId=world.dashboard)
    return made["id"]


async def test_a_folder_that_cannot_be_made_is_named_until_it_is_mended(open_world, tmp_path):
    (obstacle := tmp_path / "file").touch()
    async with open_world(cache_dir=obstacle / "cache") as world:
        dataset = await upload(world, "n\n7\n")
        [error] = (await world.owner.raw(PREVIEW, id=dataset))["errors"]
        assert error["extensions"]["code"] == "DATA_UNAVAILABLE"
        assert "cache folder: Not a directory" in error["message"]
        assert str(tmp_path) not in error["message"]

        obstacle.unlink()
        assert (await world.owner.query(PREVIEW, id=dataset))["preview"]["rows"] == [[7]]


async def test_a_full_folder_is_named_and_keeps_no_half_copy(world, tmp_path):
    rng = random.Random(0)
    dataset = await upload(world, "name\n" + "".join(f"x{rng.getrandbits(800):x}\n" for _ in range(2000)))
    await eventually(lambda: world.sql("select from upload having count(*) = count(profile)"))
    with server_process(database_url=world.database_url, cache_dir=tmp_path / "cache") as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
        [error] = (await world.owner.at(server).raw(PREVIEW, id=dataset))["errors"]
    assert "cache folder: File too large" in error["message"]
    assert list((tmp_path / "cache").iterdir()) == []


async def test_a_profile_that_crashes_is_logged_once_and_holds_up_no_other(world, monkeypatch, caplog):
    await eventually(lambda: world.sql("select from upload having count(*) = count(profile)"))
    make_profile = upload_profiles.make_profile

    async def crashing(source, bounds):
        if source.upload.row_count == 2:
            raise RuntimeError
        return await make_profile(source, bounds)

    monkeypatch.setattr(upload_profiles, "make_profile", crashing)
    await upload(world, "n\n1\n2\n")
    await eventually(lambda: caplog.text.count("Internal fault"))
    sound = await upload(world, "n\n1\n")
    await eventually(
        lambda: world.sql("select from upload where dataset_id = $1 and profile is not null", sound)
    )
    assert caplog.text.count("Internal fault") == 1
    caplog.clear()
