// Translate a sentence and fill in its placeholders, as messages.py does. `{count:,}` has thousands separators.

import { TRANSLATIONS } from "./catalogue.js";

function filledIn(template, parts) {
  return template.replace(/\{(\w+)(:,)?\}/g, (_, name, commas) =>
    commas ? parts[name].toLocaleString("en") : parts[name],
  );
}

export function tr(template, parts) {
  return filledIn(TRANSLATIONS[template] ?? template, parts);
}

export function trn(singular, plural, count, parts) {
  const forms = TRANSLATIONS[`${singular}\0${plural}`] ?? [singular, plural];
  return filledIn(forms[count === 1 ? 0 : 1], { count, ...parts });
}

export function trc(context, template, parts) {
  return filledIn(TRANSLATIONS[`${context}\x04${template}`] ?? template, parts);
}
