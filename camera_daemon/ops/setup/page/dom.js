// Strings become text nodes here, so no name is ever read as markup.

export const byId = (id) => document.getElementById(id);

export function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

export function notify(text, verdict = "ok") {
  Object.assign(byId("notice"), { textContent: text, className: verdict });
}
