from ingest.files import Files


def find_root(files: Files) -> str:
    return "docs" if any(name.startswith("docs/") for name in files.stamps) else ""
