// Making elements. Children that are strings become text, never markup.

const SVG_TAGS = ["svg", "image", "path", "g", "circle"];

export function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.append(...children.filter((child) => child || child === 0));
  return update(node, attributes);
}

export function update(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value === false || value == null) node.removeAttribute(name);
    else if (node.getAttribute(name) !== `${value}`) node.setAttribute(name, value === true ? "" : value);
  }
  return node;
}

export function button(label, onclick, attributes = {}) {
  return make("button", { type: "button", onclick, ...attributes }, label);
}

// Nodes that stay aren't moved, because that would end a drag, a video or the focus.
export function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  nodes.forEach((node, place) => {
    if (parent.children[place] !== node) parent.insertBefore(node, parent.children[place] ?? null);
  });
}

export function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}
