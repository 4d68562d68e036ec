"""`new` writes a scenario to start from."""


def test_a_new_scenario_validates_and_is_never_overwritten(user):
    user("new", "mine")
    assert "mine: valid" in user("validate", "mine").out
    assert "mine" in [one["name"] for one in user.json("list").json["scenarios"]]
    assert "already exists" in user("new", "mine", status=2).err
    assert "checks" in user.json("validate", "--schema").json["schema"]["properties"]
