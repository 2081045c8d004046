// Build a page's elements.

// Make an element. Strings become text nodes, so a name from the user's table can never become markup.
export function make(tag, { style, data, ...properties } = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    // A handler that is set as a property cancels its event whenever it returns false, and a listener does not.
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element[name] = value;
  }
  for (const [name, value] of Object.entries(style ?? {})) element.style.setProperty(name, value);
  Object.assign(element.dataset, data);
  return fill(element, ...children);
}

// Replace an element's children, which may be in nested lists. Those that are empty or false are left out.
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export const swatch = (colour) => make("i", { className: "swatch", style: { background: colour } });
export const chip = (text, { colour, textColour }) =>
  make("span", { className: "chip", style: { background: colour, color: textColour } }, text);

export function meter(share, colour) {
  return make("span", { className: "meter" }, make("i", { style: { width: `${100 * share}%`, background: colour } }));
}
