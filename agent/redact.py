"""Takes keys and tokens out of what people paste."""

import os
import re

MARK = "[REDACTED]"
# A run with a digit in it: `api_key=YOUR_API_KEY` and `token = get_access_token` are no secrets.
OPAQUE = r"(?=[\w./+=~-]{0,200}\d)(?=[\w./+=~-]{0,200}[A-Za-z])[\w./+=~-]{16,}"
KEYS = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        sk-(?=[\w-]{0,200}[\dA-Z])[\w-]{16,} | sk-[a-z]{20,}
      | (?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|lsv2_[a-z]{2}|gsk|pcsk)_\w{16,}
      | (?:hf|npm)_[A-Za-z0-9]{30,}
      | (?:glpat|xox[a-z]|xapp|xai|pplx|tvly|pypi)-(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w-]{20,}
      | SG\.[\w-]{16,}\.[\w-]{16,}
      | (?<![_-])eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*
    )
    | -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END[A-Z ]*-----|\Z)""",
    re.VERBOSE | re.ASCII,
)
LABELLED = re.compile(
    rf"""(\b(?:bearer|basic)[ \t]{{1,9}}
        | (?:key|token|secret|password|passwd|sig|signature)["']?
          (?:[ \t]{{0,9}}[:=][ \t]{{0,9}}|\ is\ )["']?
        ){OPAQUE}
      | (pass(?:word|wd)["']?(?:[ \t]{{0,9}}[:=][ \t]{{0,9}}|\ is\ )["']?)
        (?=[^\s"']{{0,200}}\d)[^\s"'$<{{][^\s"']{{7,}}
      | (://[^\s/:@]{{0,200}}:)[^\s/@]{{1,500}}(?=@)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")


def redact(text: str) -> str:
    for name in os.environ:
        # Short values such as "ollama" are placeholders, and would match ordinary words.
        if SECRET_VARIABLE.search(name) and len(value := os.environ[name].strip()) >= 16:
            text = text.replace(value, MARK)
    return LABELLED.sub(
        lambda found: (found[1] or found[2] or found[3]) + MARK, KEYS.sub(MARK, text)
    )
