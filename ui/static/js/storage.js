// Web storage. In a frame on another site a browser may refuse it, and then nothing is remembered.

export function recall(area, key) {
  try {
    return window[area].getItem(`docshell.${key}`);
  } catch {
    return null;
  }
}

export function remember(area, key, value) {
  try {
    if (value === null) window[area].removeItem(`docshell.${key}`);
    else window[area].setItem(`docshell.${key}`, value);
  } catch {
    // The value lasts until the page is closed.
  }
}
