"""Errors in config.yaml, and the precedence of settings."""

import pytest

ERRORS = {
    "only-hosts: [a.io]": "is not a setting. Did you mean only_host?",
    "Timeout: 5": "is not a setting. Did you mean timeout?",
    "zebra: 1": "is not a setting. Use: allow_private, ",
    "timeout: soon": "is 'soon'. Give a number.",
    "[a]: b": "config.yaml",
}


@pytest.mark.parametrize("line", ERRORS)
def test_an_error_in_config_yaml_is_reported(line, home, pulpie):
    (home / "config.yaml").write_text(line)
    run = pulpie("get", "-", stdin="<p>Some text.</p>")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert ERRORS[line] in run.stderr


def test_a_flag_overrides_the_environment_which_overrides_config_yaml(home, pulpie, monkeypatch):
    def limit(*flags):
        return pulpie("get", "-", *flags, stdin="<p>text</p>" * 1000).stderr

    (home / "config.yaml").write_text("max-html-mb: 0.001\r\ntimeout:\r\n", "utf-16")
    assert "0.001 MB" in limit()
    monkeypatch.setenv("PULPIE_MAX_HTML_MB", "0.002")
    assert "0.002 MB" in limit()
    assert "0.003 MB" in limit("--max-html-mb", "0.003")
