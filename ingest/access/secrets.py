"""Files and text that are credentials, which no marker has to name."""

import re

NAME = re.compile(
    r"(?:\.(?:env|key|p12|pfx|jks|keystore|ppk|tfvars|tfstate|htpasswd|netrc)"
    r"|(?:^|[/.])env\.(?:local|dev\w*|prod\w*|staging)|\.env\.(?:txt|bak)"
    r"|(?:^|/)(?:id_(?:rsa|dsa|ecdsa|ed25519)|docshell\.toml"
    r"|(?:credentials|secrets)(?:\.(?:json|ya?ml|toml|ini))?))$",
    re.IGNORECASE,
)
SAMPLE = re.compile(r"(?i)(?:example|sample|template)[^/]*$")
BEGIN = rb"----[- ]BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?[- ]----"
# In JSON or in code, a key's line ends are escaped and its lines are quoted or commented out.
GAP = rb"""(?:[\s"',>+#;*]|//(?=\s)|\\+[nr]|</?\w++ ?/?>|&#\w++;)*+"""
PRIVATE_KEY = re.compile(
    rb"%b(?:%b[\w-]++: [^\n\\]*+){0,5}+%b[A-Za-z\d+/]{16,}+(?!\.\.|\xe2\x80\xa6)"
    rb"(?:%b[A-Za-z\d+/=]{16,}+)*+(?:(?:%b[A-Za-z\d+/=]++){0,2}+%b----[- ]END [A-Z\d ]++-{4,5})?"
    rb"|\A\s*+%b(?s:.*)|PuTTY-User-Key-File-\d: (?s:.{0,5000}?)Private-MAC: \w++"
    rb"|AGE-SECRET-KEY-1[A-Z\d]{58}" % (BEGIN, GAP, GAP, GAP, GAP, GAP, BEGIN)
)
"""An example that trails off in dots, or has a placeholder for its body, is no key."""
HINTS = (b"PRIVATE KEY", b"PuTTY-User-Key", b"AGE-SECRET-KEY")


def is_named_as_one(name: str) -> bool:
    return bool(NAME.search(name)) and not SAMPLE.search(name)


def has_private_key(data: bytes) -> bool:
    return any(hint in data for hint in HINTS) and bool(PRIVATE_KEY.search(data))


def without_private_keys(data: bytes) -> bytes:
    return PRIVATE_KEY.sub(b"(a private key)", data)
