// Strings become text nodes, so a user's text is never read as markup.
function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children.filter((child) => child != null && child !== false))
  return element
}

// Call now, and after each change of the model's property.
function follow(model, name, callback) {
  model.on(name, callback)
  callback()
}
