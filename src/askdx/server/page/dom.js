// Elements are built from nodes and strings, never from markup, so all text stays text.

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(
    document.createElement(name),
    { class: classes.join(" ") || null, ...properties },
    children,
  );
}

export function svg(name, properties = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), properties, children);
}

function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function button(style, action, ...children) {
  // The second half of a double tap would land on the next screen, and answer its question.
  const onclick = (event) => event.detail > 1 || action();
  const onkeydown = (event) => event.repeat && event.key === "Enter" && event.preventDefault();
  return el(`button.${style}`, { type: "button", onclick, onkeydown }, children);
}

export function form(action, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  return el("form", { onsubmit, autocomplete: "off" }, children);
}

/** A checkbox or radio button whose whole label is the target. */
export function choice(style, properties, ...children) {
  return el(`label.${style}`, {}, el("input", properties), el("span", {}, children));
}

export function select(properties, options, chosen) {
  const option = ([value, text]) => el("option", { value, selected: value === chosen }, text);
  return el("select", properties, options.map(option));
}

export function heading(text) {
  return el("h1", { id: "title", tabindex: -1 }, text);
}

export function list(style, items) {
  return el(
    `ul.${style}`,
    {},
    items.map((item) => el("li", {}, item)),
  );
}
