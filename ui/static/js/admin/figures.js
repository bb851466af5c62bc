// Shares, times, tokens and money in words.

const formatter = (options) => new Intl.NumberFormat("en", options).format;

export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const seconds = (n) => `${compact(n)} s`;

const whole = formatter({ style: "percent", roundingMode: "floor" });
/** Nearly all must not read as all, nor a little as none. */
export const share = (n) => (n > 0 && n < 0.01 ? "under 1%" : whole(n + 1e-9));

const cents = formatter({ style: "currency", currency: "USD" });
const fine = formatter({ style: "currency", currency: "USD", maximumSignificantDigits: 2 });
export const dollars = (n) => (n < 0.1 ? fine(n) : cents(n));
