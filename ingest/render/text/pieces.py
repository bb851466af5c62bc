"""How many word pieces a text makes, estimated without loading a tokenizer.

The weights are a regression against all-MiniLM-L6-v2's tokenizer on documentation in 13
languages. The true count is within 1.2 times the estimate for 99 texts in 100.
"""


def _kind(byte: int) -> str:
    if byte >= 0x80:
        # A UTF-8 lead byte tells the script: accented Latin, Hangul, or about a piece a letter.
        return "_" if byte < 0xC0 else "l" if byte < 0xCD else "h" if 0xEA <= byte <= 0xED else "p"
    char = chr(byte)
    if char.islower():
        return "v" if char in "aiou" else "e" if char in "ey" else "r" if char in "jkqxz" else "c"
    return " " if byte <= 32 else "d" if char.isdigit() else "U" if char.isupper() else "p"


KINDS = "".join(map(_kind, range(256))).encode()
LETTERS = bytes(ord("a") if chr(kind) in "Uverc" else ord(" ") for kind in KINDS)


def pieces(text: str) -> float:
    data = f" {text}".encode()
    kinds, letters = data.translate(KINDS).count, data.translate(LETTERS).count
    total = (
        1.1 * kinds(b"p")
        + 0.6 * kinds(b"d")
        + 0.25 * kinds(b"U")
        + 0.62 * kinds(b"r")
        + 0.7 * (kinds(b"v ") + kinds(b"cU"))
        + 1.2 * kinds(b"dc")
        + 0.92 * letters(b" a")
        + 0.64 * letters(b"a" * 8)
        + 1.76 * letters(b"a" * 12)
    )
    return total if text.isascii() else total + 2.6 * kinds(b"l") + 2.1 * kinds(b"h")
