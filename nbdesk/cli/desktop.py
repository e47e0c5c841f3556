"""Add nbdesk to this user's Linux desktop: a menu entry, an icon and the .nbdesk file type."""

import re
import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from importlib.resources import files

from platformdirs import user_data_path

from nbdesk.core.errors import NbdeskError

_ENTRY = "applications/nbdesk.desktop"
# Where each resource goes, under the user's data folder.
_PLACES = {
    _ENTRY: "desktop/nbdesk.desktop",
    "mime/packages/nbdesk.xml": "desktop/nbdesk.xml",
    "icons/hicolor/scalable/apps/nbdesk.svg": "icons/app.svg",
}
_INDEXERS = {"update-mime-database": "mime", "update-desktop-database": "applications"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take them away again")


def run(args: Namespace) -> int:
    if sys.platform in ("win32", "darwin"):
        raise NbdeskError("This system has no desktop entries; make a shortcut to nbdesk-window.")
    data = user_data_path()
    for place, resource in _PLACES.items():
        path = data / place
        if args.remove:
            path.unlink(missing_ok=True)
            continue
        text = files("nbdesk_resources").joinpath(resource).read_text(encoding="utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("Exec=nbdesk-window", f"Exec={_launcher()}"), encoding="utf-8")
    for indexer, folder in _INDEXERS.items():
        if shutil.which(indexer):
            subprocess.run([indexer, data / folder], capture_output=True, check=False)
    print(f"{'Removed' if args.remove else 'Installed'} {data / _ENTRY}.", file=sys.stderr)
    return 0


def _launcher() -> str:
    """This very installation, which need not be on the desktop's PATH."""
    # An entry escapes once for its quotation marks, and once more as any of its strings.
    escaped = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    # With -P, Python takes no code from the folder that the desktop starts it in.
    return f'"{escaped}"' if getattr(sys, "frozen", False) else f'"{escaped}" -P -m nbdesk'
