// Strings become text nodes, so a user's text is never read as markup.
function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children.filter((child) => child != null && child !== false))
  return element
}

// Replace the children. The focus stays on the control in the same place, where it would fall to the page.
function refill(element, ...children) {
  const controls = () => [...element.querySelectorAll("input, [tabindex]")]
  const place = controls().indexOf(element.getRootNode().activeElement)
  element.replaceChildren(...children)
  controls()[place]?.focus()
}

// Call now, and after each change of the model's property.
function follow(model, name, callback) {
  model.on(name, callback)
  callback()
}
