"""The docs that the browser tests serve."""

INSTALL = """# Installation

Lantern runs on Linux and macOS.

## With pip

The installer needs Python 3.11 or newer.

```bash
python -m venv env
pip install lantern
lantern --version
```

## Next

Go on to [the retries](../reference/retries.md#backoff), or to [a lost page](lost.md).
"""

RETRIES = """# Configuring retries

A failed delivery is retried five times.

## Backoff

| Attempt | Wait |
|---|--:|
| first | 1 s |
| second | 4 s |

- Jitter spreads the waits.
  - It is seeded by the job.
- A deadline ends them.
"""

LIMITS = "".join(f"Quota number {n} allows {n * 37} uploads in each hour.\n\n" for n in range(30))


def markup(host):
    """Text that would run a script or call `host` if a browser took it for HTML."""
    return (
        f'<img src="{host}/tag.png" onerror="window.ran = true"> '
        "<script>window.ran = true</script> "
        "[press me](javascript:window.ran=true) "
        f"![tracker]({host}/markdown.png)"
    )


def pages(host):
    return {
        "guide/install.md": INSTALL,
        "guide/markup.md": f"# Wombat markup\n\nWombats write {markup(host)}\n",
        "reference/retries.md": RETRIES,
        "reference/limits.md": f"# Limits\n\n{LIMITS}",
        "reference/quotas.md": f"# Quotas\n\n{LIMITS}",
        "reference/ports.md": "# Ports\n\nThe daemon listens on port 7000.\n",
        "internal/oncall.md": "# On call\n\nThe pager rota changes on Tuesdays.\n",
    }
