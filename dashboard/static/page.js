// The theme is the address's, or else the system's.
const chosenTheme = () => new URL(location).searchParams.get("theme")

function showTheme() {
  const isDark = chosenTheme() ? chosenTheme() === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
  document.documentElement.dataset.theme = isDark ? "dark" : "light"
}

// The address with these values. Null takes one out.
function amended(href, values) {
  const address = new URL(href, location)
  for (const [name, value] of Object.entries(values)) address.searchParams[value ? "set" : "delete"](name, value ?? undefined)
  return address
}

// A chosen theme, and presentation mode, go along with every link.
function showAddress(href) {
  history.replaceState(null, "", href)
  const present = new URL(location).searchParams.get("present")
  for (const link of document.links) link.href = amended(link.href, {theme: chosenTheme(), present}).search
}

function switchTheme() {
  showAddress(amended(location, {theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark"}))
  showTheme()
  for (const view of window.Bokeh?.index.all_views() ?? []) view.request_repaint?.()
}

// Panel pushes each new address. Back would then retrace a slider's every step, and browsers ration pushes.
let addressTimer = null
history.pushState = (_state, _title, href) => {
  clearTimeout(addressTimer)
  addressTimer = setTimeout(() => showAddress(chosenTheme() ? amended(href, {theme: chosenTheme()}) : href), 150)
}

showTheme()
addEventListener("DOMContentLoaded", () => showAddress(amended(location, {"bokeh-session-id": null})))
