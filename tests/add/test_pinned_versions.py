"""`sync --check` passes for as long as the project pins the version of the saved docs."""

import shutil

from pulpie_cli import SyncOptions, add, sync


def is_up_to_date():
    (summary,) = sync(options=SyncOptions(check=True)).summary
    return not (summary.errors or summary.changed)


def test_a_pin_may_spell_the_version_in_another_way(project, pypi):
    pypi.publish("widget", "3.1.0")
    project.write({"requirements.txt": "widget==3.1\n"})
    list(add())
    assert project.manifest("widget")["version"] == "3.1.0"
    assert is_up_to_date()


def test_a_machine_with_another_python_agrees_on_a_package_with_two_pins(project, pypi):
    for version in ("1.0", "2.0"):
        pypi.publish("widget", version)
    pins = "widget==1.0; python_version < '3.12'\nwidget==2.0; python_version >= '3.12'\n"
    record = ".venv/lib/python3.11/site-packages/widget-1.0.dist-info/METADATA"
    project.write({"requirements.txt": pins, record: ""})
    list(add())
    assert project.manifest("widget")["version"] == "1.0"
    shutil.rmtree(project.path / ".venv")
    assert is_up_to_date()
    project.write({".python-version": "3.13\n"})
    assert not is_up_to_date()
