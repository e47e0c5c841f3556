import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    return tmp_path


def test_the_entry_starts_this_installation_and_can_be_removed(cli, data):
    assert cli("desktop").status == 0
    assert f'Exec="{sys.executable}"' in (data / "applications/nbdesk.desktop").read_text()
    assert len(list(data.rglob("nbdesk.*"))) == 3
    assert cli("desktop", "--remove").status == 0
    assert not list(data.rglob("*nbdesk*"))


@pytest.mark.skipif(
    not (shutil.which("desktop-file-validate") and shutil.which("update-mime-database")),
    reason="the desktop's tools are not installed",
)
def test_the_desktop_accepts_the_entry_and_the_file_type(cli, data, monkeypatch):
    monkeypatch.setattr(sys, "executable", '/opt/my "odd" $5 100%/python')
    cli("desktop")
    subprocess.run(["desktop-file-validate", data / "applications/nbdesk.desktop"], check=True)
    assert "application/x-nbdesk:*.nbdesk" in (data / "mime/globs").read_text()
    assert (
        "application/x-nbdesk=nbdesk.desktop" in (data / "applications/mimeinfo.cache").read_text()
    )
