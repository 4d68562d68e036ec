"""`cache` works only on a folder that is a cache."""


def test_somebodys_own_folder_is_not_taken_for_a_cache(user, monkeypatch):
    user.write("conda/envs/precious/file", "")
    monkeypatch.setenv("TENSORBISECT_CACHE", "conda")
    assert "holds other files" in user("cache", "clean", status=2).err
    assert (user.folder / "conda/envs/precious/file").exists()
