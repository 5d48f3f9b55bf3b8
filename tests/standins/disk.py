"""What someone with the disk in hand could read."""


def stored_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
