import json

import pytest


@pytest.fixture
def options(ctl, state, tmp_path):
    """Of a sensor that has admitted `office`."""
    ctl("keys", "create", "--state-dir", state)
    ctl("keys", "create", "--client", tmp_path / "office")
    ctl("keys", "add", tmp_path / "office.key", "--state-dir", state)
    return "--state-dir", state, "--json"


def test_no_damaged_file_holds_up_a_revocation(ctl, options, state, tmp_path):
    (state / "keys/clients/put here.key").write_text("")
    (site := tmp_path / "site.toml").write_text("not TOML")
    left = ctl("keys", "revoke", "office", *options, "--config", site)
    assert json.loads(left) == {"put here": None}
    assert json.loads(ctl("keys", "revoke", "put here", *options)) == {}


def test_mix_ups_are_named(ctl_refusal, options, state, tmp_path):
    assert "sensor's own key" in ctl_refusal("keys", "add", state / "keys/sensor.key", *options)
    assert "those that are: 'office'" in ctl_refusal("keys", "revoke", "office.key", *options)
    assert "a client's name" in ctl_refusal("keys", "create", "--client", tmp_path / "my office")
