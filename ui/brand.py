"""The owner's colour and logo, in the forms that the pages load."""

from ui.settings import LOGO_TYPES, UiSettings

DEFAULT_LOGO = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="8" fill="{accent}"/>
<path d="m9 11 5 5-5 5m8 0h6" fill="none" stroke="{ink}" stroke-width="2.5"
 stroke-linecap="round" stroke-linejoin="round"/></svg>"""


def ink(accent: str) -> str:
    """Black or white: whichever has the higher WCAG contrast on `accent`."""
    red, green, blue = (
        value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4
        for value in (byte / 255 for byte in bytes.fromhex(accent[1:]))
    )
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return "#000" if (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) else "#fff"


def stylesheet(settings: UiSettings) -> str:
    return f":root {{ --accent: {settings.accent}; --on-accent: {ink(settings.accent)}; }}\n"


def logo(settings: UiSettings) -> tuple[bytes, str]:
    """The image and its media type. Raises OSError if the owner's file cannot be read."""
    if settings.logo:
        return settings.logo.read_bytes(), LOGO_TYPES[settings.logo.suffix.lower()]
    drawn = DEFAULT_LOGO.format(accent=settings.accent, ink=ink(settings.accent))
    return drawn.encode(), LOGO_TYPES[".svg"]
