import pytest

from indexer.errors import UsageError
from indexer.settings import load_settings


def test_flags_beat_variables_which_beat_the_file(home, monkeypatch):
    (home / "keyterms.toml").write_text('top = 1\ntimeout = 1\nlanguage = "fr"')
    monkeypatch.setenv("KEYTERMS_TOP", "2")
    monkeypatch.setenv("KEYTERMS_TIMEOUT", "2")
    monkeypatch.setenv("KEYTERMS_LANGUAGE", "")
    settings = load_settings(top=3, timeout=None)
    assert (settings.top, settings.timeout, settings.language) == (3, 2, "fr")


def test_a_url_and_login_on_the_command_line_hide_their_rivals_in_the_file(home):
    (home / "keyterms.toml").write_text('cloud_id = "x"\napi_key = "key"')
    settings = load_settings(url="http://ada:hunter2@localhost:9200")
    assert (settings.url, settings.cloud_id) == ("http://localhost:9200", None)
    assert (settings.api_key, settings.password.get_secret_value()) == (None, "hunter2")
    assert "hunter2" not in repr(settings) + settings.model_dump_json()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('pasword = "hunter2"', 'unknown setting, "pasword"'),
        ('password = "hunter2"', "KEYTERMS_USERNAME"),
        ('password = ["hunter2"]', "KEYTERMS_PASSWORD"),
        ("password = hunter2", "line 1"),
        ("top = 0", "KEYTERMS_TOP"),
        ('engine_kind = "solr"', "'elasticsearch' or 'opensearch'"),
    ],
)
def test_a_wrong_setting_is_named_but_not_shown(tmp_path, content, said):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(UsageError, match=said) as raised:
        load_settings(config=tmp_path / "mine.toml")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("call", [("run", "papers"), ("extract", "article.txt")])
def test_an_unsupported_language_is_a_wrong_call(cli, call):
    result = cli(*call, "--language", "xx")
    assert result.exit_code == 2
    assert '"xx" is not a supported language (en, fr, de, es, pt)' in result.stderr


@pytest.mark.parametrize(("given", "code"), [("en-GB", "en"), ("French", "fr"), ("auto", None)])
def test_a_language_may_be_named_as_a_document_would(given, code):
    assert load_settings(language=given).language == code


def test_a_settings_file_that_is_named_must_exist(monkeypatch):
    monkeypatch.setenv("KEYTERMS_CONFIG", "absent.toml")
    with pytest.raises(UsageError, match=r"absent\.toml"):
        load_settings()
