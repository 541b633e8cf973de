"""`make docs`: write the man pages, completions and reference tables from the Typer app."""

from scripts.reference.files import ROOT, generated_files, stale_paths

files = generated_files()
for path in stale_paths(files):
    if path in files:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(files[path].encode())
    else:
        path.unlink()
    print(path.relative_to(ROOT))
