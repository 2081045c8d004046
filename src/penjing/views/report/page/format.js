// Format the figures that depend on the row in the form. Python formats every other figure on the page.
// `percent` and `measured` give the same text as the functions of those names in views/format.py.

// Round as Python does: from the number's exact binary value, with a tie going to the even digit. `toFixed` rounds a
// tie up, and Intl rounds a number's shortest decimal form, so Intl is given the exact digits as text.
function roundedText(value, digits) {
  const format = new Intl.NumberFormat("en", { ...digits, roundingMode: "halfEven", useGrouping: false });
  return format.format(value.toPrecision(100));
}

// A share as a percentage, which reads as 0% or 100% only if it is.
export function percent(share) {
  const text = `${roundedText(100 * share, { minimumFractionDigits: 1, maximumFractionDigits: 1 })}%`;
  if ((text === "0.0%" || text === "100.0%") && share > 1e-9 && share < 1 - 1e-9) return share < 0.5 ? "<0.1%" : ">99.9%";
  return text;
}

// A quantity with enough digits to tell it from others that vary by about `scale`.
export function measured(value, scale) {
  const magnitude = (number) => Math.floor(Math.log10(Math.abs(number)));
  const digits = value && scale ? Math.min(Math.max(4, 3 + magnitude(value) - magnitude(scale)), 17) : 12;
  const rounded = Number(roundedText(value, { maximumSignificantDigits: digits }));
  // Python switches to an exponent sooner than JavaScript does, and gives it at least two digits.
  const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e16);
  const separated = String(rounded).replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en"));
  return plain ? separated : rounded.toExponential().replace(/(?<=e[+-])\d$/, "0$&");
}
