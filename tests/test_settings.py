import pytest

from surefoot import settings as module
from surefoot.errors import UsageError
from surefoot.settings import load_settings


def test_flags_beat_the_environment_which_beats_dotenv_which_beats_yaml(tmp_path, monkeypatch):
    (tmp_path / "surefoot.yaml").write_text("model: yaml\nweb: {contact: me, pace: 2}")
    assert load_settings().model.name == "yaml"
    (tmp_path / ".env").write_text("SUREFOOT_MODEL=dotenv\nOTHER=1\nHF_USERNAME=al", "utf-8-sig")
    assert (load_settings().model.name, load_settings().hf_username) == ("dotenv", "al")
    monkeypatch.setenv("SUREFOOT_MODEL", "environment")
    monkeypatch.setenv("SUREFOOT_WEB__PACE", "3")
    loaded = load_settings()
    assert (loaded.model.name, loaded.web.contact, loaded.web.pace) == ("environment", "me", 3)
    assert load_settings(model="tiny").model.name == "hf:HuggingFaceTB/SmolLM2-360M-Instruct"


@pytest.mark.parametrize("name", ["SUREFOOT_API_KEYS", "FGAO_API_KEYS"])
def test_api_keys_are_read_under_both_names(monkeypatch, name):
    monkeypatch.setenv(name, "one, two")
    assert [key.get_secret_value() for key in load_settings().api_keys] == ["one", "two"]


def test_a_bare_variable_of_another_program_is_no_setting(monkeypatch, tmp_path):
    monkeypatch.setenv("TRACING", "true")
    (tmp_path / ".env").write_text("TRACING=true\nMODEL=other\nHOME=/elsewhere")
    loaded = load_settings()
    assert (loaded.tracing, loaded.model.name) == (False, module.DEFAULT_MODEL)


def test_an_installed_copy_reads_its_home_and_never_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "CHECKOUT", None)
    monkeypatch.delenv("SUREFOOT_SETTINGS_FOLDER")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("SUREFOOT_TRACING=true")
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "surefoot.yaml").write_text("num_ctx: 4096")
    assert (load_settings().tracing, load_settings().num_ctx) == (False, 4096)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modle: x", "modle"),
        ("num_ctx: lots", "num_ctx"),
        ("a: [", "not valid YAML"),
        ("- a", "name: value"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "surefoot.yaml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_settings()
