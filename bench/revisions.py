"""Folders from which squareone can be imported: as it is in this tree, or at a git revision."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
BUILT = ROOT / "build/revisions"


def git(*words):
    return subprocess.check_output(["git", *words], cwd=ROOT)


def commit_of(revision):
    try:
        found = git("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except subprocess.CalledProcessError:
        sys.exit(f"git has no revision {revision}; a shallow clone needs `git fetch --unshallow`")
    return found.decode().strip()


def site_of(commit):
    """Builds it the first time, and keeps it."""
    if not (site := BUILT / commit).exists():
        print(f"Building {commit[:9]}", flush=True)
        BUILT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=BUILT) as scratch:
            subprocess.run(["tar", "-x"], input=git("archive", commit), cwd=scratch, check=True)
            install = "pip", "install", "-q", "--no-deps", "--target", "site", "."
            if subprocess.run([sys.executable, "-m", *install], cwd=scratch).returncode:
                sys.exit(f"{commit[:9]} does not build")
            Path(scratch, "site").rename(site)  # so that half a build is never used
    return site


def copy_of_tree(site):
    """In the shape of an install, since an editable one is slower to start."""
    shutil.copytree(ROOT / "src/squareone", site / "squareone")
    for twin in ("reference", "fast"):
        shutil.copytree(ROOT / twin, site / "squareone" / twin)
    return site
